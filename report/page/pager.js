// A long list, a page at a time.

// Makes each once, and keeps it while it is in use.
class Pool {
  made = new Map();
  constructor(make) {
    this.make = make;
  }
  // `make` gets the item that a key is of.
  for(items, keyOf = (item) => item) {
    this.made = new Map(items.map((item) => [keyOf(item), this.made.get(keyOf(item)) ?? this.make(item)]));
    return [...this.made.values()];
  }
}

class Pager {
  items = [];  // or anything with their `length` and `slice`
  offset = 0;

  // draw(items) gives the elements of one page.
  constructor(noun, size, draw) {
    Object.assign(this, {size, draw, list: kept(html('div', {tabindex: -1})), place: kept(html('span', {}))});
    const turn = (text, page) => button(text, () => {
      this.show(page() * size);
      this.onturn?.();
    });
    const page = () => Math.floor(this.offset / size);
    this.buttons = [
      turn('First', () => 0), turn('Previous', () => page() - 1), turn('Next', () => page() + 1),
      turn('Last', () => Infinity)
    ];
    this.bar =
        kept(html('nav', {class: 'controls', 'aria-label': `Pages of ${noun}`}, this.buttons, this.place));
    this.node = kept(html('div', {}, this.bar, this.list));
  }

  set(items, offset = 0) {
    this.items = items;
    this.show(offset);
    return this.node;
  }

  show(offset) {
    const {items, size, list} = this, hadFocus = list.contains(document.activeElement);
    this.offset = size * Math.max(0, Math.min(Math.floor(offset / size), Math.ceil(items.length / size) - 1));
    const end = Math.min(items.length, this.offset + size), shown = items.slice(this.offset, end);
    this.buttons.forEach((each, i) => enable(each, i < 2 ? this.offset > 0 : end < items.length));
    this.bar.hidden = items.length <= size;
    refill(this.place, `${grouped(this.offset + 1)}–${grouped(end)} of ${grouped(items.length)}`);
    refill(list, shown.length > 0 && this.draw(shown));
    if (hadFocus && !list.contains(document.activeElement)) list.focus({preventScroll: true});
  }
}

function searchBox(label, oninput) {
  return kept(Object.assign(
      html('input', {
        type: 'search',
        placeholder: label,
        'aria-label': label,
        autocapitalize: 'off',
        spellcheck: false
      }),
      {oninput}));
}

// A test of whether a name holds the text, in either case.
function holding(text) {
  const pattern = new RegExp(text.normalize().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  return (name) => pattern.test(name);
}

// Of some names: that very one, and then the others that hold the text.
function namesHolding(items, text, nameOf = (item) => item) {
  if (!text) return items;
  const holds = holding(text), isIt = (item) => nameOf(item) === text;
  return [...items.filter(isIt), ...items.filter((item) => !isIt(item) && holds(nameOf(item)))];
}
