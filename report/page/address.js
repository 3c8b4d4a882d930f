// What a reader has chosen. It stands after the # of the page's address, so that a link shows the same.

const address = {
  values: new URLSearchParams(location.hash.slice(1)),
  listeners: [],

  get(key) {
    return this.values.get(key) ?? '';
  },
  set(changes) {
    const values = new URLSearchParams(this.values);
    for (const [key, value] of Object.entries(changes)) value ? values.set(key, value) : values.delete(key);
    this.take(values);
    // Browsers allow only so many of these in a second.
    clearTimeout(this.writing);
    this.writing = setTimeout(() => history.replaceState(null, '', `#${this.values}`), 60);
  },
  take(values) {
    const before = this.values;
    this.values = values;
    for (const {keys, call} of this.listeners)
      if (keys.some((key) => before.get(key) !== values.get(key))) call();
  },
  listen(keys, call) {
    this.listeners.push({keys, call});
  }
};
addEventListener('hashchange', () => address.take(new URLSearchParams(location.hash.slice(1))));

// Ties a box or a list of choices to a key of the address.
function bound(control, key) {
  const follow = () => control.value !== address.get(key) && (control.value = address.get(key));
  address.listen([key], follow);
  follow();
  return Object.assign(
      control, {onchange: () => address.set({[key]: control.value}), oninput: () => control.onchange()});
}

const optionsFor = (choices) => choices.map(([value, text]) => html('option', {value}, text));
const choice = (title, key, choices) =>
    bound(html('select', {'aria-label': title}, optionsFor(choices)), key);

// A name that leads to what is known of it: on a live page its state, and in a report its alerts.
function vertexLink(name, run) {
  const follow =
      run.status ? () => lookUp(name) : () => address.set({vertex: name, alert: '', from: '', to: ''});
  return link(vertex(name), follow);
}
