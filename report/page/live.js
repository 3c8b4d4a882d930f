// Feeds the page from the server of a run that goes on. docs/http.md has the requests.

const POLL_MS = 1000, PATIENCE_MS = 10000, ALERTS_ASKED = 2000, MOST_LIVE_ALERTS = 100000;
// Listing an analysis's rows takes its time, so the page spends at most this share of its own on asking for
// them.
const SHARE_FOR_LEADERS = 0.02;

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

async function ask(path, parameters = {}, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const response = await fetch(
      `${path}?${new URLSearchParams({...parameters, status: 200})}`, {signal, cache: 'no-store'});
  return response.json();
}

// An answer's fields that are not about its round.
const rowIn = (answer) =>
    Object.entries(answer).filter(([key]) => !['analysis', 'round', 'first', 'last'].includes(key));

function lookUp() {
  const box = searchBox('Look up a vertex'), answers = kept(html('div', {role: 'status'}));
  const form = kept(html('form', {class: 'controls'}, box, html('button', {}, 'Look up')));
  let labels = [], asked = 0;
  const describe = (label, answer) =>
      html('p', {}, html('b', {}, label), ' ', answer.error ? html('span', {class: 'note'}, answer.error) : [
        rowIn(answer)
                .filter(([key]) => key !== 'vertex')
                .map(
                    ([key, value]) => `${key} ${
                        Number.isFinite(value) ? digits(value, Number.isInteger(value) ? 16 : 6) : value}`)
                .join(', ') ||
            'is in it',
        ' ', html('span', {class: 'note'}, `at position ${grouped(answer.first)}`)
      ]);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const name = box.value.trim(), turn = ++asked;
    if (!name) return refill(answers);
    const row = (label) => ask(`vertex/${label}`, {name}).then((answer) => describe(label, answer));
    const rows = await Promise.all(labels.map(row)).catch(() => [alarm('The run does not answer.')]);
    if (turn === asked) refill(answers, html('h3', {}, vertex(name)), rows);
  };
  return (run) => {
    labels = run.analyses.map(({label}) => label);
    return labels.length ? {title: 'A vertex', remark: 'its row in each analysis', content: [form, answers]} :
                           null;
  };
}

class LiveRun {
  identity = null;  // of the run that answers, which a resume changes
  ending = null;    // aborts the request that waits for the end
  heard = null;     // when it last answered

  constructor(page) {
    this.page = page;
    page.topics.splice(1, 0, lookUp);
    document.querySelector('h1').textContent = 'Freshet';
    document.head.append(html('link', {rel: 'icon', href: 'data:,'}));
    // A browser has only a few connections for all its tabs.
    document.addEventListener('visibilitychange', () => document.hidden && this.ending?.abort());
  }

  async watch() {
    for (; !this.digest?.ended; await sleep(POLL_MS)) {
      if (document.hidden) continue;
      const digest = await this.askForAlerts().then(() => ask('timeline')).catch(() => null);
      if (this.digest?.ended) return;
      if (digest) {
        this.awaitEnd();
        if (digest.start) this.show(digest);
      } else {
        const since = this.heard ? ` This is how it stood at ${this.heard.toLocaleTimeString()}.` : '';
        this.say(
            `The run cannot be reached. It may have ended or been killed, and the page keeps trying.${since}`,
            true);
      }
    }
  }

  say(text, isAlarm = false) {
    refill(document.getElementById('state'), text).className = isAlarm ? 'alarm' : '';
  }

  async awaitEnd() {
    if (this.ending) return;
    this.ending = new AbortController();
    const digest = await ask('timeline', {until: 'end'}, this.ending.signal).catch(() => null);
    this.ending = null;
    if (!digest?.ended) return;
    this.takeAlerts(digest.last_alerts);
    this.show(digest);
  }

  async askForAlerts() {
    const first = this.identity === null;
    const answer = await ask('alerts', first ? {k: 10000} : {after: this.lastAlert, k: ALERTS_ASKED});
    if (first || answer.run === this.identity) return this.takeAlerts(answer);
    this.identity = null;
    return this.askForAlerts();
  }

  takeAlerts({run, alerts}) {
    if (run !== this.identity)
      Object.assign(
          this, {identity: run, alerts: [], lastAlert: 0, digest: null, leaders: new Map(), leadersDue: 0});
    const fresh = alerts.filter(({number}) => number > this.lastAlert);
    this.lastAlert = fresh.at(-1)?.number ?? this.lastAlert;
    this.alerts = this.alerts.concat(fresh).slice(-MOST_LIVE_ALERTS);
  }

  // Only of analyses that have had a round since.
  async askForLeaders() {
    if (performance.now() < this.leadersDue || this.digest.ended) return;
    this.leadersDue = Infinity;
    const began = performance.now(), leaders = new Map();
    for (const [label, latest] of Object.entries(this.digest.status.analyses)) {
      leaders.set(label, this.leaders.get(label));
      if (!isSet(latest.round) || latest.error || leaders.get(label)?.round === latest.round) continue;
      if (['components', 'communities', 'subgraph', 'features'].includes(latest.kind)) continue;
      const {top, round, first} = await ask(`top/${label}`).catch(() => ({}));
      if (top)
        leaders.set(label, {round, first, header: Object.keys(top[0] ?? {}), rows: top.map(Object.values)});
    }
    this.leaders = leaders;
    this.leadersDue = performance.now() + (performance.now() - began) / SHARE_FOR_LEADERS;
    this.draw();
  }

  show(digest) {
    const {status, summary, ended} = digest, before = this.digest?.status;
    if (before && status.time > before.time && before.state !== 'loading')
      digest.rate_now = (status.position - before.position) / (status.time - before.time);
    Object.assign(this, {digest, heard: new Date()});
    const going = {
      loading: 'Live: loading the graph.',
      streaming: 'Live.',
      ended: 'Live: the stream has ended, and the final results are being computed.'
    };
    const over = !summary ? 'The run has ended with a failure; its standard error says why.' :
        summary.stopped   ? 'The run has ended: it was stopped.' :
                            'The run has ended.';
    this.say(ended ? over : going[status.state], ended && !summary);
    this.draw();
    this.askForLeaders();
  }

  draw() {
    if (!this.digest) return;
    const analyses = this.digest.analyses.map((analysis) => {
      const latest = this.digest.status.analyses[analysis.label] ?? {};
      return {
        ...analysis,
        latest,
        failure: latest.error,
        leaders: latest.leaders ?? this.leaders.get(analysis.label)
      };
    });
    const alerts = this.alerts.slice().sort((a, b) => a.position - b.position);
    this.page.show([
      {...this.digest, name: location.host, analyses, alerts, alerts_left_out: this.lastAlert - alerts.length}
    ]);
  }
}
