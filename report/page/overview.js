// The first panel: what was run, its chief figures, and what went wrong.

const quoted = (word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`;

// As typed. A program that uses the library types none, and its options are spelt from the event's fields.
function optionsOf(start) {
  if (start.arguments?.length) return start.arguments.map(quoted).join(' ');
  const given = (fields, spell) => fields.flatMap(
      (field) => [start[field] || []].flat().map(
          (value) => `--${field.replaceAll('_', '-')}${value === true ? '' : ` ${quoted(spell(value))}`}`));
  return [
    ...given(
        [
          'graph', 'stream', 'directed', 'format', 'graph_format', 'columns', 'graph_columns', 'comments',
          'time_unit', 'time_format', 'time_zone', 'where'
        ],
        String),
    ...given(['window', 'step', 'tick', 'max_time_jump', 'max_time'], lengthOfTime),
    ...given(
        ['drop_isolated', 'batch', 'rate', 'limit', 'sync', 'checkpoint', 'journal', 'resume', 'analyze'],
        String),
    ...start.repeat === 'last' ? [] : given(['repeat'], String)
  ].join(' ');
}

// Each is a title, a value, and what it covers.
function figuresOf(run) {
  const {start, summary, status} = run, graph = summary ?? status,
                         clock = graph?.clock ?? run.clock.at(-1)?.[1];
  const isResumed = start.position > 0 || run.resumes.length > 0, changes = summary?.changes - start.position;
  const mostLag = Math.max(peak(run.lag), summary?.longest_lag ?? 0, summary?.longest_batch_seconds ?? 0);
  const isLive = status && !summary;
  return [
    [
      'Changes', grouped(Math.max(run.position, status?.position ?? 0)),
      isResumed && `${grouped(start.position)} before the last resume`
    ],
    isSet(clock) && ['Data\'s time', date(clock), isDate(clock) && 'UTC'],
    [
      'Run time', run.view.axis.spell(run.end, 3),
      `${isLive ? 'so far' : 'to the last result'}${
          run.resumes.length > 1 || run.resumes[0]?.from > 0 ? ', over all parts' : ''}`
    ],
    summary?.ingest_seconds > 0 &&
        [
          'Changes a second', scaled(changes / summary.ingest_seconds),
          `${grouped(changes)} in ${duration(summary.ingest_seconds)} of ingest`
        ],
    isLive && isSet(run.rate_now) && ['Changes a second', scaled(run.rate_now), 'now'],
    isLive && ['Lag', duration(status.lag), 'of the last batch'],
    run.lag.length &&
        [
          'Most lag', duration(mostLag),
          'longest_lag' in (summary ?? {}) || start.arguments ? 'of any batch' : 'of those reported'
        ],
    graph && ['Vertices', grouped(graph.vertices)], graph && ['Edges', grouped(graph.edges)],
    graph && ['Memory', bytes(summary?.peak_bytes ?? status.bytes), summary ? 'at its peak' : 'now'],
    graph?.bad_lines > 0 && ['Bad lines', grouped(graph.bad_lines)],
    graph?.late > 0 && ['Late lines', grouped(graph.late), 'too old for the window']
  ].filter(Boolean);
}

function describeSource({source, format, directed, columns}) {
  const roles = Object.entries({src: null, dst: null, ...columns})
                    .filter(([, column]) => column)
                    .map((pair) => pair.join('='));
  return note(
      `${source} was read as ${[format, directed ? 'directed' : 'undirected', ...roles].join(', ')}.`);
}

const overview = () => (run) => {
  const {start, summary} = run;
  const figure = ([title, value, cover]) => html(
      'div', {}, html('dt', {}, title), html('dd', {}, value), cover && html('dd', {class: 'note'}, cover));
  return {
    title: run.name,
    remark: `${counted(start.ranks, 'rank')} × ${counted(start.threads, 'thread')}`,
    content: [
      html('p', {class: 'note'}, html('code', {}, optionsOf(start))),
      html('dl', {class: 'figures'}, figuresOf(run).map(figure)),
      !summary && !run.status && alarm('This run has no summary: it failed, was killed, or is still going.'),
      summary?.stopped && alarm('This run was stopped before its stream ended.'),
      run.analyses.map(({label, failure}) => failure && alarm(`${label} failed: ${failure}`)),
      run.resumes.length &&
          note(
              `A dashed line marks a resume. The last was from position ${grouped(start.position)}, ` +
              'and the options, rate and memory here are that part\'s.'),
      (start.sources ?? []).map(describeSource),
      run.notice_count > run.notices.length &&
          note(`The last ${run.notices.length} of ${counted(run.notice_count, 'notice')}:`),
      run.notices.map((notice) => note(notice))
    ]
  };
};
