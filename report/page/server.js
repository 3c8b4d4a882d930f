// Questions to the server of a run that goes on. docs/http.md has the requests.

const PATIENCE_MS = 10000, BETWEEN_SOCKETS_MS = 60000, MOST_ENDS_TRIED = 10;
// Some answers cost an analysis time, so the page spends at most this share of its own on asking for them.
// On several ranks any may take a moment, in which nothing is done.
const SHARE_FOR_ASKING = 0.02, MOMENT_MS = 60, LONGEST_REST_MS = 20000;

const targetOf = (path, parameters) => `${path}?${new URLSearchParams({...parameters, status: 200})}`;
const request = async (target, signal) => (await fetch(target, {signal, cache: 'no-store'})).json();

// engine/http/question_socket.hpp has its reason and its messages.
class QuestionSocket {
  socket = new WebSocket(new URL('.', location).href.replace(/^http/, 'ws'));
  isOpen = false;
  asked = 0;
  answered = 0;
  waiting = new Map();

  constructor() {
    Object.assign(this.socket, {
      binaryType: 'arraybuffer',
      onopen: () => this.isOpen = true,
      onclose: () => this.close(),
      onmessage: ({data}) => {
        const text = new TextDecoder().decode(data);
        ++this.answered;
        this.waiting.get(parseInt(text))?.resolve(text.slice(text.indexOf(' ')));
      }
    });
  }

  // Null if the socket closes first, or has fallen silent.
  async ask(target) {
    const id = ++this.asked, {answered} = this;
    this.socket.send(`${id} /${target}`);
    const timer = setTimeout(
        () => this.answered > answered ? this.waiting.get(id).reject(new Error('no answer')) : this.close(),
        PATIENCE_MS);
    try {
      return JSON.parse(await new Promise((resolve, reject) => this.waiting.set(id, {resolve, reject})));
    } finally {
      clearTimeout(timer);
      this.waiting.delete(id);
    }
  }

  close() {
    this.isOpen = false;
    this.socket.close();
    for (const {resolve} of this.waiting.values()) resolve(null);
  }
}

// Requests find a run, since Firefox puts off a WebSocket whose last try has failed. They also serve behind a
// proxy that passes none.
const server = {
  socket: null,
  due: 0,  // for another, after one that has never answered

  async ask(target) {
    const answer = this.socket?.isOpen && await this.socket.ask(target);
    if (answer) return answer;
    const reply = await request(target, AbortSignal.timeout(PATIENCE_MS));
    if (!this.socket?.isOpen && (this.socket?.answered > 0 || performance.now() >= this.due)) {
      this.socket?.close();
      Object.assign(this, {socket: null, due: performance.now() + BETWEEN_SOCKETS_MS});
      queueMicrotask(() => this.socket = new QuestionSocket());  // a browser may forbid it
    }
    return reply;
  }
};
const ask = (path, parameters = {}) => server.ask(targetOf(path, parameters));

// Like Promise.all of a map. The server takes only a few questions at once, and the news must not wait.
async function inTurn(items, get) {
  const answers = [];
  for (const item of items) answers.push(await get(item));
  return answers;
}

// A question that is asked again and again, one at a time.
class Question {
  answer = null;
  due = 0;

  constructor(get, onanswer) {
    Object.assign(this, {get, onanswer});
  }

  // If it fails, the last answer stands.
  async poll() {
    const began = performance.now();
    if (began < this.due) return;
    this.due = Infinity;
    const answer = await this.get().catch(() => null), now = performance.now();
    this.due = now + Math.min((now - began - MOMENT_MS) / SHARE_FOR_ASKING, LONGEST_REST_MS);
    if (!answer) return;
    this.answer = answer;
    this.onanswer();
  }
}

// A shortest path of now between a vertex and the targets or sources of a `reach`. Null if a plain search
// would not see the graph as that analysis does.
async function askForPath(name, latest) {
  const {to, ordered, ignore} = latest, ends = endsOf(latest);
  if (ordered || ignore || !ends.length || ends.length > MOST_ENDS_TRIED ||
      ends.some((end) => end.includes('/')))
    return null;
  const answers =
      await inTurn(ends, (end) => ask('reach', {from: to ? name : end, to: to ? end : name, values: true}));
  if (answers.some(({error}) => error)) return null;
  return answers.reduce((a, b) => (b.distance ?? Infinity) < (a.distance ?? Infinity) ? b : a);
}

const describePath = (answer, name, run) => answer && [
  note(`${answer.reaches ? 'A shortest path' : 'It has no path'} at position ${grouped(answer.last)}${
      answer.reaches ? ':' : '.'}`),
  answer.reaches && pathDrawing(answer, name, run)
];
