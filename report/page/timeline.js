// The panels that go by the run's seconds. Runs that stand side by side have the same scales.

function lanesOf(run, runs) {
  const marks = (buckets, symbol) => buckets.map(({from}) => ({time: from, symbol}));
  return [
    {
      name: run.start.trace ? 'Batches' : 'Ingest',
      remark: `up to ${scaled(peak(run.batches))} changes ${run.start.trace ? 'in one' : 'between reports'}`,
      buckets: run.batches,
      colour: INGEST_COLOUR,
      top: peak(runs.flatMap((each) => each.batches)),
      format: (value) => `${scaled(value)} changes`,
      marks: marks(run.checkpoints, '◆')
    },
    ...run.analyses.map(({label, rounds, colour, iterates, jumps, restarts, failure}) => ({
                          name: label,
                          remark: failure ? 'failed' :
                              iterates    ? `up to ${counted(peak(rounds), 'iteration')}` :
                                            '',
                          buckets: rounds,
                          colour,
                          top: iterates ? peak(namesakes(runs, label).flatMap((each) => each.rounds)) : 2,
                          format: (value) => iterates ? `${digits(value)} iterations` : 'a round',
                          marks: [...jumps.map(({time}) => ({time, symbol: '▼'})), ...marks(restarts, '✕')]
                        }))
  ];
}

function timeline() {
  const MARKS = ['▼ iterations jump', '✕ tracker restarts', '◆ checkpoint'];
  const charts = new Pool((key) => new Chart(`Timeline of ${key.trim()}`));
  return (run, runs) => {
    const lanes = lanesOf(run, runs),
          symbols = new Set(lanes.flatMap((lane) => lane.marks.map((mark) => mark.symbol)));
    const draw = (chart, i) =>
        [html('p', {class: 'lane'}, lanes[i].name, ' ', html('span', {class: 'note'}, lanes[i].remark)),
         chart.set(run.view, laneDrawing(lanes[i], i === lanes.length - 1))];
    return {
      title: 'Timeline', remark: 'each round, with its iterations as height', content: [
        html(
            'p', {class: 'legend alarm'},
            MARKS.filter((text) => symbols.has(text[0])).map((text) => html('span', {}, text))),
        charts.for(lanes.map(({name}, i) => i ? name : ` ${name}`)).flatMap(draw)
      ]
    };
  };
}

const linePanel = (title, remark, linesOf, scaleOf) => () => {
  const chart = new Chart(title), drawn = (run) => linesOf(run).filter((line) => line.buckets.length);
  return (run, runs) => {
    const lines = drawn(run), scale = scaleOf(runs.flatMap(drawn).flatMap((line) => line.buckets));
    const content = !lines.length ? [note('Nothing to show.')] : [
      legend(lines.filter((line) => line.colour !== INGEST_COLOUR)),
      chart.set(run.view, lineDrawing(lines, scale))
    ];
    return {title, remark, content};
  };
};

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
const microseconds = (buckets) => logScale(buckets, 1e-6);

const LINE_PANELS = [
  linePanel('Ingest rate', 'changes a second', ingestLine('rate', scaled), linearScale),
  linePanel('Ingest lag', 'from due to applied, at most', ingestLine('lag', duration), microseconds),
  linePanel('Memory', 'resident, over all ranks', ingestLine('memory', bytes), linearScale),
  linePanel('Freshness', 'changes behind as a round begins', freshnessLines, (all) => logScale(all, 1)),
  linePanel('Latency', 'the time of a round', latencyLines, microseconds)
];

const jumps = () => (run) => {
  if (!run.analyses.some((analysis) => analysis.iterates)) return null;
  const rows = run.analyses.flatMap(({label, jumps}) => jumps.map((jump) => ({label, ...jump})))
                   .sort((a, b) => a.time - b.time);
  const count = sum(run.analyses, (analysis) => analysis.jump_count);
  const cells = (jump) =>
      [jump.label, run.view.axis.describe(jump.time),
       ...[jump.round, jump.position, jump.changes, jump.iterations, jump.usual].map(grouped)];
  return {
    title: 'Jumps in iterations',
    remark: 'a hint that the graph\'s structure changed',
    content: [
      count === 0 && note('None.'),
      count > rows.length && note(`The steepest ${rows.length} of ${grouped(count)}.`),
      count > 0 &&
          html(
              'div', {class: 'scroll', tabindex: 0},
              table(
                  ['analysis', 'time', 'round', 'position', 'changes', 'iterations', 'usual'],
                  rows.map(cells), 'stacked'))
    ]
  };
};
