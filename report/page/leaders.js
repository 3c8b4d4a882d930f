// The rows of history=true: the leaders over time, and any vertex that a reader picks.

const ROUNDS_ON_PAGE = 10, LEADERS_LISTED = 5, NAMES_SUGGESTED = 20, LABEL_WIDTH = 80;

// The instant that has in UTC the date that `clock` has in that zone.
const asIn = (timeZone, clock) =>
    Date.parse(`${new Date(clock * 1000).toLocaleString('sv', {timeZone})}Z`.replace(' ', 'T')) / 1000;

// A round stands at its end, but a step of the calendar at its start. A step without rows is only in `steps`.
function roundsOf({count, rounds, steps}, zone) {
  const isDrawn = new Set(rounds.map(({position}) => position));
  const empty = count > rounds.length ? [] : steps.filter(({position}) => !isDrawn.has(position));
  const starts = new Map(steps.map(({position, start}) => [position, start]));
  const byStarts = rounds.every(({position}) => isSet(starts.get(position)));
  const local = (clock) => byStarts && zone ? asIn(zone, clock) : clock;
  const all = [...rounds, ...empty.map((step) => ({...step, who: [], values: []}))]
                  .map((round) => ({
                         ...round,
                         end: local(round.clock),
                         clock: byStarts ? local(starts.get(round.position)) : round.clock
                       }))
                  .sort((a, b) => a.position - b.position);
  const timed = all.filter(({clock}) => isSet(clock)),
        extent = extentOf(all, timed.at(-1)?.clock > timed[0]?.clock);
  return {...extent, byStarts, rounds: all.filter((round) => isSet(extent.placeOf(round)))};
}

class Leaders {
  view = new View();
  suggestions = html('datalist', {id: `names-${Leaders.made = (Leaders.made ?? 0) + 1}`});
  key = html('div', {});
  query = searchBox('Search rounds for a leader or a date', () => this.list());
  pager = new Pager('rounds', ROUNDS_ON_PAGE, (shown) => this.table(shown));

  // With `by_id`, the names are the ids of communities.
  constructor({label, history}, run, runs) {
    const own = roundsOf(history, run.start.time_zone);
    const all = namesakes(runs, label)
                    .filter((each) => each.history)
                    .map((each) => roundsOf(each.history, run.start.time_zone));
    Object.assign(
        this, history, own,
        {noun: run.start.step ? 'step' : 'round', chart: new Chart(`Leaders of ${label}`)});
    this.view.set(...sharedExtent(own, all));
    this.scale = linearScale(all.flatMap(({rounds}) => rounds.map(({values}) => ({most: values[0] ?? 0}))));
    this.choice = this.by_id ? 'community' : 'leader';
    this.box = bound(
        searchBox(this.by_id ? 'Draw a community, by its id' : 'Draw a vertex, by its name'), this.choice);
    this.box.setAttribute('list', this.suggestions.id);
    this.node = html(
        'div', {}, html('h3', {}, `${label}: ${this.by_id ? 'sizes of the largest' : this.column}`),
        note(
            `Each ${this.noun} stands at its ${
                this.byStarts ? `start, in ${run.start.time_zone ?? 'UTC'}` : 'end'}.`,
            this.count > history.rounds.length &&
                ` These are ${history.rounds.length} of ${grouped(this.count)}, evenly spread.`),
        html('div', {class: 'controls'}, this.box, this.suggestions), this.key, this.chart.node,
        html(
            'details', {}, html('summary', {}, `The leaders of each ${this.noun}`),
            html('div', {class: 'controls'}, this.query), this.pager.node));
    address.listen([this.choice], () => this.draw());
    this.draw();
  }

  nameOf(who) {
    return this.by_id ? `id ${this.names[who]}` : this.names[who];
  }
  when(round) {
    const place = this.axis.describe(this.placeOf(round));
    return this.byStarts ? `from ${place} to ${this.axis.describe(round.end)}` : `that ends at ${place}`;
  }
  // A round that has too many rows keeps only its highest, and those of the vertices that are always drawn.
  valueText(round, who) {
    const at = round.who.indexOf(who);
    return at >= 0                      ? amount(round.values[at]) :
        round.kept && who >= this.drawn ? `not among the ${grouped(round.kept)} highest` :
                                          'no row';
  }

