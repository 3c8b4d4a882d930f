// Pictures of what the analyses found: sizes of groups, and sets of vertices.

const NAMES_ON_PAGE = 60;

// `beside` are those of all runs, which share a scale.
function groupSizes({column, classes, largest}, colour, beside) {
  const most = highest(beside.flatMap((each) => each.classes), ({vertices}) => vertices);
  const bar = (count) => html(
      'span', {class: 'bar'}, html('span', {style: `width: ${100 * count / most}%; background: ${colour}`}),
      grouped(count));
  const row = ({
    from,
    groups,
    vertices
  }) => [from === 1 ? '1' : `${grouped(from)}–${grouped(2 * from - 1)}`, grouped(groups), bar(vertices)];
  return [
    table(
        ['size', column === 'component' ? 'components' : 'communities', 'vertices in them'], classes.map(row),
        'sizes'),
    table([`largest, by ${column}`, 'size'], largest.map(({name, size}) => [vertex(name), grouped(size)]))
  ];
}

// Those of `other` show which have come or gone.
function vertexSet(title, {count, names}, other, difference) {
  const others = new Set(other.names), isWhole = other.count === others.size,
        differs = (name) => isWhole && !others.has(name);
  const draw = (shown) => html(
      'p', {class: 'names'},
      shown.map((name) => differs(name) ? html('mark', {}, vertex(name)) : vertex(name)));
  const pager = new Pager('vertices', NAMES_ON_PAGE, draw);
  const box = searchBox('Search these', () => pager.set(namesHolding(names, box.value.trim())));
  const different = names.filter(differs).length;
  return kept(html(
      'details', {}, html('summary', {}, `${title}: ${grouped(count)}`),
      count > names.length && alarm(`This page has only the first ${grouped(names.length)}.`),
      different > 0 && note(`Marked: the ${grouped(different)} ${difference}.`),
      count > NAMES_ON_PAGE && html('div', {class: 'controls'}, box), pager.set(names)));
}

function vertexSets({latest, at_start, at_end}) {
  const what = latest.kind === 'degree' ? 'Above the limit' : 'With a path';
  return [
    latest.kind === 'reach' && note(`The ${nounOfEnds(latest)}s themselves are not counted.`),
    vertexSet(`${what} at the start`, at_start, at_end, 'not in the set at the end'),
    vertexSet(
        `${what} ${latest.final ? 'at the end' : 'when the events end'}`, at_end, at_start,
        'not in the set at the start')
  ];
}
