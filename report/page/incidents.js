// The incidents of `bursts`: when they were, and the worst first.

const INCIDENTS_ON_PAGE = 10, MOST_INCIDENTS_DRAWN = 2000;

// Each has the fields of its last alert. A result's rows say more of one that goes on.
function incidentsOf(run) {
  const all = new Map(), keyOf = (label, name, side, since) => JSON.stringify([label, name, side, +since]);
  const open = new Map();
  for (const alert of run.alerts) {
    if (!('bursting' in alert) || alert.undone) continue;
    const {analysis, vertex: name, side} = alert, whose = keyOf(analysis, name, side, 0);
    const incident = {until: alert.since, ...open.get(whose), ...alert};
    if (isSet(incident.since)) all.set(keyOf(analysis, name, side, incident.since), incident);
    alert.bursting ? open.set(whose, incident) : open.delete(whose);
  }
  // A live page may lack the alert that ended one.
  for (const [label, {count, members}] of Object.entries(run.open ?? {})) {
    const going = new Set(members.map(({vertex: name, side}) => keyOf(label, name, side, 0)));
    for (const [whose, incident] of open)
      if (incident.analysis === label && members.length === count && !going.has(whose))
        incident.bursting = false;
  }
  for (const {label, latest, leaders} of run.analyses) {
    if (latest.kind !== 'bursts') continue;
    for (const [name, side, score, since, until, changes, peer] of leaders?.rows ?? []) {
      const incident = all.get(keyOf(label, name, side, since));
      if (incident?.bursting)
        Object.assign(incident, {score: +score, until: +until, changes: +changes, peers: [peer]});
    }
  }
  return [...all.values()].sort((a, b) => b.score - a.score);
}

const isBursts = ({latest}) => latest.kind === 'bursts';
const doing = ({side}) => side === 'in' ? 'receives' : 'sends';

// A bar from each one's start to its end, at the height of its score. The scale also fits `others`.
function incidentDrawing(incidents, others) {
  const scale = logScale(bucketsOf(others.map(({since, until, score}) => [since, until, 1, score])), 1);
  const valuesAt = (place) => {
    const distance = ({since, until}) => Math.max(since - place, place - until, 0);
    const nearest = incidents.reduce((a, b) => distance(b) < distance(a) ? b : a);
    return [
      `${nearest.vertex} ${doing(nearest)}, from ${date(nearest.since)}: score ${scaled(nearest.score)}`
    ];
  };
  const bar = (x, y, {since, until, score, bursting}) => svg('rect', {
    class: bursting ? 'mark' : 'bars',
    x: x(since) - 2,
    y: y(score) - 2,
    width: x(until) - x(since) + 4,
    height: 5,
    rx: 2
  });
  return scaledDrawing(scale, scaled, valuesAt, (x, y) => incidents.map((each) => bar(x, y, each)));
}

function incidents() {
  const view = new View(), chart = new Chart('Incidents over the data\'s time, by their scores');
  let all = [], hasSeveral = false;
  const row = (incident) =>
      [html('span', {}, vertex(incident.vertex), hasSeveral && ` (${incident.analysis})`),
       doing(incident),
       scaled(incident.score),
       date(incident.since),
       incident.bursting ? html('span', {class: 'alarm'}, 'goes on') : date(incident.until),
       isSet(incident.changes) ? grouped(incident.changes) : '',
       html('span', {class: 'names'}, (incident.peers ?? []).map(vertex)),
  ];
  const pager = new Pager(
      'incidents', INCIDENTS_ON_PAGE,
      (shown) => table(
          ['vertex', 'what', 'score', 'from', 'to', 'changes', 'chief peers'], shown.map(row),
          'texts stacked'));
  const list = () => pager.set(
      view.zoom ? all.filter(({since, until}) => until >= view.from && since <= view.to) : all, pager.offset);
  view.onzoom = list;
  return (run, runs) => {
    const labels = run.analyses.filter(isBursts),
          drawn = runs.map((each) => each.analyses.some(isBursts) || !each.status ? incidentsOf(each) : []);
    all = drawn[runs.indexOf(run)];
    hasSeveral = labels.length > 1;
    if (!labels.length && !all.length) return null;
    if (!all.length) return {title: 'Incidents', remark: 'none', content: []};
    const extents = runs.map((each, i) => extentOf([
                               ...drawn[i].flatMap(({since, until}) => [{clock: since}, {clock: until}]),
                               ...each.analyses.filter(isBursts).map(({latest}) => latest)
                             ]));
    view.set(...sharedExtent(extents[runs.indexOf(run)], extents));
    list();
    const worst = (some) => some.slice(0, MOST_INCIDENTS_DRAWN);
    return {
      title: 'Incidents',
      remark: `${grouped(all.length)}, worst first; ${
          grouped(all.filter(({bursting}) => bursting).length)} going on`,
      content: [
        chart.set(view, incidentDrawing(worst(all), drawn.flatMap(worst))),
        all.length > MOST_INCIDENTS_DRAWN &&
            note(`The chart has the worst ${grouped(MOST_INCIDENTS_DRAWN)}.`),
        pager.node
      ]
    };
  };
}
