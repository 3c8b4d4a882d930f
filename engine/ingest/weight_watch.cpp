#include "engine/ingest/weight_watch.hpp"

#include "engine/sources/weighing.hpp"

namespace freshet {

void WeightWatch::follow_needs() {
  Needs const needs = in_.analyses.needs();
  Feed::Rules& rules = in_.streams.rules();
  rules.live_limits = limits_for(needs, in_.writer.repeat());
  rules.is_taped = needs.tape;
  rules.watches_events = needs.amounts || needs.lengths || (needs.shows_weights && !has_met_amounts_) ||
                         in_.writer.repeat() == Repeat::events;
}

void WeightWatch::check_events() {
  WeightNews const news = in_.streams.state().news;
  if (!news.events || !is_torn(in_.options, in_.analyses.needs())) return;
  if (news.weighted_events) throw Error(kTorn);
  if (std::exchange(told_of_counts_, true)) return;
  in_.publisher.publish(
      NoticeEvent{"every edge weighs 1, since an analysis takes weights as lengths; with --repeat sum an "
                  "edge weighs as many rows as it has, for all analyses"});
}

void WeightWatch::look_for_amounts() {
  if (!in_.streams.is_live() || !in_.streams.state().news.weighted_events ||
      std::exchange(has_met_amounts_, true))
    return;
  if (in_.writer.repeat() != Repeat::last || !shows_sums(in_.options, in_.analyses.needs()) ||
      in_.group.any(in_.writer.has_repeated_event()))
    return;
  in_.writer.weigh_by(Repeat::events);
  if (!in_.control.has_started()) return;  // the `start` event is to come
  in_.publisher.publish(NoticeEvent{
      .message = "the weights of a repeated edge add up, also in alerts; --repeat last would keep the latest",
      .repeat = Repeat::events});
}

void WeightWatch::look_for_first(FunctionRef<void()> finish_batch) {
  WeightNews const news = in_.streams.state().news;
  Repeat const repeat = in_.writer.repeat();
  if (has_weights_ || !(news.weights || repeat == Repeat::sum || (repeat == Repeat::events && news.events)))
    return;
  has_weights_ = true;
  if (in_.analyses.awaits_weights()) finish_batch();
  in_.writer.expect_weights();
  in_.analyses.start_weighing(in_.writer);
  in_.group.any(false);  // no rank applies a weight until all have told their analyses
}

void WeightWatch::give_notices(GraphTotals const& all) {
  if (in_.streams.state().news.weights || in_.writer.repeat() == Repeat::sum) {
    if (auto const notice = in_.analyses.notice_of_ignored_weights())
      in_.publisher.publish(NoticeEvent{*notice});
  }
  if (all.has_replaced_weight && !in_.options.repeat && in_.analyses.needs().weights &&
      !std::exchange(told_of_repeats_, true)) {
    in_.publisher.publish(
        NoticeEvent{"some edges come again with another weight, and the last one counts; --repeat last, sum, "
                    "min or max says which should"});
  }
}

}  // namespace freshet
