// One vertex on a live page: its edges, its place in each analysis, and its alerts. It follows the run.

// An answer's fields that are about the vertex.
const rowText = (answer) =>
    Object.entries(answer)
        .filter(([key]) => !['analysis', 'round', 'first', 'last', 'vertex'].includes(key))
        .map(([key, value]) => `${key} ${NAME_COLUMNS.includes(key) ? value : cellText(value, key)}`)
        .join(', ');

function edgesText({exists, degree, in : entering, out, last}) {
  if (!exists)
    return [html('b', {class: 'alarm'}, 'No such vertex'), ` in the graph at position ${grouped(last)}.`];
  const edges =
      isSet(degree) ? counted(degree, 'edge') : `${counted(out, 'edge')} out and ${grouped(entering)} in`;
  return `It has ${edges} at position ${grouped(last)}.`;
}

function lookUp(name) {
  address.set({look: name});
  const panel = document.querySelector('.answers');
  panel.parentNode.scrollIntoView({block: 'nearest'});
  panel.focus({preventScroll: true});
}

class VertexPanel {
  box = searchBox('Look up a vertex', () => this.box.value || address.set({look: ''}));
  form = kept(html('form', {class: 'controls'}, this.box, html('button', {}, 'Look up')));
  answers = kept(html('div', {class: 'answers', tabindex: -1}));
  rows = alertRows((alert) => alertRow(alert, () => this.run, false));
  history = kept(html('ul', {class: 'history'}));
  questions = {};

  constructor() {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      address.set({look: this.box.value.trim()});
    };
    address.listen(['look'], () => this.run && this.start());
  }

  update(run) {
    const isNewRun = run.began !== this.run?.began;
    this.run = run;
    isNewRun ? this.start() : this.poll();
    return {title: 'A vertex', remark: 'its edges, rows and alerts', content: [this.form, this.answers]};
  }

  // Whether it is in a set is quickly said. A row has to be listed, and a path searched for.
  start() {
    const name = this.name = address.get('look');
    if (document.activeElement !== this.box || name) this.box.value = name;
    const ofEach = (isAsked, get) => new Question(
        async () => new Map(
            await inTurn(this.run.analyses.filter(isAsked), async (each) => [each.label, await get(each)])),
        () => this.draw());
    this.questions = !name ? {} : {
      edges: new Question(() => ask('vertex', {name}), () => this.draw()),
      sets: ofEach(({label}) => label in this.run.open, ({label}) => ask(`open/${label}`, {vertex: name})),
      rows: ofEach(
          ({latest}) => !['reach', 'bursts', 'features', 'subgraph', 'diameter'].includes(latest.kind),
          ({label}) => ask(`vertex/${label}`, {name})),
      paths: ofEach(
          ({label, latest}) => latest.kind === 'reach' && this.setOf(label)?.members?.length,
          ({latest}) => askForPath(name, latest))
    };
    if (name) this.questions.sets.onanswer = () => (this.questions.paths.poll(), this.draw());
    this.poll();
  }

  // Without the run, the members that the page has may tell.
  setOf(label) {
    const {count, members = []} = this.run.open[label] ?? {},
                            own = members.filter((member) => member.vertex === this.name);
    if (!this.run.isReachable && (own.length || members.length === count))
      return {...this.questions.sets.answer?.get(label), members: own};
    return this.questions.sets.answer?.get(label);
  }

  poll() {
    if (this.run.isReachable) Object.values(this.questions).forEach((question) => question.poll());
    this.draw();
  }

  draw() {
    if (!this.name) return refill(this.answers);
    const edges = this.questions.edges.answer, name = edges?.vertex ?? this.name,
          {shown, more} = historyOf(name, this.run);
    refill(
        this.answers, html('h3', {}, vertex(name)),
        !this.run.isReachable &&
            alarm(`The run ${
                this.run.ended ? 'has ended' : 'does not answer'}, so this is only what the page had.`),
        edges && html('p', {}, edges.error ?? edgesText(edges)),
        this.run.analyses.map((analysis) => this.describe(analysis, name, edges?.exists)),
        html('h3', {}, shown.length ? 'Its alerts' : 'This page has no alert about it'),
        refill(this.history, this.rows(shown)), more);
  }

  describe({label, latest}, name, exists) {
    const set = this.setOf(label),
          [row, path] = ['rows', 'paths'].map((key) => this.questions[key].answer?.get(label));
    const [member] = set?.members ?? [];
    if (latest.error) return html('p', {}, html('b', {}, `${label}:`), ' it has failed');
    if (exists === false && !member || !set && !row) return [];
    const among = `among those ${titleOfSet(latest)}`;
    const place = member ? `it is ${among}, ${since(member, latest, this.run)}` :
        set?.targets || endsOf(latest).includes(name) ? `it is a ${nounOfEnds(latest)}` :
        latest.ignore?.includes(name) ? 'it is ignored' :
                                        set?.members && `it is not ${among}`;
    const values = row &&
        (isSet(row.last) ?
             `${row.error ? 'no row' : rowText(row) || 'has a row'} at position ${grouped(row.last)}` :
             row.error);
    return html(
        'div', {},
        html(
            'p', {}, html('b', {class: member ? 'alarm' : ''}, `${label}:`), ' ',
            [place, values].filter(Boolean).join('; ')),
        member && path?.reaches && describePath(path, name, this.run));
  }
}
