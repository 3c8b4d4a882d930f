// Scales and axes. A series is a list of buckets, each of which stands for one value or for many.

const bucketsOf = (rows) =>
    rows.map(([from, to, count, mean, least = mean, most = mean]) => ({from, to, count, mean, least, most}));
const total = (buckets) => sum(buckets, (bucket) => bucket.count);
const peak = (buckets) => buckets.reduce((most, bucket) => Math.max(most, bucket.most), 0);
const average = (buckets) => sum(buckets, (bucket) => bucket.mean * bucket.count) / total(buckets);

// About `count` round numbers from `from` to `to`.
function roundNumbers(from, to, count) {
  const rough = (to - from) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({length: Math.floor(to / step) - first + 1}, (_, i) => (first + i) * step);
}

// A scale gives a value's share of a chart's height.
function linearScale(buckets) {
  const top = 1.05 * peak(buckets) || 1;
  return {share: (value) => value / top, ticks: roundNumbers(0, top, 5)};
}

// Values under `floor` lie on the axis.
function logScale(buckets, floor) {
  const least =
      buckets.reduce((least, bucket) => Math.min(least, bucket.least || bucket.mean || least), peak(buckets));
  const low = Math.floor(Math.log10(Math.max(least, floor)));
  const high = Math.max(low + 1, Math.ceil(Math.log10(peak(buckets))));
  const powers = Array.from({length: high - low + 1}, (_, i) => 10 ** (low + i));
  return {
    share: (value) => Math.max(0, Math.log10(value) - low) / (high - low),
    ticks: powers.filter((_, i) => i % Math.ceil(powers.length / 7) === 0)
  };
}

// An axis gives about `count` ticks, each with a place and lines of text, and describes any place.

// Seconds of the run, over the data's time. `clocks` are pairs of those two. The axis may go past `ownEnd`.
function runAxis(end, clocks, ownEnd) {
  const [unit, name] = end > 3 * 3600 ? [3600, 'h'] :
      end > 600                       ? [60, 'min'] :
      end > 1                         ? [1, 's'] :
                                        [1e-3, 'ms'];
  const spell = (time, count = 5) => `${digits(time / unit, count)} ${name}`;
  const clockAt = (time) => time > ownEnd ? null : clocks.findLast(([since]) => since <= time)?.[1];
  const dated = (clock) => !isSet(clock) ? [] : isDate(clock) ? date(clock).split(' ') : [date(clock)];
  return {
    lines: !clocks.length        ? 1 :
        isDate(clocks.at(-1)[1]) ? 3 :
                                   2,
    spell,
    describe: (time) => [spell(time), dated(clockAt(time)).join(' ')].filter(Boolean).join(', '),
    ticks: (from, to, count) =>
        roundNumbers(from / unit, to / unit, count)
            .map((tick) => ({at: tick * unit, text: [spell(tick * unit, 9), ...dated(clockAt(tick * unit))]}))
  };
}

const numberAxis = (name) => ({
  name,
  lines: 1,
  describe: (place) => `${name} ${Math.abs(place) < 100 ? digits(place) : grouped(place)}`,
  ticks: (from, to, count) =>
      roundNumbers(from, to, count)
          .map((at) => ({at, text: [at.toLocaleString('en-US', {maximumFractionDigits: 6})]}))
});

const DAY = 86400;
const DATE_STEPS = [
  1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY, 2 * DAY, 7 * DAY, 14 * DAY
];
const dateAxis = {
  name: 'date',
  lines: 2,
  describe: date,
  ticks(from, to, count) {
    const step = DATE_STEPS.find((step) => step * count >= to - from);
    if (!step) return monthTicks(from, to, count);
    const first = Math.ceil(from / step);
    return Array.from({length: Math.floor(to / step) - first + 1}, (_, i) => (first + i) * step)
        .map((at) => ({at, text: date(at).split(' ').slice(0, step < DAY ? 2 : 1)}));
  }
};

function monthTicks(from, to, count) {
  const monthOf = (clock) =>
      12 * new Date(clock * 1000).getUTCFullYear() + new Date(clock * 1000).getUTCMonth();
  const months = monthOf(to) - monthOf(from);
  const step = [1, 2, 3, 6].find((step) => step * count >= months) ?? 12 * Math.ceil(months / 12 / count);
  const ticks = [];
  for (let month = Math.ceil((monthOf(from) + 1) / step) * step; month <= monthOf(to); month += step) {
    const at = Date.UTC(Math.floor(month / 12), month % 12) / 1000;
    ticks.push({at, text: [date(at).slice(0, 7)]});
  }
  return ticks;
}

// The stretch that some things take up, each with a position and perhaps a clock. It goes by the data's time
// if any has one, and those without then have no place.
function extentOf(items, hasClocks = items.some(({clock}) => isSet(clock))) {
  const placeOf = (item) => hasClocks ? item.clock : item.position, places = items.map(placeOf).filter(isSet);
  const from = lowest(places, Number), to = highest(places, Number);
  const axis = !hasClocks        ? numberAxis('position') :
      isDate(from) && isDate(to) ? dateAxis :
                                   numberAxis('time');
  return {axis, placeOf, places, from, to: to > from ? to : from + 1};
}

// The axis and the ends for a view of `own`, which take in those of the runs beside it.
function sharedExtent(own, all) {
  const alike = all.filter(({axis, places}) => axis.name === own.axis.name && places.length);
  return [own.axis, lowest(alike, ({from}) => from), highest(alike, ({to}) => to)];
}

// The stretch of an axis that some charts show.
class View {
  charts = new Set();
  whole = [0, 1];
  zoom = null;

  set(axis, from, to, resumes = []) {
    Object.assign(this, {axis, whole: [from, to > from ? to : from + 1e-3], resumes});
    return this;
  }
  get from() {
    return (this.zoom ?? this.whole)[0];
  }
  get to() {
    return (this.zoom ?? this.whole)[1];
  }

  show(from, to) {
    const [least, most] = this.whole;
    if (to - from < (most - least) * 1e-6) return;
    this.zoom = from <= least && to >= most ? null : [Math.max(from, least), Math.min(to, most)];
    for (const chart of this.charts) chart.node.isConnected ? chart.paint() : this.charts.delete(chart);
    this.onzoom?.();
  }
  showAll() {
    this.show(...this.whole);
  }
}
