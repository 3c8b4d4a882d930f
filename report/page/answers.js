// Pictures of what the analyses found: the leaders over time, sizes of groups, and sets of vertices.

const ROUNDS_ON_PAGE = 10, NAMES_ON_PAGE = 60;

// With `by_id`, the names are the ids of communities. A step that has no rows is only among `steps`, which
// place one of the calendar at its start.
function leadersOverTime(label, {column, by_id: byId, names: given, count, rounds, steps}) {
  const isDrawn = new Set(rounds.map(({position}) => position));
  const empty = count > rounds.length ? [] : steps.filter(({position}) => !isDrawn.has(position));
  const places = new Map(steps.map(({position, clock}) => [position, clock]));
  const placed = rounds.every(({position}) => places.has(position)) ?
      rounds.map((round) => ({...round, clock: places.get(round.position)})) :
      rounds;
  const all = [...placed, ...empty.map((step) => ({...step, values: [], leaders: []}))];
  const {items, axis, placeOf} = streamAxis(all.sort((a, b) => a.position - b.position));
  const format = (value) => byId ? grouped(value) : digits(value, 3);
  const names = given.map((name) => byId ? `id ${name}` : name);
  const lines = names.map((name, i) => ({name, colour: COLOURS[i], format}));
  // A line breaks where its vertex has no row.
  const stretches = lines.flatMap((line, i) => {
    const pieces = [[]];
    for (const round of items)
      isSet(round.values[i]) ? pieces.at(-1).push([placeOf(round), placeOf(round), 1, round.values[i]]) :
                               pieces.push([]);
    return pieces.filter((piece) => piece.length).map((piece) => ({...line, buckets: bucketsOf(piece)}));
  });
  const valuesAt = (place) => {
    const round = items.reduce((a, b) => Math.abs(placeOf(b) - place) < Math.abs(placeOf(a) - place) ? b : a);
    return [
      `The round at ${axis.describe(placeOf(round))}`,
      ...names.flatMap((name, i) => isSet(round.values[i]) ? [`${name}: ${format(round.values[i])}`] : [])
    ];
  };
  const view = new View().set(axis, placeOf(items[0]), placeOf(items.at(-1)));
  const row = (round) =>
      [axis.describe(placeOf(round)),
       html('span', {class: 'names'}, round.leaders.length ? round.leaders.map(vertex) : 'empty')];
  const pager = new Pager(
      'rounds', ROUNDS_ON_PAGE,
      (shown) => table(
          ['round', byId ? 'the ids of its largest' : 'its leaders, in order'], shown.map(row), 'texts'));
  return [
    html('h3', {}, `${label}: ${byId ? 'sizes of the largest' : column}`),
    count > rounds.length && note(`${rounds.length} of ${counted(count, 'round')}, evenly spread.`),
    legend(lines),
    stretches.length &&
        new Chart(`Leaders of ${label}`)
            .set(
                view,
                lineDrawing(stretches, linearScale(stretches.flatMap((line) => line.buckets)), valuesAt)),
    kept(html('details', {}, html('summary', {}, 'The leaders of each round'), pager.set(items)))
  ];
}

const histories = () => (run) => {
  const drawn = run.analyses.filter(({history}) => history);
  if (!drawn.length) return null;
  return {
    title: 'Leaders over time',
    remark: 'those that were most often near the top',
    content: drawn.map(({label, history}) => leadersOverTime(label, history))
  };
};

function groupSizes({column, classes, largest}, colour) {
  const most = Math.max(...classes.map(({vertices}) => vertices));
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
  const box = searchBox('Search these', () => pager.set(names.filter(holding(box.value.trim()))));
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
    vertexSet(`${what} at the start`, at_start, at_end, 'not in the set at the end'),
    vertexSet(
        `${what} ${latest.final ? 'at the end' : 'when the events end'}`, at_end, at_start,
        'not in the set at the start')
  ];
}
