// The alerts of a live page: those that it has got, from this run and any before it.

const MOST_LIVE_ALERTS = 50000, MOST_LIVE_HOPS = 1000000;
// A page takes this many a second, and saves up for as many as the server keeps.
const ALERTS_A_SECOND = 1000, MOST_ALERTS_ASKED = 10000;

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
  take({recent, start, status}, isAll) {
    const {run, newest, passed, alerts} = recent, undone = new Set(recent.undone);
    const isSeen = this.run === null ? this.recallSeen(run, newest) : () => false,
          known = run === this.run ? this.newest : 0;
    this.leftOut += Math.max(0, passed - known);
    if (!isAll) this.allowance -= alerts.length;
    Object.assign(this, {run, newest});
    const place = ({number, position}) => undone.has(number) ? start.position + 0.5 : position;
    const fresh = alerts.filter(({id}) => this.byId.get(id)?.kept.run !== run);
    for (const alert of fresh.sort((a, b) => place(a) - place(b))) {
      this.drop(this.byId.get(alert.id));
      if (!isSet(status.clock) && !alert.initial) alert.clock ??= alert.heard;
      alert.kept = {run, serial: ++this.serial, isUnseen: !alert.initial && !isSeen(alert.number)};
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
    this.annotate(recent, undone, isAll);
  }

  // Which are `undone`, and which are `former`: of an earlier run, or of an analysis that has been removed.
  annotate({run, oldest, removed}, undone, isAll) {
    const state = JSON.stringify([run, removed, [...undone]]);
    if (state === this.annotated && !isAll) return;
    for (const alert of this.alerts) {
      const {number, analysis, kept} = alert;
      if (kept.run !== run || number <= removed[analysis]) alert.former = true;
      if (kept.run === run && number >= oldest) alert.undone = undone.has(number);
    }
    Object.assign(this, {annotated: state, alerts: [...this.alerts]});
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

  // For the next visit, the browser remembers up to which number all have been seen, and which after that.
  markSeen(alerts) {
    for (const alert of alerts) this.see(alert);
    const own = this.alerts.filter(({kept}) => kept.run === this.run);
    const all = Math.min(this.newest, lowest(own, ({kept, number}) => kept.isUnseen ? number - 1 : Infinity));
    const later = own.filter(({kept, number}) => !kept.isUnseen && number > all).slice(-MOST_ALERTS_ASKED);
    this.remember([this.run, all, later.map(({number}) => number)]);
  }
  // A test of a number. At the very first visit, nothing is new.
  recallSeen(run, newest) {
    if (!this.remember()) this.remember([run, newest, []]);
    const [seenRun, all, later] = this.remember() ?? [run, newest], others = new Set(later);
    return (number) => seenRun === run && (number <= all || others.has(number));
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
