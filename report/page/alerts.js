// A run's alerts: when they came, and a list with the filters of the address.

const ALERTS_ON_PAGE = 15, ALERT_BARS = 120;
const FILTERS = ['vertex', 'analysis', 'kind', 'order', 'from', 'to'];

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

// By the filters other than time, in the groups of a search.
function filtered(alerts) {
  const [text, label, kind] = ['vertex', 'analysis', 'kind'].map((key) => address.get(key).trim());
  const fits = (alert) =>
      (!label || alert.analysis === label) && (!kind || isLoss(alert) === (kind === 'losses'));
  const chosen = label || kind ? alerts.filter(fits) : alerts;
  return text ? search(chosen, text) : [chosen];
}

// A number, or a date in UTC, as its first and last instant. Null for any other text.
function parseTime(text) {
  if (text && Number.isFinite(Number(text))) return [Number(text), Number(text)];
  const [, day, minute, second] = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d)?Z?)?$/.exec(text) ?? [];
  const first = Date.parse(`${day}T${minute ?? '00:00'}${second ?? ':00'}Z`) / 1000;
  return Number.isNaN(first) ? null : [first, first + (second ? 1 : minute ? 60 : DAY) - 1e-6];
}

// They are counted anew for the stretch in view, so that zooming shows more. The scale also fits `others`.
function alertDrawing(view, places, others) {
  let buckets = [];
  const draw = (x, width) => {
    const {from, to} = view, count = Math.min(ALERT_BARS, Math.ceil(width / 5)), step = (to - from) / count;
    const countsOf = (some) => {
      const counts = new Array(count).fill(0);
      for (const place of some)
        if (place >= from && place <= to) ++counts[Math.min(count - 1, Math.floor((place - from) / step))];
      return bucketsOf(counts.map((value, i) => [from + i * step, from + (i + 1) * step, 1, value]));
    };
    buckets = countsOf(places);
    const scale = linearScale([...buckets, ...others.flatMap(countsOf)]);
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
  alerts = null;  // that it lists, which on a live page may be older than the run's
  view = new View();
  chart = new Chart('Alerts over the data\'s time');
  label = choice('Analysis', 'analysis', []);
  times = [['From', 'from'], ['To', 'to']].map(
      ([title, key]) => bound(fill(searchBox(title), {class: 'time'}, []), key));
  controls = kept(html(
      'div', {class: 'controls'}, bound(searchBox('Search alerts for a vertex'), 'vertex'), this.label,
      choice('Kind', 'kind', [['', 'Gains and losses'], ['gains', 'Gains'], ['losses', 'Losses']]),
      choice('Order', 'order', [['', 'Newest first'], ['oldest', 'Oldest first']]), this.times));
  outcome = kept(html('p', {class: 'note outcome'}));
  lost = kept(html('p', {class: 'alarm'}));
  picture = kept(html('div', {}));
  rows = alertRows((alert) => this.rowOf(alert));
  list = kept(html('ul', {class: 'alerts'}));
  pager = new Pager('alerts', ALERTS_ON_PAGE, (alerts) => this.drawRows(alerts));

  constructor() {
    const spell = (place) => this.view.axis === dateAxis ? date(place) : digits(place, 12);
    this.view.onzoom = () => {
      const [from = '', to = ''] = this.view.zoom?.map(spell) ?? [];
      address.set({from, to});
    };
    address.listen(FILTERS, () => this.alerts && this.refilter());
    address.listen(['alert'], () => this.alerts && this.goToLinked());
  }

  update(run, runs) {
    Object.assign(this, {run, runs});
    const wanted = address.get('analysis'), known = run.analyses.filter(givesAlerts).map(({label}) => label);
    if (!known.length && !run.alerts.length) return null;
    let initial = 0, undone = 0;
    const heardOf = new Set(known);
    for (const alert of run.alerts) {
      alert.undone ? ++undone : initial += alert.initial ?? 0;
      heardOf.add(alert.analysis);
    }
    const labels = [...heardOf.add(wanted)].filter(Boolean);
    refill(this.label, optionsFor([['', 'All analyses'], ...labels.map((label) => [label, label])]));
    Object.assign(
        this.label, {hidden: labels.length < 2 && !wanted}, this.label.value !== wanted && {value: wanted});
    this.take();
    const remarks = [
      `${grouped(run.alerts.length - undone)} in all`,
      initial && `${grouped(run.alerts.length - undone - initial)} after the start`,
      undone && `and ${grouped(undone)} undone by a resume`
    ];
    const byRounds = run.analyses.filter(({latest}) => isByRounds(latest)).map(({label}) => label);
    return {
      title: 'Alerts',
      remark: remarks.filter(Boolean).join(', '),
      content: [
        this.parts(),
        byRounds.length > 0 &&
            note(`Under exact=false (${
                byRounds.join(
                    ', ')}), an alert's time is the end of its round. Its cause lies in that round.`),
        run.alerts_left_out > 0 &&
            alarm(`This page leaves out ${run.status ? 'up to ' : ''}${grouped(run.alerts_left_out)} more, ${
                run.status ? 'which are older, or came faster than it takes them' :
                             'the oldest'}. The run's events have them all.`)
      ]
    };
  }

  parts() {
    return [this.controls, this.picture, this.outcome, this.lost, this.pager.node];
  }

  // The run's alerts as they are now.
  take(offset = this.pager.offset) {
    if (this.alerts === this.run.alerts) return;
    const isFirst = !this.alerts;
    this.alerts = this.run.alerts;
    this.extent = extentOf(this.alerts);
    this.choose(offset);
    if (isFirst) this.goToLinked();
  }

  refilter() {
    this.choose(0);
  }

  // The ends of the filter by time, and a test of an alert's place.
  stretch() {
    const [from, to] = this.times.map((box, i) => {
      const time = parseTime(box.value.trim());
      box.setAttribute('aria-invalid', Boolean(box.value.trim()) && !time);
      return time?.[i];
    });
    const isOpen = !isSet(from) && !isSet(to);
    return {from, to, isOpen, holds: (place) => isOpen || isSet(place) && !(place < from || place > to)};
  }

  choose(offset) {
    const {placeOf, axis} = this.extent, stretch = this.stretch(), found = filtered(this.alerts);
    this.drawChart(found, stretch);
    const groups = found.map((group) => group.filter((alert) => stretch.holds(placeOf(alert))));
    if (address.get('order') !== 'oldest') groups.forEach((group) => group.reverse());
    const all = [].concat(...groups), [exact, similar, onPath] = groups.map((group) => grouped(group.length));
    const text = address.get('vertex').trim(),
          end = (word, place) => isSet(place) && ` ${word} ${axis.describe(place)}`;
    refill(
        this.outcome, counted(all.length, 'alert'), end('from', stretch.from), end('to', stretch.to),
        text && all.length ? `: ${exact} about ${text}, ${similar} about names that hold it, and ${
                                 onPath} with it on the path.` :
                             '.',
        this.times.some((box) => box.getAttribute('aria-invalid') === 'true') &&
            html('span', {class: 'alarm'}, ' Write a time as 2024-03-01 12:00, in UTC, or as a number.'));
    this.pager.set(all, offset);
  }

  drawChart(found, {from, to, isOpen}) {
    const {extent, view} = this;
    if (extent.places.length < 2) return refill(this.picture);
    this.others ??= this.runs.length > 1 ? this.runs.map((run) => extentOf(run.alerts)) : [];
    view.set(...sharedExtent(extent, [extent, ...this.others]));
    const zoom = [from ?? view.whole[0], to ?? view.whole[1]];
    view.zoom = !isOpen && zoom[0] < zoom[1] ? zoom : null;
    const places = found.flatMap((group) => group.map(extent.placeOf)).filter(isSet);
    const others = this.others.filter(({axis}) => axis.name === extent.axis.name).map((each) => each.places);
    refill(this.picture, this.chart.set(view, alertDrawing(view, places, others)));
  }

  rowOf(alert) {
    const row = alertRow(alert, () => this.run), key = keyOfAlert(alert);
    row.details.addEventListener('toggle', () => {
      if (row.details.open || address.get('alert') === key) address.set({alert: row.details.open ? key : ''});
    });
    return row;
  }

  drawRows(alerts) {
    return refill(this.list, this.rows(alerts));
  }

  // Opens the alert that the address names.
  goToLinked() {
    const key = address.get('alert'), isIt = (alert) => keyOfAlert(alert) === key;
    const rowInView = () => [...this.list.children].find((row) => isIt(row.alert));
    const index = key ? this.pager.items.findIndex(isIt) : -1;
    refill(this.lost, key && index < 0 && `This page does not have the alert of its link: ${key}.`);
    if (index < 0 || rowInView()?.details.open) return;
    this.pager.show(index);
    const row = rowInView();
    row.details.addEventListener('toggle', () => row.scrollIntoView({block: 'nearest'}), {once: true});
    row.details.open = true;
  }
}

const topicOf = (Panel) => () => {
  const panel = new Panel();
  return (run, runs) => panel.update(run, runs);
};
