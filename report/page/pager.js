// A long list, a page at a time.

class Pager {
  items = [];
  offset = 0;

  // draw(items) gives the elements of one page.
  constructor(noun, size, draw) {
    Object.assign(
        this, {size, draw, list: kept(html('div', {})), place: kept(html('span', {'aria-live': 'polite'}))});
    const turn = (text, page) => button(text, () => this.show(page() * size));
    const page = () => this.offset / size, last = () => Math.ceil(this.items.length / size) - 1;
    this.buttons = [
      turn('First', () => 0), turn('Previous', () => page() - 1),
      turn('Next', () => Math.min(page() + 1, Math.max(page(), last()))), turn('Last', last)
    ];
    this.bar =
        kept(html('nav', {class: 'controls', 'aria-label': `Pages of ${noun}`}, this.buttons, this.place));
    this.node = kept(html('div', {}, this.bar, this.list));
  }

  // With `stays`, a later page goes on showing the same items while new ones come.
  set(items, stays = false) {
    const anchor = stays && this.offset > 0 ? items.indexOf(this.items[this.offset]) : 0;
    this.items = items;
    this.show(anchor);
    return this.node;
  }

  show(offset) {
    this.offset = Math.max(0, Math.round(offset));
    const shown = this.items.slice(this.offset, this.offset + this.size), end = this.offset + shown.length;
    // Not `disabled`, which would take the focus away.
    this.buttons.forEach(
        (each, i) =>
            each.setAttribute('aria-disabled', i < 2 ? this.offset === 0 : end === this.items.length));
    this.bar.hidden = this.items.length <= this.size;
    refill(this.place, `${grouped(this.offset + 1)}–${grouped(end)} of ${grouped(this.items.length)}`);
    refill(this.list, shown.length > 0 && this.draw(shown));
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
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  return (name) => pattern.test(name);
}
