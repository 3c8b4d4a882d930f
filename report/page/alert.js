// One alert: a line that opens to its path, and to the other alerts of its vertex.

const NAMES_IN_LINE = 8, HOPS_DRAWN = 40, ALERTS_IN_HISTORY = 10;

const COMMON_FIELDS = new Set([
  'event', 'analysis', 'vertex', 'initial', 'position', 'latency', 'clock', 'date', 'id', 'path', 'times',
  'weights', 'number', 'heard', 'undone', 'former', 'kept'
]);

// The analysis's own. One that is true or false says whether the vertex is in the set that it watches.
const ownFields = (alert) => Object.keys(alert).filter((key) => !COMMON_FIELDS.has(key));
const isLoss = (alert) => ownFields(alert).some((key) => alert[key] === false);
const keyOfAlert = ({position, analysis, vertex: name}) => `${position} ${analysis} ${name}`;

const givesAlerts = ({latest, alerts}) => alerts?.length > 0 || latest.alerts > 0 ||
    ['reach', 'cycles', 'bursts'].includes(latest.kind) || 'above' in latest;
// The latest result of the analysis that gave it, which has that one's keys.
const latestOf = (run, {analysis, former}) =>
    !former && run.analyses.find(({label}) => label === analysis)?.latest || {};
const endsOf = ({to, from}) => to ?? from ?? [];
const nounOfEnds = ({from}) => from ? 'source' : 'target';
// Under exact=false, an alert has the time at which its round ended.
const isByRounds = (latest) => (latest.kind === 'reach' || 'above' in latest) && !latest.exact;

// The built-in analyses have words of their own. Any other alert shows its fields.
function whatHappened(alert) {
  if ('above' in alert)
    return `${alert.above ? 'is above the limit' : 'is no longer above the limit'}${
        isSet(alert.degree) ? `, at ${amount(alert.degree)}` : ''}`;
  if ('bursting' in alert)
    return alert.bursting ?
        `${doing(alert)} far more than usual` :
        `is calm again${isSet(alert.changes) ? `, after ${counted(alert.changes, 'change')}` : ''}`;
  if ('reaches' in alert) return alert.reaches ? 'has a path' : 'has lost its path';
  const fields = ownFields(alert).filter((key) => isSet(alert[key]));
  if (fields.length)
    return fields.map((key) => `${key}: ${typeof alert[key] === 'number' ? amount(alert[key]) : alert[key]}`)
        .join(', ');
  return isCycle(alert.path) ? 'closes a cycle' : 'gives an alert';
}
const isCycle = (path) => path?.length > 2 && path[0] === path.at(-1);

function alertLine(alert, run) {
  const isAtEnd = !alert.initial && isByRounds(latestOf(run, alert));
  const remarks = [
    alert.analysis, `${isAtEnd ? 'in the round that ends at ' : ''}position ${grouped(alert.position)}`,
    alert.initial && 'from the start', alert.former && 'of an analysis or a run that has ended',
    alert.undone && 'undone: a resume went back to before it, and it did not come again'
  ];
  return html(
      'p', {}, isSet(alert.clock) && [html('time', {}, isAtEnd && 'by ', date(alert.clock)), ' '],
      vertex(alert.vertex), ` ${whatHappened(alert)}`,
      !alert.path && isSet(alert.via) && [', by ', vertex(alert.via)], ' ',
      html('span', {class: 'note'}, `(${remarks.filter(Boolean).join(', ')})`));
}

// Indices up to `count`. If they are more than `most`, a null stands for those in the middle.
function abridged(count, most) {
  const from = (first, length) => Array.from({length}, (_, i) => first + i);
  return count <= most ? from(0, count) : [...from(0, most / 2), null, ...from(count - most / 2, most / 2)];
}

const pathLine = (path, arrow) => html(
    'span', {class: 'chain'},
    abridged(path.length, NAMES_IN_LINE)
        .map((i) => [i !== 0 && ` ${arrow} `, i === null ? '…' : vertex(path[i])]));

