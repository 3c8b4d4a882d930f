#include "engine/output/result_events.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace freshet {
namespace {

constexpr double kBetweenBrief = 0.1;  // seconds
constexpr std::size_t kLongEvent = 32 << 10;

}  // namespace

void ResultEvents::publish(ResultEvent result) {
  if (!run_.options.brief) {
    if (result.round == 1 && !result.final && bytes_of(result.facts) > kLongEvent) {
      run_.publisher.publish(NoticeEvent{fmt::format(
          "{}: each of its result events repeats a long list; --brief leaves that out", result.analysis)});
    }
    return run_.publisher.publish(std::move(result));
  }
  if (result.round == 0) {
    auto const is_key = [&](auto const& fact) { return std::ranges::count(keys_, fact.first) > 0; };
    std::ranges::copy_if(result.facts, std::back_inserter(keys_in_round_0_), is_key);
  } else {
    std::erase_if(result.facts,
                  [&](auto const& fact) { return std::ranges::count(keys_in_round_0_, fact) > 0; });
  }
  bool const must_go = result.round == 0 || result.final || run_.options.keep_rounds || run_.options.step;
  held_ = std::move(result);
  if (must_go || due_in() <= 0.0) publish_held();
}

std::optional<double> ResultEvents::due_in() const {
  if (!held_) return std::nullopt;
  return published_at_ + kBetweenBrief - run_.control.now();
}

void ResultEvents::publish_held() {
  if (!held_) return;
  published_at_ = run_.control.now();
  run_.publisher.publish(*std::exchange(held_, std::nullopt));
}

}  // namespace freshet
