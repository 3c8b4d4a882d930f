// A run's alerts: when they came, a search, and each with its path.

const ALERTS_ON_PAGE = 15, ALERT_BARS = 120;

const COMMON_FIELDS = new Set([
  'event', 'analysis', 'vertex', 'initial', 'position', 'latency', 'clock', 'path', 'times', 'weights',
  'number', 'undone'
]);

// The analysis's own. One that is true or false says whether the vertex is in the set that it watches.
const ownFields = (alert) => Object.keys(alert).filter((key) => !COMMON_FIELDS.has(key));
const isLoss = (alert) => ownFields(alert).some((key) => alert[key] === false);

// The built-in analyses have words of their own. Any other alert shows its fields.
function whatHappened(alert) {
  if ('above' in alert)
    return `${alert.above ? 'is above the limit' : 'is no longer above the limit'}${
        isSet(alert.degree) ? `, at ${digits(alert.degree, 12)}` : ''}`;
  if ('bursting' in alert)
    return alert.bursting ?
        `${doing(alert)} far more than usual` :
        `is calm again${isSet(alert.changes) ? `, after ${counted(alert.changes, 'change')}` : ''}`;
  if ('reaches' in alert) return alert.reaches ? 'has a path' : 'has lost its path';
  const fields = ownFields(alert).filter((key) => isSet(alert[key]));
  if (fields.length) return fields.map((key) => `${key}: ${alert[key]}`).join(', ');
  return alert.path && alert.path[0] === alert.path.at(-1) ? 'closes a cycle' : 'gives an alert';
}

// The vertices of a path, with the time and the weight of each edge between them.
function chain({vertex: subject, path, times, weights}, arrow) {
  const edge = (i) => html(
      'span', {class: 'edge'}, isSet(times[i]) && html('time', {}, date(times[i])),
      weights && html('b', {}, digits(weights[i], 12)), html('span', {}, arrow));
  return html(
      'ol', {class: 'chain', 'aria-label': 'Path'},
      path.map(
          (name, i) =>
              html('li', {class: name === subject ? 'subject' : ''}, i > 0 && edge(i - 1), vertex(name))));
}

function describeAlert(alert, run) {
  const remarks = [
    alert.analysis, `position ${grouped(alert.position)}`, alert.initial && 'from the start',
    alert.undone && 'undone: a resume went back to before it, and it did not come again'
  ];
  return html(
      'li', {class: isLoss(alert) ? 'alert loss' : 'alert'},
      html(
          'p', {}, isSet(alert.clock) && [html('time', {}, date(alert.clock)), ' '], vertex(alert.vertex),
          ` ${whatHappened(alert)}`,
          !alert.path && isSet(alert.via) && alert.via !== alert.vertex && [', by ', vertex(alert.via)], ' ',
          html('span', {class: 'note'}, `(${remarks.filter(Boolean).join(', ')})`)),
      alert.path?.length > 1 && chain(alert, run.start.directed ? '→' : '—'));
}

// Those about that very vertex, about one whose name holds the text, and with that vertex on their path.
function search(alerts, text) {
  const holds = holding(text), found = [[], [], []];
  for (const alert of alerts) {
    if (alert.vertex === text)
      found[0].push(alert);
    else if (holds(alert.vertex))
      found[1].push(alert);
    else if (alert.via === text || (alert.path ?? alert.peers)?.includes(text))
      found[2].push(alert);
  }
  return found;
}

// They are counted anew for the stretch in view, so that zooming shows more.
function alertDrawing(view, places) {
  let buckets = [];
  const draw = (x, width) => {
    const {from, to} = view, count = Math.min(ALERT_BARS, Math.ceil(width / 5)), step = (to - from) / count;
    const counts = new Array(count).fill(0);
    for (const place of places)
      if (place >= from && place <= to) ++counts[Math.min(count - 1, Math.floor((place - from) / step))];
    buckets = bucketsOf(counts.map((value, i) => [from + i * step, from + (i + 1) * step, 1, value]));
    const scale = linearScale(buckets);
    scale.ticks = scale.ticks.filter(Number.isInteger);
    const shapes = (x, y) => [svg(
        'path', {class: 'bars', d: bars(buckets.filter((b) => b.mean), x, y(0), (b) => y(0) - y(b.mean))})];
    return scaledDrawing(scale, scaled, null, shapes).draw(x, width);
  };
  return {
    height: 10 + PLOT,
    draw,
    valuesAt: (place) => nearestOf([{name: 'alerts', buckets, format: grouped}])(place)
  };
}

