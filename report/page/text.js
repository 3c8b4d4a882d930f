// Numbers and names for people, and elements that hold them. Nothing from a run is ever parsed as HTML.

const [grouped, withCents] =
    [0, 2].map((maximumFractionDigits) => new Intl.NumberFormat('en-US', {maximumFractionDigits}).format);
const digits = (value, count = 3) => String(Number(Number(value).toPrecision(count)));
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const highest = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), -Infinity);
const lowest = (items, valueOf) => -highest(items, (item) => -valueOf(item));

// A weight, a degree or a score: six digits, but a large one keeps its cents.
const amount = (value) =>
    Math.abs(value) >= 1e3 && Math.abs(value) < 1e15 ? withCents(value) : digits(value, 6);

function inUnits(value, units, count) {
  const [size, unit] = units.find(([size]) => Math.abs(value) >= size * 0.9995) ?? units.at(-1);
  return value === 0 ? '0' : digits(value / size, count) + unit;
}
const scaled = (value) => inUnits(value, [[1e9, ' G'], [1e6, ' M'], [1e3, ' k'], [1, '']]);
const bytes = (value) => inUnits(value, [[1e9, ' GB'], [1e6, ' MB'], [1e3, ' kB'], [1, ' B']]);
const duration = (seconds) => inUnits(seconds, [[1, ' s'], [1e-3, ' ms'], [1e-6, ' µs']]);

const span = (seconds) => {
  const [size, unit] =
      [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.floor(seconds / size)} ${unit}`;
};

// The middle gives way, since names often differ at their ends.
function clipped(text, most) {
  const letters = [...text], half = Math.floor(most / 2);
  return letters.length <= most ? text :
                                  `${letters.slice(0, half).join('')}…${letters.slice(1 - half).join('')}`;
}

// Control characters, and those that reorder the text around them, are spelt out.
function printable(text) {
  return String(text).replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

// The data's time. Small numbers are no dates, and the console draws the line at the same place.
const isDate = (clock) => clock >= 1e8 && clock <= 1e11;
const isoDate = (clock) => new Date(clock * 1000).toISOString().replace('T', ' ');
const date = (clock) => isDate(clock) ? isoDate(clock).slice(0, 19) : `time ${digits(clock, 12)}`;
const isSet = (value) => value !== null && value !== undefined;

// As it would be typed.
function lengthOfTime(seconds) {
  if (typeof seconds === 'string') return seconds;
  const [size, unit] =
      [[86400, 'd'], [3600, 'h'], [60, 'm']].find(([size]) => seconds % size === 0) ?? [1, 's'];
  return seconds / size + unit;
}

// Children that are false, 0, null or empty are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter(Boolean).map((c) => c instanceof Node ? c : printable(c)));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// Leaves what is unchanged in place, with its focus and its selected text.
function refill(node, ...children) {
  const wanted = children.flat(2).filter(Boolean).map((c) => c instanceof Node ? c : new Text(printable(c)));
  const old = [...node.childNodes];
  const fresh = new Set(wanted);
  const isPlain = (child) => !fresh.has(child) && !child.isKept;
  const placed = wanted.map(
      (child, i) => old[i] && isPlain(old[i]) && !child.isKept && old[i].isEqualNode(child) ? old[i] : child);
  const staying = new Set(placed);
  for (const child of old)
    if (!staying.has(child)) child.remove();
  placed.forEach((child, i) => {
    if (node.childNodes[i] !== child) node.insertBefore(child, node.childNodes[i] ?? null);
  });
  return node;
}
// An element that its maker goes on changing, so that no copy can stand in for it.
const kept = (node) => Object.assign(node, {isKept: true});

const note = (...text) => html('p', {class: 'note'}, text);
const alarm = (text) => html('p', {class: 'alarm'}, text);
const vertex = (name) => html('bdi', {class: 'vertex'}, name);
const swatch = (colour) => html('span', {class: 'swatch', style: `background: ${colour}`});
const legend = (lines) =>
    html('p', {class: 'legend'}, lines.map(({colour, name}) => html('span', {}, swatch(colour), name)));
const button = (text, onclick) => kept(Object.assign(html('button', {type: 'button'}, text), {onclick}));
const link = (content, onclick) =>
    Object.assign(html('button', {type: 'button', class: 'link'}, content), {onclick});
const hasSelection = (node) => !getSelection().isCollapsed && getSelection().containsNode(node, true);
// Not `disabled`, which would take the focus away.
const enable = (node, isEnabled) => node.setAttribute('aria-disabled', !isEnabled);

// In a narrow panel, each row of a `stacked` table becomes a paragraph.
function table(header, rows, kind = '') {
  const content = (cell) => cell instanceof Node ? cell : String(cell);
  return html(
      'table', {class: kind},
      html('thead', {}, html('tr', {}, header.map((title) => html('th', {scope: 'col'}, title)))),
      html(
          'tbody', {},
          rows.map(
              (cells) => html(
                  'tr', {},
                  cells.map((cell, i) => html('td', {'data-title': printable(header[i])}, content(cell)))))));
}

const COLOURS = ['#1f7fc4', '#e08a00', '#0a9e74', '#c565a0', '#7b61d1', '#d55e00', '#3fb0d4', '#8a9420'];
const INGEST_COLOUR = '#6b7a90';

const labelColours = new Map(), MOST_LABELS = 1024;  // more than a run has at once
function colourOf(label) {
  if (labelColours.size > MOST_LABELS) labelColours.clear();
  if (!labelColours.has(label)) labelColours.set(label, COLOURS[labelColours.size % COLOURS.length]);
  return labelColours.get(label);
}
