// The times in which a live page had no run to show, and what happened in them.

const OUTAGES_KEPT = 5, NAMES_IN_OUTAGE = 10;

class Outages {
  all = [];  // the latest first

  // `before` is the last news from before the gap, and `serial` that of the page's last alert then.
  begin(before, heard, serial) {
    if (this.all[0]?.before) return;  // it was never properly back
    this.all = [{before, from: heard, serial}, ...this.all.slice(0, OUTAGES_KEPT - 1)];
  }

  // The account of one is settled once every analysis has had a round.
  note(news, inbox) {
    const outage = this.all[0];
    if (!outage?.before || !news.start) return;
    const {before, from, serial} = outage, {status, start} = news, isSameRun = before.began === news.began;
    const end = before.failure ? `had failed (${clipped(before.failure, 200)})` :
        !before.ended           ? 'had been killed or cut off' :
        before.summary?.stopped ? 'had been stopped' :
                                  'had ended';
    const came = sum(inbox.alerts, ({kept, initial}) => kept.serial > serial && !initial ? 1 : 0);
    outage.lines = [
      [
        html('b', {}, `From ${wallTime(from)} to ${wallTime(outage.to ??= Date.now())}: `),
        isSameRun ? `the run could not be reached, and went on from position ${
                        grouped(before.status.position)} to ${grouped(status.position)}.` :
                    `the run ${end} at position ${grouped(before.status.position)}${
                        before.ended ? '' : ' or later'}, and ${
                        start.position > 0 ? `was resumed at ${grouped(start.position)}` :
                                             'was started again at position 0'}.`,
        ` ${counted(came, 'alert')} came meanwhile.`
      ],
      ...Object.entries(news.open)
          .filter(([label]) => label in before.open)
          .map(([label, set]) => describeChange(label, before.open[label], set))
    ].map((line) => html('p', {}, line));
    if (news.ended || Object.values(status.analyses).every((latest) => isSet(latest.round) || latest.error))
      outage.before = null;
  }
}

// Names are given only if both sets are here whole.
function describeChange(label, before, after) {
  const isWhole = [before, after].every(({count, members}) => members.length === count);
  const namesIn = ({members}) => new Set(members.map((member) => member.vertex));
  const only = (word, set, other) => {
    const others = namesIn(other), names = [...namesIn(set)].filter((name) => !others.has(name));
    return isWhole && names.length > 0 &&
        html('span', {}, ` ${word}: `,
             names.slice(0, NAMES_IN_OUTAGE).map((name, i) => [i > 0 && ', ', vertex(name)]),
             names.length > NAMES_IN_OUTAGE && ` and ${grouped(names.length - NAMES_IN_OUTAGE)} more`, '.');
  };
  return [
    `${label} had ${grouped(before.count)} open, and then ${grouped(after.count)}.`,
    only('New', after, before), only('Gone', before, after)
  ];
}

const outages = () => (run) => {
  const lines = run.outages.all.flatMap((outage) => outage.lines ?? []);
  return lines.length ? {title: 'Meanwhile', remark: 'while the page had no run', content: lines} : null;
};
