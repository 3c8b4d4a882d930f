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
  if (run.status?.state === 'loading') return [];
  const {start, summary, status} = run, graph = summary ?? status,
                         clock = graph?.clock ?? run.clock.at(-1)?.[1];
  const isResumed = start.position > 0 || run.resumes.length > 0, changes = summary?.changes - start.position;
  const mostLag = Math.max(peak(run.lag), summary?.longest_lag ?? 0, summary?.longest_batch_seconds ?? 0);
  const isLive = status && !summary;
  return [
    [
      'Changes', grouped(Math.max(run.position, status?.position ?? 0)),
      [
        graph?.ticks > 0 && `with ${counted(graph.ticks, 'tick')} of the clock`,
        isResumed && `${grouped(start.position)} before the last resume`
      ].filter(Boolean)
          .join('; ')
    ],
    isSet(clock) && ['Data\'s time', date(clock), isDate(clock) && 'UTC'],
    [
      'Run time', run.view.axis.spell(Math.max(run.end, status?.time ?? 0), 3),
      `${isLive ? 'so far' : 'to the last result'}${
          run.resumes.length > 1 || run.resumes[0]?.from > 0 ? ', over all parts' : ''}`
    ],
    summary?.ingest_seconds > 0 &&
        [
          'Changes a second', scaled(changes / summary.ingest_seconds),
          `${grouped(changes)} in ${duration(summary.ingest_seconds)} of ingest`
        ],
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

function whyUnfinished({summary, failure, status, is_going: isGoing}) {
  if (failure) return `This run failed: ${failure}`;
  if (summary)
    return summary.stopped && 'This run was stopped before its stream ended, by a signal or --max-time.';
  if (status) return null;
  return isGoing ?
      'This run was still going when the report was made.' :
      'This run has no summary, and recorded no failure: it was killed, or its machine went down.';
}

function whyEmpty(start, summary) {
  if (summary.edges > 0) return null;
  const fates =
      [
        ['bad_lines', 'bad line'], ['late', 'line', ' too old for the window'],
        ['expired', 'edge', ' expired'], ['deleted', 'edge', ' deleted'],
        ['absent', 'deletion', ' of an absent edge'], ['loops', 'loop']
      ].filter(([key]) => summary[key] > 0)
          .map(([key, noun, rest = '']) => counted(summary[key], noun) + rest);
  const otherwise = start.limit === 0 ? '--limit is 0' :
      summary.stopped                 ? 'it was stopped before an edge came' :
      start.where?.length             ? 'no line with an edge passed --where' :
                                        'its input had none';
  return `This run ended without edges: ${fates.join(', ') || otherwise}.`;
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
      [whyUnfinished(run), summary && whyEmpty(start, summary)].filter(Boolean).map(alarm),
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
