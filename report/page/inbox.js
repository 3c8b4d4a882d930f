// The alerts of a live page: those that it has got, from this run and any before it, and a list of them that
// holds still while it is read.

const MOST_LIVE_ALERTS = 50000, MOST_LIVE_HOPS = 1000000;
// A page takes this many a second, and saves up for as many as the server keeps.
const ALERTS_A_SECOND = 1000, MOST_ALERTS_ASKED = 10000;
const STILL_MS = 4500;  // that a page full of new alerts stays

// Each alert gets the field `kept`: its run, its `serial` on this page, and whether it `isUnseen`.
class Inbox {
  byId = new Map();
  alerts = [];  // the same, in the order in which they came. It is replaced, and never changed
  run = null;
  newest = 0;  // the server's number
  serial = 0;
  hops = 0;
  unseen = 0;
  leftOut = 0;
  allowance = MOST_ALERTS_ASKED;
  askedAt = 0;

  // The parameters that ask for more.
  wanted() {
    const now = performance.now();
    this.allowance = Math.min(
        MOST_ALERTS_ASKED, Math.max(0, this.allowance) + ALERTS_A_SECOND * (now - this.askedAt) / 1000);
    this.askedAt = now;
    return {after: this.newest, k: Math.floor(this.allowance)};
  }

  // Without the data's time, an alert has that at which the run gave it. A run's first and last news have all
  // that the server keeps, and so perhaps some that the page had left out.
  take({run, newest, passed, alerts}, hasClock, isAll) {
    const seen = this.run === null ? this.recallSeen(run, newest) : 0,
          known = run === this.run ? this.newest : 0;
    this.leftOut += Math.max(0, passed - known);
    if (!isAll) this.allowance -= alerts.length;
    Object.assign(this, {run, newest});
    const fresh = alerts.filter(({id}) => this.byId.get(id)?.kept.run !== run);
    for (const alert of fresh.sort((a, b) => a.position - b.position)) {
      this.drop(this.byId.get(alert.id));
      if (!hasClock && !alert.initial) alert.clock ??= alert.heard;
      alert.kept = {run, serial: ++this.serial, isUnseen: !alert.initial && alert.number > seen};
      this.byId.set(alert.id, alert);
      this.hops += alert.path?.length ?? 0;
      this.unseen += alert.kept.isUnseen;
    }
    const regained = sum(fresh, ({number}) => number <= known);
    this.leftOut = Math.max(0, this.leftOut - regained);
    if (regained)
      this.byId =
          new Map([...this.byId].sort(([, a], [, b]) => a.kept.run - b.kept.run || a.position - b.position));
    for (const oldest of this.byId.values()) {
      if (this.byId.size <= MOST_LIVE_ALERTS && this.hops <= MOST_LIVE_HOPS) break;
      this.drop(oldest);
      ++this.leftOut;
    }
    if (fresh.length) this.alerts = [...this.byId.values()];
  }

  drop(alert) {
    if (!alert) return;
    this.byId.delete(alert.id);
    this.hops -= alert.path?.length ?? 0;
    this.see(alert);
  }
  see({kept}) {
    this.unseen -= kept.isUnseen;
    kept.isUnseen = false;
  }

  // The browser remembers up to where all have been seen, for the next visit.
  markSeen(alerts) {
    for (const alert of alerts) this.see(alert);
    const unseen = this.alerts.filter(({kept}) => kept.isUnseen && kept.run === this.run);
    this.remember([this.run, Math.min(this.newest, lowest(unseen, ({number}) => number) - 1)]);
  }
  recallSeen(run, newest) {
    const [seenRun, seen] = this.remember() ?? [];
    if (isSet(seenRun)) return seenRun === run ? seen : 0;
    this.remember([run, newest]);
    return newest;
  }
  remember(value) {
    try {
      return value ? localStorage.setItem('seen', JSON.stringify(value)) :
                     JSON.parse(localStorage.getItem('seen'));
    } catch {  // the browser allows no storage
      return null;
    }
  }
}

class LiveAlertsPanel extends AlertsPanel {
  isPaused = false;
  stillUntil = 0;
  pause = button('Pause', () => {
    this.isPaused = !this.isPaused;
    this.isPaused ? this.take() : this.showNew();
  });
  more = button('', () => this.showNew());
  seen = button('Mark as seen', () => this.markSeen(this.pager.items));
  actions = kept(html('div', {class: 'controls actions'}, this.pause, this.seen, this.more));

  // The chart comes last, so that the list does not move when it appears.
  parts() {
    return [this.controls, this.actions, this.outcome, this.pager.node, this.picture];
  }

  isBeingRead() {
    const {list, node, offset, items} = this.pager, selection = getSelection(),
                               box = list.getBoundingClientRect();
    return items.length > 0 &&
        (offset > 0 || node.matches(':hover') || list.contains(document.activeElement) ||
         Boolean(list.querySelector('[open]')) ||
         !selection.isCollapsed && selection.containsNode(list, true) ||
         scrollY > 0 && box.top < innerHeight && box.bottom > 0 ||
         this.chart.node.matches(':hover, :focus-within'));
  }

  take() {
    const isStill = this.isPaused || performance.now() < this.stillUntil || this.alerts === this.run.alerts;
    if (!this.alerts || !(isStill || this.isBeingRead())) {
      if (this.alerts && this.waiting().length > ALERTS_ON_PAGE)
        this.stillUntil = performance.now() + STILL_MS;
      super.take();
    }
    this.drawActions();
  }
  showNew() {
    super.take(0);
    this.drawActions();
  }
  refilter() {
    if (!this.isPaused) super.take(0);
    super.refilter();
    this.drawActions();
  }

  markSeen(alerts) {
    this.run.inbox.markSeen(alerts);
    this.pager.show(this.pager.offset);
    this.drawActions();
    this.run.onseen();
  }

  rowOf(alert) {
    const row = super.rowOf(alert);
    row.details.addEventListener('toggle', () => this.markSeen([alert]));
    return row;
  }
  drawRows(alerts) {
    const list = super.drawRows(alerts);
    for (const row of list.children) row.classList.toggle('unseen', row.alert.kept.isUnseen);
    return list;
  }

  // Those that have come since the list was drawn, and pass its filters.
  waiting() {
    const last = this.alerts.at(-1)?.kept.serial ?? 0, {holds} = this.stretch(), {alerts} = this.run;
    return filtered(alerts.slice(alerts.findLastIndex(({kept}) => kept.serial <= last) + 1))
        .flat()
        .filter((alert) => holds(alert.clock ?? alert.position));
  }

  drawActions() {
    const waiting = this.waiting().length;
    refill(this.pause, this.isPaused ? 'Go on' : 'Pause').classList.toggle('urgent', this.isPaused);
    refill(this.more, waiting ? `Show ${grouped(waiting)} new` : 'None waiting')
        .classList.toggle('urgent', waiting > 0);
    enable(this.more, waiting > 0);
    enable(this.seen, this.pager.items.some(({kept}) => kept.isUnseen));
  }
}
