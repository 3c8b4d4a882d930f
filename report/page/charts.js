// Charts along a view's axis, which answer to a mouse, a finger and keys.

const LEFT = 56, RIGHT = 6, LINE = 13, LANE = 40, PLOT = 130, TICK_WIDTH = 90, LONGEST_TIP_LINE = 90;

const tip = {
  node: document.getElementById('tip'),
  show(lines, x, y) {
    this.scrolled = scrollY;
    const text = lines.map((line) => clipped(printable(line), LONGEST_TIP_LINE)).join('\n');
    Object.assign(this.node, {hidden: false, textContent: text});
    const {offsetWidth: width, offsetHeight: height} = Object.assign(this.node, {style: 'left: 0; top: 0'});
    this.node.style.left =
        `${Math.max(0, Math.min(x + 14, document.documentElement.clientWidth - width - 4))}px`;
    const top = y > height + 24 ? y - height - 20 : y + 20;  // a finger hides what is below
    this.node.style.top =
        `${Math.max(0, Math.min(top, document.documentElement.clientHeight - height - 4))}px`;
  },
  hide() {
    this.node.hidden = true;
  }
};
// The scroll that brings a chart into view is reported after the key that asks for a value.
addEventListener('scroll', () => tip.scrolled === scrollY || tip.hide());
addEventListener('pointerdown', () => tip.hide(), {capture: true});

function describeNearest({name, buckets, format}, place) {
  const distance = (bucket) => Math.max(bucket.from - place, place - bucket.to);
  const {count, mean, least, most} = buckets.reduce((a, b) => distance(b) < distance(a) ? b : a);
  const spread = least < most ? ` (${grouped(count)} values, ${format(least)} to ${format(most)})` : '';
  return `${name}: ${format(mean)}${spread}`;
}
const nearestOf = (lines) => (place) =>
    lines.filter((line) => line.buckets.length).map((line) => describeNearest(line, place));

// The frame. A drawing is {height, hasAxis, draw(x, width), valuesAt(place)}, and draw gives {plot, margin},
// two lists of shapes. With `stops`, it has values only at those places.
class Chart {
  anchor = null;  // where a drag began
  cursor = 0.5;   // the share of the width at which the keys point

  constructor(title) {
    this.picture = html('div', {class: 'chart', tabindex: 0, role: 'img', 'aria-label': printable(title)});
    this.back = button('Show all', () => {
      this.view.showAll();
      this.picture.focus();
    });
    this.node = kept(html('div', {class: 'frame'}, this.picture, this.back));
    this.selection = svg('rect', {class: 'selection', height: '100%'});
    new ResizeObserver(() => this.paint()).observe(this.picture);
    Object.assign(this.picture, {
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) => this.move(event),
      onpointerup: (event) => this.release(event),
      onpointercancel: (event) => this.release(event),
      onpointerleave: (event) => event.pointerType === 'mouse' && this.leave(),
      onblur: () => this.select(0, 0),
      ondblclick: () => this.view.showAll(),
      onkeydown: (event) => this.key(event)
    });
  }

  set(view, drawing) {
    Object.assign(this, {view, drawing});
    view.charts.add(this);
    this.paint();
    return this.node;
  }

  get width() {
    return Math.max(1, this.picture.clientWidth - LEFT - RIGHT);
  }
  placeAt(x) {
    return this.view.from + x / this.width * (this.view.to - this.view.from);
  }

  paint() {
    if (!this.drawing) return;
    const {view, width, drawing: {height, hasAxis = true, draw}} = this;
    const x = (place) => (place - view.from) / (view.to - view.from) * width;
    const upright = (place, kind) => svg('line', {class: kind, x1: x(place), x2: x(place), y2: height});
    const ticks = view.axis.ticks(view.from, view.to, Math.max(2, width / TICK_WIDTH));
    const label = ({at, text}) => text.map(
        (line, i) =>
            svg('text', {
              x: Math.min(LEFT + x(at), LEFT + width - 30),
              y: height + 2 + LINE * (i + 1),
              'text-anchor': 'middle'
            },
                line));
    const {plot, margin} = draw(x, width);
    this.back.hidden = !view.zoom || !hasAxis;
    this.picture.replaceChildren(svg(
        'svg', {height: height + 3 + (hasAxis ? 4 + LINE * view.axis.lines : 0)}, margin,
        hasAxis && ticks.map(label),
        svg('svg',
            {x: LEFT - 4, width: width + 8, height: height + 3, viewBox: `-4 0 ${width + 8} ${height + 3}`},
            ticks.map(({at}) => upright(at, 'grid')), plot,
            view.resumes.map(({from}) => upright(from, 'resume')), this.selection)));
  }

  pointer(event) {
    return Math.min(
        this.width, Math.max(0, event.clientX - this.picture.getBoundingClientRect().left - LEFT));
  }
  select(from, to) {
    fill(this.selection, {x: Math.min(from, to), width: Math.abs(to - from)}, []);
  }
  tell(x, y) {
    const place = this.placeAt(x);
    tip.show(
        [
          ...this.drawing.stops ? [] : [`Near ${this.view.axis.describe(place)}`],
          ...this.drawing.valuesAt(place)
        ],
        this.picture.getBoundingClientRect().left + LEFT + x, y);
  }

  press(event) {
    this.anchor = this.pointer(event);
    this.picture.setPointerCapture(event.pointerId);
    this.move(event);
  }
  move(event) {
    const x = this.pointer(event);
    this.select(this.anchor ?? x - 1, x);
    this.tell(x, event.clientY);
  }
  release(event) {
    const [left, right] = [this.anchor ?? this.pointer(event), this.pointer(event)].sort((a, b) => a - b);
    this.anchor = null;
    if (event.type === 'pointerup' && right - left <= 8) return;
    this.leave();
    if (event.type === 'pointerup') this.view.show(this.placeAt(left), this.placeAt(right));
  }
  leave() {
    this.select(0, 0);
    tip.hide();
  }

  key(event) {
    const {from, to} = this.view, place = this.placeAt(this.cursor * this.width);
    const step = (share) => () => {
      const ahead = this.drawing.stops?.map((stop) => (stop - from) / (to - from) - this.cursor)
                        .filter((gap) => gap / share > 1e-6);
      const next = ahead && Math.abs(share) < 1 ? ahead.at(share > 0 ? 0 : -1) ?? 0 : share;
      this.cursor = Math.min(1, Math.max(0, this.cursor + next));
    };
    const zoom = (factor) => () =>
        this.view.show(place - factor * (place - from), place + factor * (to - place));
    const action = {
      'ArrowLeft': step(-0.02),
      'ArrowRight': step(0.02),
      'Home': step(-1),
      'End': step(1),
      '+': zoom(0.5),
      '=': zoom(0.5),
      '-': zoom(2),
      'Escape': () => this.view.showAll()
    }[event.key];
    if (event.key === 'Tab') this.leave();
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
    this.select(this.cursor * this.width - 1, this.cursor * this.width);
    this.tell(this.cursor * this.width, this.picture.getBoundingClientRect().top + 20);
  }
}

