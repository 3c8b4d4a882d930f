// What is open now? The current set of each analysis that alerts.
//
// The news has a set's newest members, which is all of a small one. For any others the page asks /open.

const MEMBERS_ON_PAGE = 30, POINTED_MS = 1000;

function titleOfSet({kind, to, from, above, side, weighted}) {
  const ends = (names) => clipped(names.slice(0, 3).join(', '), 60) + (names.length > 3 ? ' and more' : '');
  if (kind === 'reach')
    return to ? `with a path to ${ends(to)}` : from ? `with a path from ${ends(from)}` : 'with a path';
  if (isSet(above))
    return `with ${weighted ? 'weighted ' : ''}${side ? `${side}-` : ''}degree above ${amount(above)}`;
  return kind === 'bursts' ? 'in an incident that goes on' : 'in its set';
}

// When a member came in.
function since({initial, clock, heard, position, side}, latest, run) {
  if (initial && !side)
    return position > run.start.position ? 'since before the analysis was added' :
        position > 0                     ? 'since before the resume' :
                                           'from the start';
  return `${isByRounds(latest) ? 'by' : 'since'} ${date(clock ?? heard)}`;
}

class OpenSet {
  held = kept(html('span', {}));
  heading = kept(html('div', {}));
  outcome = kept(html('p', {class: 'note'}));
  list = kept(html('ul', {class: 'members'}));
  rows = new Pool(
      (member) => kept(html(
          'li', {}, vertexLink(member.vertex, this.run), ' ',
          html(
              'span', {class: 'note'}, member.side && `${doing(member)} `,
              since(member, this.latest, this.run)))));
  pager = new Pager(
      'members', MEMBERS_ON_PAGE, (members) => refill(this.list, this.rows.for(members, JSON.stringify)));
  node = kept(html('article', {}, this.heading, this.outcome, this.pager.node));
  asked = null;  // the question for the members in view

  constructor(label) {
    this.label = label;
    this.list.onpointermove = () => this.pointedUntil = performance.now() + POINTED_MS;
    this.pager.onturn = () => this.show();
  }

  update({latest, colour}, run) {
    Object.assign(this, {latest, run, set: run.open[this.label]});
    const {set, label} = this, behind = run.status.position - set?.last;
    const title = set ?
        [
          html('b', {class: set.count ? 'count alarm' : 'count'}, grouped(set.count)),
          ` ${titleOfSet(latest)}`
        ] :
        !isSet(latest.round) ?
        'has had no round yet' :
        `${counted(latest.alerts, 'alert')} since the run ${
            run.start.position > 0 ? 'was resumed' : 'started'}. Each is an event, and none stays open.`;
    refill(
        this.heading, html('h3', {}, swatch(colour), `${label}: `, title),
        set &&
            note(
                `At position ${grouped(set.last)}${
                    behind > 0 ? `, ${counted(behind, 'change')} behind ingest` : ''}.`,
                this.held),
        latest.kind === 'reach' && set?.targets === 0 &&
            note(`The graph has no such ${nounOfEnds(latest)} now.`),
        latest.error && alarm(`It has failed, and gives no more alerts: ${latest.error}`));
    this.isBeingRead() ? refill(this.held, ' The list holds still while you are in it.') : this.show();
    return this.node;
  }

  // A pointer that rests on it does not count, or a screen on a wall would fall behind.
  isBeingRead() {
    return Boolean(this.list.querySelector(':focus-visible')) || hasSelection(this.list) ||
        performance.now() < this.pointedUntil;
  }

  get text() {
    return address.get('open').trim().normalize();
  }

  show(offset = this.pager.offset) {
    const {count, members} = this.set ?? {count: 0, members: []}, text = this.text;
    const isWhole = members.length === count;
    refill(this.held);
    if (!isWhole && this.run.isReachable && (text || offset + MEMBERS_ON_PAGE > members.length))
      return this.askServer(text, offset);
    this.asked = null;
    const found = namesHolding(members, text, (member) => member.vertex);
    this.tell(text, found.length, !isWhole && !this.run.isReachable && members.length);
    this.pager.set(
        isWhole || !this.run.isReachable ? found :
                                           {length: count, slice: (from, to) => members.slice(from, to)},
        offset);
  }

  // A search reads the whole set, so it is repeated only if that has changed, and one is under way at a time.
  async askServer(search, skip) {
    const question = JSON.stringify([search, skip, this.run.began, this.set.count, this.set.members[0]]);
    this.pager.offset = skip;
    if (this.isAsking || question === this.asked) return;
    Object.assign(this, {isAsking: true, asked: question});
    const {members, matches} =
        await ask(`open/${this.label}`, {search, skip, k: MEMBERS_ON_PAGE}).catch(() => ({}));
    this.isAsking = false;
    if (!members) return void (this.asked = null);
    if (this.asked === question && search === this.text && skip === this.pager.offset) {
      this.tell(search, matches);
      this.pager.set({length: matches, slice: (from) => from === skip ? members : []}, skip);
    }
    this.show();
  }

  tell(text, matches, held) {
    refill(
        this.outcome,
        text && this.set &&
            `${grouped(matches)} of ${held ? `the newest ${grouped(held)}` : 'them'} ${
                matches === 1 ? 'has' : 'have'} “${text}” in the name. `,
        held && `Without the run, this page has only ${text ? 'those' : `the newest ${grouped(held)}`}.`);
  }
}

function openSets() {
  const sets = new Pool(({label}) => new OpenSet(label));
  const controls = kept(html('div', {class: 'controls'}, bound(searchBox('Search what is open'), 'open')));
  address.listen(['open'], () => sets.made.forEach((set) => set.show(0)));
  return (run) => {
    const analyses = run.analyses.filter(
        (analysis) => givesAlerts(analysis) || analysis.label in run.open || !isSet(analysis.latest.round));
    const nodes = sets.for(analyses, ({label}) => label).map((set, i) => set.update(analyses[i], run));
    const remark = run.isReachable ? 'the newest first' :
        run.ended                  ? 'as the run ended' :
                                     'as the run last answered';
    return nodes.length ? {title: 'Open now', remark, content: [controls, nodes]} : null;
  };
}
