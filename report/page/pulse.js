// Is it alive? The bar that stays at the top of a live page.

const LONG_SILENCE = 60, LONG_LAG = 5, LATE_ANSWER = 4;  // seconds
const MOST_IN_TITLE = 99;

const wallTime = (ms) => new Date(ms).toISOString().slice(11, 19) + ' UTC';

// A text, and whether it is good, in doubt or bad.
function stateOf({news, heard, isLost}) {
  if (news?.ended) {
    const {summary, failure} = news;
    if (failure || !summary)
      return [`The run has failed: ${clipped(failure ?? 'its standard error says why', 200)}`, 'bad'];
    return [
      summary.stopped ? 'The run has ended: it was stopped.' : 'The run has ended.',
      summary.stopped ? 'bad' : 'doubt'
    ];
  }
  if (isLost) return ['The run cannot be reached. The page keeps trying.', 'bad'];
  if (!news) return ['Asking the run.', 'doubt'];
  if (Date.now() - heard > 1000 * LATE_ANSWER) return ['The run does not answer.', 'bad'];
  const {state, waits, silence, destinations, analyses} = news.status;
  if (state === 'loading') return ['Live: loading the graph.', 'doubt'];
  if (state === 'ended')
    return ['Live: the stream has ended, and the final results are being computed.', 'doubt'];
  if (waits) return ['Live, but ingest waits for an analysis or a destination.', 'doubt'];
  if (destinations.some(({state}) => state !== 'ok'))
    return ['Live, but a destination of alerts is slow or down.', 'doubt'];
  if (Object.values(analyses).some(({error}) => error)) return ['Live, but an analysis has failed.', 'doubt'];
  return silence > LONG_SILENCE ? ['Live, but the feed is silent.', 'doubt'] : ['Live.', 'good'];
}

class Pulse {
  state = kept(html('p', {id: 'state', role: 'status'}));
  facts = kept(html('ul', {}));
  unseen = button('', () => document.querySelector('.actions button:last-child').focus());
  node = html(
      'div', {id: 'pulse', role: 'region', 'aria-label': 'Is it alive?', tabindex: 0}, this.state, this.facts,
      this.unseen);

  constructor() {
    document.querySelector('main').before(this.node);
    // So that nothing is scrolled to behind it.
    new ResizeObserver(
        () => document.documentElement.style.scrollPaddingTop = `${this.node.offsetHeight + 8}px`)
        .observe(this.node);
  }

  show(live) {
    const [text, health] = stateOf(live), unseen = live.inbox.unseen;
    refill(this.state, text);
    this.node.className = health;
    refill(
        this.facts,
        live.news &&
            this.factsOf(live).filter(Boolean).map(
                ([fact, isBad]) => html('li', {class: isBad ? 'alarm' : ''}, fact)));
    refill(this.unseen, `${scaled(unseen)} unseen`).style.visibility = unseen ? '' : 'hidden';
    // Firefox keeps something of each title, so it must not change every second.
    const count = unseen > MOST_IN_TITLE ? `${MOST_IN_TITLE}+` : unseen;
    const title =
        `${unseen ? `(${count}) ` : ''}${health === 'bad' ? 'DOWN: ' : ''}Freshet: ${location.host}`;
    if (title !== document.title) document.title = title;
  }

  // Each is a text, and whether it is bad news.
  factsOf({news: {status, ended}, heard, isLost, rate}) {
    const away = (Date.now() - heard) / 1000, isStale = ended || isLost || away > LATE_ANSWER;
    const line = status.silence >= status.time ? `No line yet, in ${span(status.silence)}` :
        status.silence < 2 ? 'Last line just now' :
                             `No line for ${span(status.silence)}`;
    const destination = ({destination, state, waiting, error}) =>
        [`${clipped(destination === '-' ? 'standard output' : destination, 40)}: ${state}${
             waiting ? `, ${grouped(waiting)} waiting` : ''}${error ? ` (${clipped(error, 80)})` : ''}`,
         state !== 'ok'];
    return [
      isStale && [`As at ${wallTime(heard)}, ${span(away)} ago`, !ended],
      !isStale && status.state === 'streaming' && [line, status.silence > LONG_SILENCE],
      !isStale && isSet(rate) && [`${scaled(rate)} changes/s`],
      [`Lag ${duration(status.lag)}`, status.lag > LONG_LAG],
      [counted(status.bad_lines, 'bad line'), status.bad_lines > 0],
      [`${grouped(status.late)} late`, status.late > 0],
      ...status.destinations.length ? status.destinations.map(destination) : [['No destination of alerts']],
      ...Object.entries(status.analyses)
          .map(([label, {error}]) => error && [`${clipped(label, 40)} has failed`, true])
    ];
  }
}
