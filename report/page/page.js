// The page: a row for each topic, with a panel for each run. report/digest.cpp makes the runs, or live.js.
//
// A topic makes a function for one run's panel. Given that run and all runs, it gives {title, remark,
// content}, or null if there is nothing to show. A live page calls it again and again, so it keeps what a
// reader has set.

const CHART_TOPICS = [timeline, LINE_PANELS, jumps];

class Panels {
  all = [];

  // For a single run, a list of topics shares a row, and a list within that a column.
  constructor(topics, count = 1) {
    const panel = (topic, index = 0) =>
        this.all[this.all.push({section: html('section', {hidden: ''}), update: topic(), index}) - 1].section;
    const column = (topic) => Array.isArray(topic) ?
        html('div', {class: 'column'}, topic.map((each) => panel(each))) :
        panel(topic);
    const rows = count === 1 ?
        topics.map((topic) => [topic].flat().map(column)) :
        topics.flat(2).map((topic) => Array.from({length: count}, (_, index) => panel(topic, index)));
    document.querySelector('main').append(...rows.map((panels) => html('div', {class: 'row'}, panels)));
  }

  show(runs) {
    for (const {section, update, index} of this.all) {
      const panel = update(runs[index], runs), {name} = runs[index];
      section.hidden = !panel;
      if (!panel) continue;
      const {title, remark, content} = panel;
      section.setAttribute('aria-label', printable(title));
      const whose = runs.length > 1 && title !== name && [html('span', {class: 'run'}, name), ' '];
      refill(section, html('h2', {}, title, ' ', whose, html('span', {class: 'note'}, remark)), content);
    }
  }
}

const namesakes = (runs, label) => runs.flatMap((run) => run.analyses).filter((each) => each.label === label);

// Turns a digest's series into buckets, for a view of the run's seconds up to `end`.
function charted(digest, view, end = digest.end) {
  const withBuckets = (object, keys) =>
      ({...object, ...Object.fromEntries(keys.map((key) => [key, bucketsOf(object[key])]))});
  const run = withBuckets(digest, ['batches', 'rate', 'lag', 'memory', 'checkpoints', 'resumes']);
  run.view = view.set(runAxis(end, run.clock, run.end), 0, end, run.resumes);
  run.analyses = run.analyses.map(
      (analysis) => ({
        ...withBuckets(analysis, ['rounds', 'seconds', 'behind', 'restarts', 'alert_latency']),
        colour: colourOf(analysis.label)
      }));
  return run;
}

function showReport(digests) {
  const runs = digests.map((digest) => charted(digest, new View(), highest(digests, ({end}) => end)));
  for (const run of runs) {
    for (const {label, alerts} of run.analyses)
      for (const alert of alerts) alert.analysis = label;
    run.alerts = [].concat(...run.analyses.map(({alerts}) => alerts)).sort((a, b) => a.position - b.position);
    run.alerts_left_out = sum(run.analyses, (analysis) => analysis.alerts_left_out);
  }
  document.title = printable(`Freshet: ${runs.map((run) => run.name).join(', ')}`);
  new Panels([overview, incidents, topicOf(AlertsPanel), results, histories, ...CHART_TOPICS], runs.length)
      .show(runs);
}
