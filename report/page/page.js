// The page: a row for each topic, and a column for each run. report/digest.cpp makes the runs.

const COLOURS = ['#1f7fc4', '#e08a00', '#0a9e74', '#c565a0', '#7b61d1', '#d55e00', '#3fb0d4', '#8a9420'];
const INGEST_COLOUR = '#6b7a90';
const UNREMARKABLE =
    new Set(['event', 'analysis', 'kind', 'mode', 'round', 'first', 'last', 'final', 'start', 'seconds']);

const runs = JSON.parse(document.getElementById('runs').textContent);
const analyses = runs.flatMap((run) => run.analyses);
const labels = [...new Set(analyses.map((analysis) => analysis.label))];
for (const run of runs) {
  for (const key of ['batches', 'rate', 'lag', 'checkpoints', 'resumes']) run[key] = bucketsOf(run[key]);
  run.view = new View(run.end, run.resumes);
}
for (const analysis of analyses) {
  for (const key of ['rounds', 'seconds', 'behind', 'restarts', 'alert_latency'])
    analysis[key] = bucketsOf(analysis[key]);
  analysis.colour = COLOURS[labels.indexOf(analysis.label) % COLOURS.length];
}

const note = (text) => html('p', {class: 'note'}, text);
const heading = (title, remark) => html('h2', {}, title, html('span', {class: 'note'}, remark));
const swatch = (colour) => html('span', {class: 'swatch', style: `background: ${colour}`});

function overview(run) {
  const {start, summary} = run;
  const options = [
    start.graph && `--graph ${start.graph}`, ...start.stream.map((source) => `--stream ${source}`),
    start.directed && '--directed', start.window && `--window ${start.window}`, `--batch ${start.batch}`,
    start.rate && `--rate ${start.rate}`, start.sync && '--sync', ...start.analyze.map((a) => `-a ${a}`)
  ];
  const figures = [
    ['Changes', grouped(run.position)], ['Time', run.view.spell(run.end, 3)],
    summary?.ingest_seconds > 0 &&
        ['Changes a second', scaled((summary.changes - start.position) / summary.ingest_seconds)],
    run.lag.length && ['Most lag', duration(peak(run.lag))],
    summary && ['Vertices', grouped(summary.vertices)], summary && ['Edges', grouped(summary.edges)],
    summary && ['Memory', bytes(summary.peak_bytes)],
    summary?.bad_lines > 0 && ['Bad lines', grouped(summary.bad_lines)]
  ];
  const alarms = [
    !summary && 'This run has no summary: it failed, was killed, or is still going.',
    summary?.stopped && 'This run was stopped before its stream ended.',
    ...run.analyses.map(({label, failure}) => failure && `${label} failed: ${failure}`)
  ];
  return [
    heading(run.name, `${counted(start.ranks, 'rank')} × ${counted(start.threads, 'thread')}`),
    note(options.filter(Boolean).join(' ')),
    html(
        'dl', {},
        figures.filter(Boolean).map(
            ([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value)))),
    ...alarms.filter(Boolean).map((text) => html('p', {class: 'alarm'}, text)),
    run.resumes.length &&
        note(
            `A dashed line marks a resume. The last was from position ${grouped(start.position)}, ` +
            'and the options, rate and memory here are that part\'s.'),
    ...run.notices.map(note)
  ];
}

function timeline(run) {
  const marks = (times, symbol) => times.map((time) => ({time, symbol}));
  const ingest = {
    name: run.start.trace ? 'batches' : 'ingest',
    note: `up to ${scaled(peak(run.batches))}`,
    buckets: run.batches,
    colour: INGEST_COLOUR,
    top: peak(runs.flatMap((each) => each.batches)),
    format: (value) => `${scaled(value)} changes`,
    marks: marks(run.checkpoints.map((b) => b.from), '◆')
  };
  const lanes = run.analyses.map(
      ({label, rounds, colour, iterates, jumps, restarts}) => ({
        name: label,
        note: iterates ? `up to ${grouped(peak(rounds))}` : '',
        buckets: rounds,
        colour,
        top: iterates ? peak(analyses.filter((each) => each.label === label).flatMap((each) => each.rounds)) :
                        2,
        format: (value) => iterates ? `${digits(value)} iterations` : 'no iterations',
        marks: [...marks(jumps.map((jump) => jump.time), '▼'), ...marks(restarts.map((b) => b.from), '✕')]
      }));
  const key = [
    lanes.some((lane) => lane.marks.some((mark) => mark.symbol === '▼')) && '▼ iterations jump',
    run.analyses.some((each) => each.restarts.length) && '✕ tracker restarts',
    run.checkpoints.length && '◆ checkpoint'
  ];
  return [
    heading(
        'Timeline',
        `${run.start.trace ? 'changes in each batch' : 'changes between reports'}, ` +
            'and each round with its iterations as height'),
    html('p', {class: 'legend alarm'}, key.filter(Boolean).map((text) => html('span', {}, text))),
    laneChart(run.view, [ingest, ...lanes])
  ];
}

