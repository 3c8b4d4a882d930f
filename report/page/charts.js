// Charts over time. A series is a list of buckets, each of which stands for one value or for many.

const LEFT = 104, RIGHT = 10, AXIS = 20, LANE = 46, PLOT = 130;

const bucketsOf = (rows) =>
    rows.map(([from, to, count, mean, least = mean, most = mean]) => ({from, to, count, mean, least, most}));
const total = (buckets) => buckets.reduce((sum, bucket) => sum + bucket.count, 0);
const peak = (buckets) => buckets.reduce((most, bucket) => Math.max(most, bucket.most), 0);
const average = (buckets) =>
    buckets.reduce((sum, bucket) => sum + bucket.mean * bucket.count, 0) / total(buckets);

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

// The span of time that all charts of one run show.
class View {
  constructor(end, resumes) {
    Object.assign(this, {end: end || 1e-3, resumes, from: 0, to: end || 1e-3, painters: []});
    [this.unit, this.unitName] = end > 3 * 3600 ? [3600, 'h'] :
        end > 600                               ? [60, 'min'] :
        end > 1                                 ? [1, 's'] :
                                                  [1e-3, 'ms'];
  }
  show(from, to) {
    Object.assign(this, {from, to});
    for (const paint of this.painters) paint();
  }
  spell(time, count = 5) {
    return `${digits(time / this.unit, count)} ${this.unitName}`;
  }
}

function describeNearest({name, buckets, format}, time) {
  const distance = (bucket) => Math.max(bucket.from - time, time - bucket.to);
  const {count, mean, least, most} = buckets.reduce((a, b) => distance(b) < distance(a) ? b : a);
  const spread = least < most ? ` (${grouped(count)} values, ${format(least)} to ${format(most)})` : '';
  return printable(`${name}: ${format(mean)}${spread}`);
}

