// Feeds the page from the server of a run, and goes on when that run is started again.

const POLL_MS = 1000, CHARTS_MS = 5000, CHARTS_OUT_OF_VIEW_MS = 60000;
// Each look for a run is a request, which Firefox keeps.
const LONG_GONE_MS = 600000, LONG_GONE_POLL_MS = 10000;
// Their first rows say nothing.
const UNRANKED = ['reach', 'components', 'scc', 'communities', 'subgraph', 'features'];

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

class LiveRun {
  news = null;         // the latest. Its `began` tells one process from the next
  heard = Date.now();  // when that came
  isLost = false;
  ending = null;  // aborts the request that waits for the end
  inbox = new Inbox();
  outages = new Outages();
  pulse = new Pulse();
  panels = new Panels(
      [[[outages, openSets, topicOf(VertexPanel)], topicOf(LiveAlertsPanel)], incidents, overview, results]);
  charts = new Panels(CHART_TOPICS);

  constructor() {
    document.querySelector('h1').textContent = 'Freshet';
    document.head.append(html('link', {rel: 'icon', href: 'data:,'}));
    // A browser has only a few connections for all its tabs.
    document.addEventListener('visibilitychange', () => document.hidden ? this.ending?.abort() : this.draw());
  }

  // A hidden page takes the news too, for its title, and draws nothing else.
  async watch() {
    setInterval(() => document.hidden || this.pulse.show(this), POLL_MS);
    for (;;) {
      await Promise.all([this.poll().catch(reportError), sleep(POLL_MS)]);
      if (Date.now() - this.heard > LONG_GONE_MS) await sleep(LONG_GONE_POLL_MS - POLL_MS);
    }
  }

  async poll() {
    const news = await ask('news', {began: this.news?.began ?? 0, ...this.inbox.wanted()}).catch(() => null);
    news?.status ? this.take(news) : this.isLost = true;
    if (this.isReachable && !document.hidden) {
      this.awaitEnd();
      await this.askForTimeline();
      this.leaders.poll();
    }
    this.draw();
  }

  get isReachable() {
    return Boolean(this.news) && !this.isLost && !this.news.ended;
  }

  take(news) {
    const before = this.news, isNewRun = news.began !== before?.began;
    if (!isNewRun && before.ended) return;
    for (const byLabel of [news.open, news.status.analyses]) Object.setPrototypeOf(byLabel, null);
    if (before && (isNewRun || this.isLost)) this.outages.begin(before, this.heard, this.inbox.serial);
    if (isNewRun) {
      this.ending?.abort();
      Object.assign(this, {view: new View(), timelineAt: -Infinity});
      this.leaders = new Question(() => this.askForLeaders(), () => this.draw());
    }
    const [then, now] = [before?.status, news.status], lines = ({position, ticks}) => position - ticks;
    this.rate = !isNewRun && then.state !== 'loading' && now.time > then.time ?
        (lines(now) - lines(then)) / (now.time - then.time) :
        null;
    this.inbox.take(news, isNewRun || news.ended);
    this.outages.note(news, this.inbox);
    Object.assign(this, {news: {...news, recent: null, timeline: null}, heard: Date.now(), isLost: false});
    if (news.timeline) this.takeTimeline(news.timeline);
  }

  async awaitEnd() {
    if (this.ending) return;
    this.ending = new AbortController();
    const news = await request('timeline?until=end', this.ending.signal).catch(() => null);
    this.ending = null;
    if (!news?.ended) return;
    this.take(news);
    this.draw();
  }

  // Sooner, if an analysis has come or gone, or the run is young. The results and all below them need it.
  async askForTimeline() {
    const labels = this.timeline?.analyses.map(({label}) => label).sort();
    const isCurrent = String(labels) === String(Object.keys(this.news.status.analyses).sort());
    const isInView =
        document.querySelector('[aria-label="Results"]')?.getBoundingClientRect().top < innerHeight;
    const rest = Math.min(isInView ? CHARTS_MS : CHARTS_OUT_OF_VIEW_MS, 100 * this.timeline?.end);
    if (isCurrent && performance.now() < this.timelineAt + rest) return;
    const timeline = await ask('timeline').catch(() => null);
    if (timeline?.analyses && !this.news.ended) this.takeTimeline(timeline);
  }

  takeTimeline(timeline) {
    this.timeline = charted(timeline, this.view);
    this.timelineAt = performance.now();
    this.areChartsDrawn = false;
  }

  // Only of analyses that have had a round since.
  async askForLeaders() {
    const leaders = new Map(), known = this.leaders.answer;
    for (const [label, latest] of Object.entries(this.news.status.analyses)) {
      leaders.set(label, known?.get(label));
      if (!isSet(latest.round) || latest.error || UNRANKED.includes(latest.kind) ||
          known?.get(label)?.round === latest.round)
        continue;
      const {top, round, first, rows: count} = await ask(`top/${label}`);
      if (top)
        leaders.set(
            label, {round, first, count, header: Object.keys(top[0] ?? {}), rows: top.map(Object.values)});
    }
    return leaders;
  }

  draw() {
    this.pulse.show(this);
    if (document.hidden || !this.news?.start || !this.timeline) return;
    const {news, inbox} = this;
    const analyses =
        this.timeline.analyses.filter(({label}) => label in news.status.analyses).map((analysis) => {
          const latest = news.status.analyses[analysis.label];
          return {
            ...analysis,
            latest,
            failure: latest.error,
            leaders: latest.leaders ?? this.leaders.answer?.get(analysis.label)
          };
        });
    const run = {
      ...this.timeline,
      ...news,
      name: location.host,
      analyses,
      inbox,
      alerts: inbox.alerts,
      alerts_left_out: inbox.leftOut,
      outages: this.outages,
      isReachable: this.isReachable,
      onseen: () => this.pulse.show(this)
    };
    this.panels.show([run]);
    if (!this.areChartsDrawn) this.charts.show([run]);
    this.areChartsDrawn = true;
  }
}