// A drawing over a vertical scale. shapes(x, y) gives what is in it.
function scaledDrawing(scale, format, valuesAt, shapes) {
  const top = 10, y = (value) => top + PLOT * (1 - scale.share(value));
  const draw = (x, width) => ({
    plot: [
      ...scale.ticks.map((tick) => svg('line', {class: 'grid', x2: width, y1: y(tick), y2: y(tick)})),
      ...shapes(x, y)
    ],
    margin: scale.ticks.map(
        (tick) => svg('text', {x: LEFT - 8, y: y(tick) + 4, 'text-anchor': 'end'}, format(tick)))
  });
  return {height: top + PLOT, draw, valuesAt};
}

// Each line is the mean of its buckets, over a band from their least to their most.
const lineDrawing = (lines, scale) =>
    scaledDrawing(scale, lines[0].format, nearestOf(lines), (x, y) => lineShapes(lines, x, y));

// A live page draws thousands of points again and again. As paths of whole tenths they take a browser little
// memory.
const tenths = (pixels) => Math.round(10 * pixels) / 10;

function lineShapes(lines, x, y) {
  return lines.flatMap(({buckets, colour, dashed, thick}) => {
    const points = (key) =>
        buckets.flatMap((b) => (b.from < b.to ? [b.from, b.to] : [
                                 b.to
                               ]).map((place) => `${tenths(x(place))},${tenths(y(b[key]))}`));
    const dots = buckets.length > 60 ? [] : buckets.filter((b) => b.from === b.to);
    const band = [...points('most'), ...points('least').reverse()];
    const width = thick ? 3 : buckets.length > 200 ? 0.7 : 1.4;
    return [
      svg('path', {d: `M${band.join(' ')}z`, fill: colour, stroke: colour, opacity: 0.25}), svg('path', {
        d: `M${points('mean').join(' ')}`,
        fill: 'none',
        stroke: colour,
        'stroke-width': width,
        'stroke-dasharray': dashed ? '2 3' : 'none'
      }),
      ...dots.map((b) => svg('circle', {cx: x(b.to), cy: y(b.mean), r: thick ? 3.5 : 2, fill: colour}))
    ];
  });
}

// The outline of a bar for each bucket, which stands on `base`.
function bars(buckets, x, base, heightOf) {
  const bar = (bucket) => {
    const length = tenths(x(bucket.to) - x(bucket.from)), height = tenths(Math.max(1.5, heightOf(bucket)));
    return `M${tenths(x(bucket.from))},${base}v-${height}h${Math.max(1, length > 4 ? length - 1 : length)}v${
        height}z`;
  };
  return buckets.map(bar).join('');
}

// A bar for each bucket: solid up to its mean, and pale up to its most. The line's `top` is the value at full
// height, and its marks are {time, symbol}.
function laneDrawing(line, hasAxis) {
  const {buckets, colour, top, marks} = line;
  const draw = (x, width) => {
    const outline = (key) => bars(buckets, x, LANE, (bucket) => (LANE - 12) * bucket[key] / (top || 1));
    return {
      margin: [],
      plot: [
        svg('line', {class: 'grid', x2: width, y1: LANE, y2: LANE}),
        svg('path', {d: outline('most'), fill: colour, opacity: 0.4}),
        svg('path', {d: outline('mean'), fill: colour}),
        ...marks.map(
            ({time, symbol}) =>
                svg('text', {class: 'mark', x: x(time), y: 10, 'text-anchor': 'middle'}, symbol))
      ]
    };
  };
  return {height: LANE, hasAxis, draw, valuesAt: nearestOf([line])};
}