  draw() {
    const text = address.get(this.choice).trim(), found = text ? namesHolding(this.names, text) : [];
    const isClear = found[0] === text || found.length === 1;
    this.picked = isClear ? this.names.indexOf(found[0]) : null;
    refill(this.suggestions, found.slice(0, NAMES_SUGGESTED).map((value) => html('option', {value})));
    const lines = [...new Set([...Array(this.drawn).keys(), this.picked])].filter(isSet).map(
        (who) => ({
          who,
          name: this.nameOf(who),
          colour: COLOURS[who < this.drawn ? who : -1] ?? 'var(--ink)',
          thick: who === this.picked
        }));
    refill(
        this.key, legend(lines), note(`○ marks each ${this.noun}'s leader.`),
        text && !isClear &&
            alarm(
                found.length ? `${grouped(found.length)} names hold that; type more of one.` :
                               `This page has no rows of such a ${this.by_id ? 'community' : 'vertex'}.`));
    const shapes = (x, y) =>
        [...lineShapes(lines.flatMap((line) => this.stretchesOf(line)), x, y), ...this.leaderMarks(x, y)];
    this.chart.set(this.view, {
      ...scaledDrawing(this.scale, scaled, (place) => this.valuesAt(place, lines), shapes),
      stops: this.places
    });
    this.list();
  }

  // A line breaks where its vertex has no row.
  stretchesOf(line) {
    const pieces = [[]];
    for (const round of this.rounds) {
      const value = round.values[round.who.indexOf(line.who)], place = this.placeOf(round);
      isSet(value) ? pieces.at(-1).push([place, place, 1, value]) : pieces.push([]);
    }
    return pieces.filter((piece) => piece.length).map((piece) => ({...line, buckets: bucketsOf(piece)}));
  }

  // One that has no line gets its name, where there is room.
  leaderMarks(x, y) {
    let free = 0;
    return this.rounds.filter(({who}) => who.length).flatMap((round) => {
      const cx = x(this.placeOf(round)), cy = y(round.values[0]), [who] = round.who;
      const ring = svg('circle', {class: 'leader', cx, cy, r: 4});
      if (who < this.drawn || cx < free || cx + LABEL_WIDTH > this.chart.width) return [ring];
      free = cx + LABEL_WIDTH;
      return [ring, svg('text', {x: cx + 6, y: cy}, clipped(this.nameOf(who), 12))];
    });
  }

  valuesAt(place, lines) {
    const distance = (round) => Math.abs(this.placeOf(round) - place);
    const round = this.rounds.reduce((a, b) => distance(b) < distance(a) ? b : a);
    const line = (who) => `${this.nameOf(who)}: ${this.valueText(round, who)}`;
    return [
      `The ${this.noun} ${this.when(round)}`,
      round.who.length ? `Leader: ${line(round.who[0])}` : 'It has no rows.',
      ...lines.filter(({who}) => who !== round.who[0]).map(({who}) => line(who))
    ];
  }

  leadersOf(round) {
    return round.who.slice(0, LEADERS_LISTED).map((who) => this.names[who]);
  }
  list() {
    const holds = holding(this.query.value.trim());
    this.pager.set(this.rounds.filter(
        (round) => [this.axis.describe(this.placeOf(round)), ...this.leadersOf(round)].some(holds)));
  }
  table(rounds) {
    const picked = [this.picked].filter(isSet);
    const row = (round) =>
        [this.axis.describe(this.placeOf(round)),
         html('span', {class: 'names'}, round.who.length ? this.leadersOf(round).map(vertex) : 'empty'),
         ...picked.map((who) => this.valueText(round, who))];
    const header = [
      `${this.noun}'s ${this.byStarts ? 'start' : 'end'}`,
      this.by_id ? 'the ids of its largest' : 'its leaders, in order',
      ...picked.map((who) => clipped(this.nameOf(who), 24))
    ];
    return table(header, rounds.map(row), 'texts stacked');
  }
}

const histories = () => (run, runs) => {
  const drawn = run.analyses.filter(({history}) => history);
  if (!drawn.length) return null;
  return {
    title: 'Leaders over time',
    remark: 'with lines for those that were most often near the top',
    content: drawn.map((analysis) => new Leaders(analysis, run, runs).node)
  };
};