// A row of line charts, on one scale so that runs can be compared.
function lineRow(title, remark, linesOf, scaleOf) {
  const drawn = (run) => linesOf(run).filter((line) => line.buckets.length);
  const scale = scaleOf(runs.flatMap(drawn).flatMap((line) => line.buckets));
  return (run) => {
    const lines = drawn(run), named = lines.filter((line) => line.colour !== INGEST_COLOUR);
    return [
      heading(title, remark),
      html('p', {class: 'legend'}, named.map((line) => html('span', {}, swatch(line.colour), line.name))),
      lines.length ? lineChart(run.view, lines, scale) : note('Nothing to show.')
    ];
  };
}
const ingestLine = (key, format) => (run) => [{name: key, buckets: run[key], colour: INGEST_COLOUR, format}];
const freshnessLines = (run) =>
    run.analyses.map(({label, behind, colour}) => ({name: label, buckets: behind, colour, format: scaled}));
const latencyLines = (run) => run.analyses.flatMap(
    ({label, seconds, alert_latency, colour}) => [{name: label, buckets: seconds, colour, format: duration}, {
      name: `${label}, alerts (dotted)`,
      buckets: alert_latency,
      colour,
      format: duration,
      dashed: true
    }]);

function card(analysis) {
  const {label, colour, latest, seconds, leaders, alerts} = analysis;
  const short = (value) => typeof value === 'number' && !Number.isInteger(value) ? digits(value, 4) : value;
  const facts =
      Object.entries(latest).filter(([key]) => !UNREMARKABLE.has(key)).map(([
                                                                             key, value
                                                                           ]) => `${key} ${short(value)}`);
  const isFraction = (column) => ['score', 'clustering'].includes(leaders.header[column]);
  return html(
      'div', {}, html('h3', {}, swatch(colour), label, latest.mode && ` (${latest.mode})`),
      seconds.length &&
          note(
              `${counted(total(seconds), 'round')}: ${duration(average(seconds))} on average, ` +
              `${duration(peak(seconds))} at most.`),
      facts.length && note(`At position ${grouped(latest.first)}: ${facts.join(', ')}.`),
      !latest.final && note('No final result.'),
      leaders &&
          table(
              leaders.header,
              leaders.rows.map((row) => row.map((cell, i) => isFraction(i) ? digits(cell, 6) : cell))),
      alerts.length && note(`${counted(analysis.alert_count, 'alert')} after round 0. The latest:`),
      alerts.length &&
          table(
              ['vertex', 'what', 'position'],
              alerts.map(
                  (alert) =>
                      [alert.vertex, whatHappened(alert), grouped(alert.position)])));
}

function whatHappened(alert) {
  if ('above' in alert) return `${alert.above ? 'above' : 'no longer above'}, at ${alert.degree}`;
  if (!('reaches' in alert)) return 'closes a cycle';
  return alert.reaches ? `by ${alert.via}` : 'lost';
}

function results(run) {
  return [
    heading('Results', 'the top vertices of each final result'),
    run.analyses.length ? html('div', {class: 'cards'}, run.analyses.map(card)) :
                          note('The run had no analysis.')
  ];
}

function jumps(run) {
  const rows = run.analyses.flatMap(({label, jumps}) => jumps.map((jump) => ({label, ...jump})))
                   .sort((a, b) => a.time - b.time);
  const count = run.analyses.reduce((sum, analysis) => sum + analysis.jump_count, 0);
  return [
    heading('Jumps in iterations', 'a hint that the graph\'s structure changed'),
    count === 0 && note('None.'),
    count > rows.length && note(`The steepest ${rows.length} of ${grouped(count)}.`),
    count > 0 &&
        table(
            ['analysis', 'time', 'round', 'position', 'changes', 'iterations', 'usual'],
            rows.map(
                (jump) =>
                    [jump.label, run.view.spell(jump.time, 4),
                     ...[jump.round, jump.position, jump.changes, jump.iterations, jump.usual].map(grouped)]))
  ];
}

const topics = [
  ['wide', overview], ['wide', timeline],
  ['', lineRow('Ingest rate', 'changes a second', ingestLine('rate', scaled), linearScale)],
  [
    '',
    lineRow('Ingest lag', 'from due to applied', ingestLine('lag', duration), (all) => logScale(all, 1e-6))
  ],
  ['', lineRow('Freshness', 'changes behind as a round begins', freshnessLines, (all) => logScale(all, 1))],
  ['', lineRow('Latency', 'the time of a round', latencyLines, (all) => logScale(all, 1e-6))],
  ['wide', results], ...analyses.some((analysis) => analysis.iterates) ? [['wide', jumps]] : []
];
document.title = printable(`Freshet: ${runs.map((run) => run.name).join(', ')}`);
fill(
    document.querySelector('main'),
    {class: runs.length === 1 ? 'single' : '', style: `--runs: ${runs.length}`},
    topics.flatMap(([kind, topic]) => runs.map((run) => html('section', {class: kind}, topic(run)))));
