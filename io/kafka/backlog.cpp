#include "io/kafka/backlog.hpp"

#include <algorithm>
#include <queue>

namespace freshet {

void TopicBacklog::add(Stretch stretch) {
  Partition& partition = partitions_.at(stretch.run.partition);
  partition.is_at_end = stretch.is_at_end;
  partition.since_news.lap();
  bytes_ += sizeof stretch + stretch.text.size();
  partition.stretches.push_back(std::move(stretch));
}

bool TopicBacklog::is_full() const {
  constexpr std::size_t kMostBytes = 32 << 20;
  return bytes_ >= kMostBytes;
}

// One whose broker is down must not hold up the others.
bool TopicBacklog::is_awaited(Partition const& partition) const {
  constexpr double kPatience = 3;  // seconds
  return partition.stretches.empty() && !partition.is_at_end && !is_full() && !is_closed_ &&
         partition.since_news.seconds() < kPatience;
}

bool TopicBacklog::is_ready() const {
  return bytes_ > 0 &&
         std::ranges::none_of(partitions_, [&](Partition const& each) { return is_awaited(each); });
}

void TopicBacklog::take(std::string& text, std::size_t bytes, std::deque<Run>& runs) {
  if (!is_ready()) return;
  using Head = std::pair<std::int64_t, std::int32_t>;  // a timestamp, and its partition
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  auto const offer = [&](Partition const& partition) {
    if (!partition.stretches.empty())
      heads.emplace(partition.stretches.front().timestamp, partition.stretches.front().run.partition);
  };
  std::ranges::for_each(partitions_, offer);
  while (!heads.empty() && text.size() < bytes) {
    Partition& partition = partitions_[heads.top().second];
    heads.pop();
    Stretch const& stretch = partition.stretches.front();
    text += stretch.text;
    runs.push_back(stretch.run);
    bytes_ -= sizeof stretch + stretch.text.size();
    partition.stretches.pop_front();
    if (is_awaited(partition)) return;
    offer(partition);
  }
}

}  // namespace freshet