// The frame of a chart: its time axis, zooming and the tip. draw(x, width) gives {plot, margin}, two lists of
// shapes.
function chart(view, height, lines, draw) {
  const holder = html('div', {class: 'chart'}), tip = document.getElementById('tip');
  const selection = svg('rect', {class: 'selection', height});
  const width = () => Math.max(1, holder.clientWidth - LEFT - RIGHT);
  const x = (time) => (time - view.from) / (view.to - view.from) * width();
  const pointer = (event) =>
      Math.min(width(), Math.max(0, event.clientX - holder.getBoundingClientRect().left - LEFT));
  const timeAt = (place) => view.from + place / width() * (view.to - view.from);
  const upright = (time, kind) => svg('line', {class: kind, x1: x(time), x2: x(time), y2: height});

  function paint() {
    const ticks = roundNumbers(view.from / view.unit, view.to / view.unit, Math.max(2, width() / 80))
                      .map((tick) => tick * view.unit);
    const {plot, margin} = draw(x, width());
    holder.replaceChildren(svg(
        'svg', {height: height + AXIS}, margin,
        ticks.map(
            (tick) => svg(
                'text',
                {x: LEFT + x(tick), y: height + 15, 'text-anchor': x(tick) > width() - 20 ? 'end' : 'middle'},
                view.spell(tick, 9))),
        svg('svg', {
          x: LEFT - 4,
          width: width() + 8,
          height: height + 3,
          viewBox: `-4 0 ${width() + 8} ${height + 3}`
        },
            ticks.map((tick) => upright(tick, 'grid')), plot,
            view.resumes.map((resume) => upright(resume.from, 'resume')), selection)));
  }
  view.painters.push(paint);
  new ResizeObserver(paint).observe(holder);

  let anchor = null;
  holder.onpointerdown = (event) => {
    anchor = pointer(event);
    holder.setPointerCapture(event.pointerId);
  };
  holder.onpointermove = (event) => {
    const place = pointer(event), time = timeAt(place);
    if (anchor !== null) fill(selection, {x: Math.min(anchor, place), width: Math.abs(anchor - place)}, []);
    const drawn = lines.filter((line) => line.buckets.length);
    tip.textContent =
        [`Near ${view.spell(time)}`, ...drawn.map((line) => describeNearest(line, time))].join('\n');
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight)}px`;
  };
  holder.onpointerup = holder.onpointercancel = (event) => {
    const [left, right] = [anchor ?? pointer(event), pointer(event)].sort((a, b) => a - b);
    anchor = null;
    selection.setAttribute('width', 0);
    const deep = timeAt(right) - timeAt(left) < view.end * 1e-6;
    if (event.type === 'pointerup' && right - left > 5 && !deep) view.show(timeAt(left), timeAt(right));
  };
  holder.onpointerleave = () => {
    tip.hidden = true;
  };
  holder.ondblclick = () => view.show(0, view.end);
  return holder;
}

// Each line is the mean of its buckets, over a band from their least to their most.
function lineChart(view, lines, scale) {
  const top = 10, y = (value) => top + PLOT * (1 - scale.share(value));
  return chart(view, top + PLOT, lines, (x, width) => {
    const shapes = ({buckets, colour, dashed}) => {
      const points = (key) => buckets.flatMap((b) => [b.from, b.to].map((time) => `${x(time)},${y(b[key])}`));
      const dots = buckets.length > 60 ? [] : buckets.filter((b) => b.from === b.to);
      return [
        svg('polygon', {
          points: [...points('most'), ...points('least').reverse()].join(' '),
          fill: colour,
          stroke: colour,
          'stroke-linejoin': 'round',
          opacity: 0.25
        }),
        svg('polyline', {
          points: points('mean').join(' '),
          fill: 'none',
          stroke: colour,
          'stroke-width': buckets.length > 200 ? 0.7 : 1.4,
          'stroke-linejoin': 'round',
          'stroke-dasharray': dashed ? '2 3' : 'none'
        }),
        ...dots.map((b) => svg('circle', {cx: x(b.to), cy: y(b.mean), r: 2, fill: colour}))
      ];
    };
    return {
      plot: [
        ...scale.ticks.map((tick) => svg('line', {class: 'grid', x2: width, y1: y(tick), y2: y(tick)})),
        ...lines.flatMap(shapes)
      ],
      margin: scale.ticks.map(
          (tick) => svg('text', {x: LEFT - 8, y: y(tick) + 4, 'text-anchor': 'end'}, lines[0].format(tick)))
    };
  });
}

// A lane for each line, with a bar for each bucket: solid up to its mean, and pale up to its most.
// A line's `top` is the value at full height, and its marks are {time, symbol}.
function laneChart(view, lines) {
  return chart(view, LANE * lines.length, lines, (x, width) => {
    const shapes = ({buckets, colour, top, marks}, lane) => {
      const base = LANE * (lane + 1);
      const bars = (key) => buckets
                                .map((b) => {
                                  const length = x(b.to) - x(b.from),
                                        height = Math.max(1.5, (LANE - 13) * b[key] / (top || 1));
                                  return `M${x(b.from)},${base}v${- height}h${
                                      Math.max(1, length > 4 ? length - 1 : length)}v${height}z`;
                                })
                                .join('');
      return [
        svg('line', {class: 'grid', x2: width, y1: base, y2: base}),
        svg('path', {d: bars('most'), fill: colour, opacity: 0.4}),
        svg('path', {d: bars('mean'), fill: colour}),
        ...marks.map(
            ({time, symbol}) => svg(
                'text', {class: 'mark', x: x(time), y: base - LANE + 11, 'text-anchor': 'middle'}, symbol))
      ];
    };
    const labels = ({name, note}, lane) =>
        [svg('text', {class: 'label', y: LANE * lane + 28},
             name.length > 14 ? `${name.slice(0, 13)}…` : name),
         svg('text', {y: LANE * lane + 42}, note)];
    return {plot: lines.flatMap(shapes), margin: lines.flatMap(labels)};
  });
}
