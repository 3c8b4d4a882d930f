// A card for each analysis, with its latest result.

const UNREMARKABLE = new Set([
  'event',   'analysis', 'kind',         'mode',    'round',  'first',     'last',
  'clock',   'final',    'start',        'seconds', 'alerts', 'restarts',  'error',
  'history', 'leaders',  'learns_since', 'merged',  'split',  'step_start'
]);
const TITLES = {
  alpha: 'Alpha',
  tol: 'Tolerance',
  residual: 'Residual, at most',
  reason: 'Kept from converging by',
  fresh: 'From scratch',
  error_bound: 'Error, at most',
  copy_vertices: 'Vertices in the copy',
  copy_edges: 'Edges in the copy',
  every: 'A round at most every',
  top: 'Rows written, at most',
  above: 'Limit',
  side: 'Side counted',
  length: 'Limit on a cycle\'s length',
  cycles: 'Cycles since the last start',
  hops: 'Limit on hops',
  exact: 'Exact alerts',
  ordered: 'In time order',
  within: 'Weights within a share of',
  least: 'Least excess',
  half_life: 'Half-life',
  open: 'Going on',
  vertices: 'Vertices from'
};

function describeFact([key, value]) {
  const title = TITLES[key] ?? key[0].toUpperCase() + key.slice(1).replaceAll('_', ' ');
  const text = Array.isArray(value) ? value.slice(0, 10).join(', ') + (value.length > 10 ? ' and more' : '') :
      typeof value === 'boolean'    ? (value ? 'yes' : 'no') :
      typeof value !== 'number'     ? value :
      ['every', 'half_life'].includes(key) ? lengthOfTime(value) :
      Number.isInteger(value)              ? grouped(value) :
      key === 'above'                      ? amount(value) :
                                             digits(value, 4);
  return html('div', {}, html('dt', {}, title), html('dd', {}, text));
}

const NAME_COLUMNS = ['vertex', 'parent', 'source', 'target', 'peer', 'component', 'community'];
// A report has its cells as text. An id, or a number too long for a double, stays as it is.
const cellText = (value, column) => column !== 'id' && /^-?(\d{1,15}|\d+\.\d+|[\d.]+e[-+]\d+)$/.test(value) ?
    amount(Number(value)) :
    String(value);

function leadersTable({header, rows}) {
  const cell = (value, i) => NAME_COLUMNS.includes(header[i])    ? vertex(value) :
      header[i] === 'time' && Number.isFinite(parseFloat(value)) ? date(Number(value)) :
                                                                   cellText(value, header[i]);
  return table(header, rows.map((row) => row.map(cell)));
}

function card(analysis, run, runs) {
  const {label, colour, latest, seconds, leaders, failure, removed, sizes} = analysis;
  const facts = Object.entries(latest).filter(([key]) => !UNREMARKABLE.has(key));
  const place = latest.first === latest.last ?
      `position ${grouped(latest.first)}` :
      `positions ${grouped(latest.first)} to ${grouped(latest.last)}`;
  return html(
      'article', {class: failure ? 'failed' : ''},
      html('h3', {}, swatch(colour), label, latest.mode && ` (${latest.mode})`),
      failure ? alarm(`Failed: ${failure}`) :
          removed ? note('It was removed during the run.') :
                    !latest.final && !run.status && note('No final result.'),
      seconds.length > 0 &&
          note(`${counted(total(seconds), 'round')}: ${duration(average(seconds))} on average, ${
              duration(peak(seconds))} at most.`),
      isSet(latest.first) &&
          note(`${latest.final ? 'The final' : 'The last'} result is for ${place}${
              isSet(latest.clock) ? `, ${date(latest.clock)}` : ''}.`),
      facts.length > 0 && html('dl', {class: 'facts'}, facts.map(describeFact)),
      analysis.at_start && vertexSets(analysis),
      sizes && groupSizes(sizes, colour, namesakes(runs, label).flatMap((each) => each.sizes ?? [])),
      latest.kind !== 'bursts' && leaders?.rows.length > 0 && [
        isSet(leaders.first) &&
            note(`The highest of ${grouped(leaders.count)} at position ${grouped(leaders.first)}:`),
        leadersTable(leaders)
      ]);
}

function results() {
  const cards = kept(html('div', {class: 'cards'}));
  return (run, runs) => ({
           title: 'Results',
           remark: 'the latest of each analysis',
           content:
               [run.analyses.length ?
                    refill(cards, run.analyses.map((analysis) => card(analysis, run, runs))) :
                    note('The run has no analysis.')]
         });
}
