// What is new? A list of alerts that holds still while it is read.

const STILL_MS = 4500;  // that a page full of new alerts stays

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
    return [this.controls, this.actions, this.outcome, this.lost, this.pager.node, this.picture];
  }

  isBeingRead() {
    const {list, node, offset, items} = this.pager, box = list.getBoundingClientRect();
    return items.length > 0 &&
        (offset > 0 || node.matches(':hover') || list.contains(document.activeElement) ||
         Boolean(list.querySelector('[open]')) || hasSelection(list) ||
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
    this.drawMarks();
    this.drawActions();
    this.run.onseen();
  }

  rowOf(alert) {
    const row = super.rowOf(alert);
    row.details.addEventListener('toggle', () => this.markSeen([alert]));
    return row;
  }
  drawRows(alerts) {
    super.drawRows(alerts);
    this.drawMarks();
    return this.list;
  }
  drawMarks() {
    for (const row of this.list.children) row.classList.toggle('unseen', row.alert.kept.isUnseen);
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
    refill(this.more, waiting ? `Show ${scaled(waiting)} new` : 'None waiting')
        .classList.toggle('urgent', waiting > 0);
    enable(this.more, waiting > 0);
    enable(this.seen, this.pager.items.some(({kept}) => kept.isUnseen));
  }
}
