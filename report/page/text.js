// Numbers and names for people, and elements that hold them. Nothing from a run is ever parsed as HTML.

const grouped = (count) => Number(count).toLocaleString('en-US', {maximumFractionDigits: 0});
const digits = (value, count = 3) => String(Number(Number(value).toPrecision(count)));
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

function inUnits(value, units, count) {
  const [size, unit] = units.find(([size]) => Math.abs(value) >= size * 0.9995) ?? units.at(-1);
  return value === 0 ? '0' : digits(value / size, count) + unit;
}
const scaled = (value) => inUnits(value, [[1e9, ' G'], [1e6, ' M'], [1e3, ' k'], [1, '']]);
const bytes = (value) => inUnits(value, [[1e9, ' GB'], [1e6, ' MB'], [1e3, ' kB'], [1, ' B']]);
const duration = (seconds) => inUnits(seconds, [[1, ' s'], [1e-3, ' ms'], [1e-6, ' µs']]);

// Control characters, and those that reorder the text around them, are spelt out.
function printable(text) {
  return String(text).replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean).map((c) => c instanceof Node ? c : printable(c)));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function table(header, rows) {
  const row = (tag, cells) =>
      html('tr', {}, cells.map((cell) => html(tag, {title: printable(cell)}, String(cell))));
  return html(
      'div', {class: 'scroll'}, html('table', {}, row('th', header), rows.map((cells) => row('td', cells))));
}