class AlertsPanel {
  view = new View();
  chart = new Chart('Alerts over the data\'s time');
  box = searchBox('Search alerts for a vertex', () => this.choose());
  label = this.choice('Analysis', ['All analyses']);
  kind = this.choice('Kind', ['Gains and losses', 'Gains', 'Losses']);
  order = this.choice('Order', ['Newest first', 'Oldest first']);
  controls = kept(html('div', {class: 'controls'}, this.box, this.label, this.kind, this.order));
  outcome = kept(html('p', {class: 'note', role: 'status'}));
  picture = kept(html('div', {}));
  pager = new Pager(
      'alerts', ALERTS_ON_PAGE,
      (alerts) => html('ul', {class: 'alerts'}, alerts.map((alert) => describeAlert(alert, this.run))));

  constructor() {
    this.view.onzoom = () => this.list();
  }

  choice(title, options) {
    const select = html('select', {'aria-label': title}, options.map((text) => html('option', {}, text)));
    return Object.assign(select, {onchange: () => this.choose()});
  }

  update(run) {
    this.run = run;
    const labels = run.analyses.filter(givesAlerts).map(({label}) => label);
    if (!labels.length && !run.alerts.length) return null;
    refill(this.label, ['All analyses', ...labels].map((text) => html('option', {}, text)));
    this.label.hidden = labels.length < 2;
    this.choose(true);
    const count = (key) => run.alerts.reduce((sum, alert) => sum + Boolean(alert[key]), 0);
    const [initial, undone] = [count('initial'), count('undone')];
    const lacksPaths = run.analyses.some(({latest}) => latest.kind === 'reach' && !latest.paths);
    return {
      title: 'Alerts',
      remark: [
        `${grouped(run.alerts.length - undone)} in all`,
        initial && `${grouped(run.alerts.length - undone - initial)} after the start`,
        undone && `and ${grouped(undone)} undone by a resume`
      ].filter(Boolean)
                  .join(', '),
      content: [
        run.alerts_left_out > 0 &&
            alarm(`This page leaves out ${grouped(run.alerts_left_out)} more, ${
                run.status ? 'which came before it was opened, or faster than it asked' :
                             'the oldest'}. The run's events have them all.`),
        lacksPaths && note('An alert of reach names one hop. With paths=true, it has its whole path.'),
        this.controls, this.picture, this.outcome, this.pager.node
      ]
    };
  }

  // By the controls.
  choose(stays = false) {
    const text = this.box.value.trim(), label = this.label.selectedIndex > 0 && this.label.value,
          kind = this.kind.selectedIndex;
    const alerts = !label && !kind ?
        this.run.alerts :
        this.run.alerts.filter(
            (alert) => (!label || alert.analysis === label) && (!kind || isLoss(alert) === (kind === 2)));
    this.found = text ? search(alerts, text) : [alerts];

    const {items, axis, placeOf} = streamAxis(this.run.alerts);
    this.placeOf = placeOf;
    if (items.length > 1) {
      this.view.set(axis, placeOf(items[0]), placeOf(items.at(-1)));
      const places = this.found.flatMap((group) => group.map(placeOf)).filter(isSet);
      refill(this.picture, this.chart.set(this.view, alertDrawing(this.view, places)));
    }
    this.list(stays);
  }

  // Of those, the ones in view.
  list(stays = false) {
    const {from, to, zoom, axis} = this.view, text = this.box.value.trim();
    const groups = this.found.map((group) => {
      const shown = zoom ? group.filter((alert) => this.placeOf(alert) >= from && this.placeOf(alert) <= to) :
                           group.slice();
      return this.order.selectedIndex === 0 ? shown.reverse() : shown;
    });
    const all = [].concat(...groups), [exact, similar, onPath] = groups.map((group) => grouped(group.length));
    const stretch = zoom ? ` from ${axis.describe(from)} to ${axis.describe(to)}` : '';
    refill(
        this.outcome, `${counted(all.length, 'alert')}${stretch}`,
        text && all.length ? `: ${exact} about ${text}, ${similar} about names that hold it, and ${
                                 onPath} with it on the path.` :
                             '.');
    this.pager.set(all, stays);
  }
}

const givesAlerts = ({latest, alerts}) =>
    alerts?.length > 0 || ['reach', 'cycles', 'bursts'].includes(latest.kind) || 'above' in latest;

function alerts() {
  const panel = new AlertsPanel();
  return (run) => panel.update(run);
}
