#include "engine/ingest/meter.hpp"

#include "base/resident.hpp"

namespace freshet {
namespace {

constexpr double kReportEvery = 0.1;

}  // namespace

void IngestMeter::note_read(double asked, Position applied, bool is_live) {
  double const now = in_.control.now();
  if (in_.streams.state().position == applied) {
    if (is_live) busy_since_ = now;
    if (now - latest_.time >= kReportEvery && !in_.publisher.is_full())
      report();  // the last before a silence
    return;
  }
  if (is_live) busy_since_ += now - asked;  // waiting for a sender is no pause
  double const read_at = is_live ? now : asked;
  arrivals_.record(applied + 1, read_at);
  if (!first_read_) first_read_ = read_at;
}

void IngestMeter::note_batch(Position before, Instant end, double since) {
  double const now = in_.options.window ? in_.control.now() : since;  // only expiry takes time
  batch_seconds_ += now - since;
  apply_seconds_ += batch_seconds_;
  longest_batch_seconds_ = std::max(longest_batch_seconds_, std::exchange(batch_seconds_, 0));
  double const lag = std::max(0.0, now - arrivals_.due(before + 1));
  longest_lag_ = std::max(longest_lag_, lag);
  latest_ = {now, end.position, lag, if_set(end.clock), std::max(latest_.longest_lag, lag), latest_.bytes};
  if ((in_.options.trace || now - reported_.time >= kReportEvery) && !in_.publisher.is_full()) report();
}

void IngestMeter::report() {
  if (latest_.position == reported_.position) return;
  in_.publisher.publish(reported_ = latest_);
  latest_.longest_lag = 0;
}

std::uint64_t IngestMeter::resident_bytes() {
  if (double const now = in_.control.now(); now >= memory_is_due_) {
    resident_bytes_ = freshet::resident_bytes();
    memory_is_due_ = now + kReportEvery;
  }
  return resident_bytes_;
}

void IngestMeter::note_totals(GraphTotals const& all, Position finished, bool waits) {
  latest_.bytes = all.resident_bytes;
  if (in_.options.http.empty()) return;
  FeedState const& fed = in_.streams.state();
  if (std::exchange(pieces_, fed.pieces) != fed.pieces || finished < fed.end_of_lines)
    last_line_ = in_.control.now();
  in_.control.totals.offer({all, finished, fed.bad_lines, latest_.lag, in_.clock(), last_line_, waits});
}

void IngestMeter::summarise(Summary& summary) const {
  Group& group = in_.group;
  FeedState const& fed = in_.streams.state();
  summary.longest_pause = group.max(longest_pause_);
  summary.longest_lag = group.max(longest_lag_);
  summary.ingest_seconds = group.max(first_read_ ? std::max(0.0, latest_.time - *first_read_) : 0);
  summary.longest_batch_seconds = group.max(longest_batch_seconds_);
  summary.parse_seconds = group.sum(Spread<double>::of(fed.parse_seconds));
  summary.route_seconds = group.sum(Spread<double>::of(fed.route_seconds));
  summary.apply_seconds = group.sum(Spread<double>::of(apply_seconds_));
}

}  // namespace freshet
