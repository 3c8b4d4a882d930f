// The page: a row for each topic, with a panel for each run. report/digest.cpp makes the runs, or live.js.
//
// A topic makes a function for one run's panel. Given that run and all runs, it gives {title, remark,
// content}, or null if there is nothing to show. A live page calls it again and again, so it keeps what a
// reader has set.

class Page {
  topics = [overview, incidents, alerts, results, histories, timeline, LINE_PANELS, jumps];
  colours = new Map();
  views = [];
  panels = null;

  show(digests) {
    this.panels ??= this.layOut(digests.length);
    const runs = digests.map((digest, i) => this.prepare(digest, this.views[i] ??= new View()));
    document.title = printable(`Freshet: ${runs.map((run) => run.name).join(', ')}`);
    for (const {section, update, index} of this.panels) {
      const panel = update(runs[index], runs), {name} = runs[index];
      section.hidden = !panel;
      if (!panel) continue;
      const {title, remark, content} = panel;
      section.setAttribute('aria-label', printable(title));
      const whose = runs.length > 1 && title !== name && [html('span', {class: 'run'}, name), ' '];
      refill(section, html('h2', {}, title, ' ', whose, html('span', {class: 'note'}, remark)), content);
    }
  }

  // A single run has its small charts side by side.
  layOut(count) {
    const rows =
        count === 1 ? this.topics.map((topic) => [topic].flat()) : this.topics.flat().map((topic) => [topic]);
    return rows.flatMap((topics) => {
      const panels = topics.flatMap(
          (topic) => Array.from(
              {length: count}, (_, index) => ({section: html('section', {}), update: topic(), index})));
      document.querySelector('main').append(html('div', {class: 'row'}, panels.map(({section}) => section)));
      return panels;
    });
  }

  prepare(digest, view) {
    const withBuckets = (object, keys) =>
        ({...object, ...Object.fromEntries(keys.map((key) => [key, bucketsOf(object[key])]))});
    const run = withBuckets(digest, ['batches', 'rate', 'lag', 'memory', 'checkpoints', 'resumes']);
    run.view = view.set(runAxis(run.end, run.clock), 0, run.end, run.resumes);
    run.analyses = run.analyses.map(
        (analysis) => ({
          ...withBuckets(analysis, ['rounds', 'seconds', 'behind', 'restarts', 'alert_latency']),
          colour: this.colourOf(analysis.label)
        }));
    if (run.alerts) return run;
    for (const {label, alerts} of run.analyses)
      for (const alert of alerts) alert.analysis = label;
    run.alerts = [].concat(...run.analyses.map(({alerts}) => alerts)).sort((a, b) => a.position - b.position);
    run.alerts_left_out = run.analyses.reduce((sum, analysis) => sum + analysis.alerts_left_out, 0);
    return run;
  }

  colourOf(label) {
    if (!this.colours.has(label)) this.colours.set(label, COLOURS[this.colours.size % COLOURS.length]);
    return this.colours.get(label);
  }
}
