// Questions to the server of a run that goes on. docs/http.md has the requests.

const PATIENCE_MS = 10000, MOST_ENDS_TRIED = 10;
// Some answers cost an analysis time, so the page spends at most this share of its own on asking for them.
// On several ranks any may take a moment, in which nothing is done.
const SHARE_FOR_ASKING = 0.02, MOMENT_MS = 60, LONGEST_REST_MS = 20000;

async function ask(path, parameters = {}, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const response = await fetch(
      `${path}?${new URLSearchParams({...parameters, status: 200})}`, {signal, cache: 'no-store'});
  return response.json();
}

// Like Promise.all of a map. A browser has few connections, and the news must not wait for one.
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