// From the top down, with each edge's time and weight beside it. A cycle's last edge leads back to the top.
function pathDrawing({path, times = [], weights = []}, subject, run) {
  const closes = isCycle(path), count = path.length - (closes ? 1 : 0);
  const edge = (i) => html(
      'p', {class: 'edge'}, isSet(times[i]) && html('time', {}, date(times[i])), ' ',
      isSet(weights[i]) && html('b', {}, amount(weights[i])),
      closes && i === count - 1 && html('span', {class: 'note'}, ' back to the first'));
  const stop = (i) => i === null ?
      html('li', {class: 'more'}, html('p', {class: 'edge note'}, `${grouped(count - HOPS_DRAWN)} more`)) :
      html(
          'li', {class: path[i] === subject ? 'subject' : ''}, vertexLink(path[i], run),
          i + 1 < path.length && edge(i));
  const manner = `drawing${closes ? ' cycle' : ''}${run.start.directed ? ' directed' : ''}`;
  return html(
      'ol', {class: manner, 'aria-label': closes ? 'Cycle' : 'Path'}, abridged(count, HOPS_DRAWN).map(stop));
}

// An alert of reach without paths=true has one hop. A run that goes on can be asked for a path of now.
function explain(alert, run) {
  if (alert.path?.length > 1) return [pathDrawing(alert, alert.vertex, run)];
  if ('bursting' in alert) {
    return [
      isSet(alert.score) && note(`Its score is ${scaled(alert.score)}, since ${date(alert.since)}.`),
      alert.peers &&
          html('p', {class: 'names'}, 'Chief peers:', alert.peers.map((name) => vertexLink(name, run)))
    ];
  }
  const latest = latestOf(run, alert);
  if ('above' in latest) return [note(`The limit is ${amount(latest.above)}.`)];
  if (!isSet(alert.via) || alert.former) return [];
  const hop = latest.from ? [alert.via, alert.vertex] : [alert.vertex, alert.via], now = html('div', {});
  if (run.status)
    askForPath(alert.vertex, latest)
        .then((answer) => refill(now, describePath(answer, alert.vertex, run)), () => {});
  return [
    pathDrawing({path: hop}, alert.vertex, run),
    note('The alert has this one hop. With paths=true it has the whole path, with times and weights.'), now
  ];
}

// A vertex's latest alerts, with the cycles that it is on, and a link to the rest.
function historyOf(name, run) {
  const own = run.alerts.filter(({vertex, path}) => vertex === name || isCycle(path) && path.includes(name)),
        shown = own.slice(-ALERTS_IN_HISTORY).reverse();
  const listAll = () => address.set({vertex: name, analysis: '', kind: '', from: '', to: '', alert: ''});
  return {shown, more: own.length > shown.length && link(`List all ${grouped(own.length)}`, listAll)};
}

// A row is made anew if what it says has changed.
const alertRows = (make) => {
  const pool = new Pool(make);
  return (alerts) =>
             pool.for(alerts,
                      (alert) =>
                          alert.kept ? `${alert.kept.serial} ${!alert.undone} ${!alert.former}` : alert);
};

// `runNow()` gives the run as it stands when the alert is opened.
function alertRow(alert, runNow, hasHistory = true) {
  const why = html('div', {class: 'why'});
  const summary = html(
      'summary', {}, html('span', {class: 'new'}, 'new'), alertLine(alert, runNow()),
      alert.path?.length > 1 && pathLine(alert.path, runNow().start.directed ? '→' : '—'));
  const details = html('details', {}, summary, why);
  const history = () => {
    const run = runNow(), {shown, more} = historyOf(alert.vertex, run);
    const rows = shown.map((each) => html('li', {class: each === alert ? 'this' : ''}, alertLine(each, run)));
    return [
      html('h3', {}, 'The alerts of ', vertexLink(alert.vertex, run)), html('ul', {class: 'history'}, rows),
      more
    ];
  };
  details.addEventListener(
      'toggle', () => details.open && refill(why, explain(alert, runNow()), hasHistory && history()));
  return Object.assign(
      kept(html('li', {class: isLoss(alert) ? 'alert loss' : 'alert'}, details)), {alert, details});
}
