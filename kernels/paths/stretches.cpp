#include "kernels/paths/stretches.hpp"

namespace freshet {

// Sweeps over the positions at which an offer or a stretch starts, or the best offer ends.
void StretchMerger::merge(std::span<Offer const> offers, std::vector<Stretch>& stretches,
                          std::vector<News>& news) {
  auto const is_worse = [](Offer const* a, Offer const* b) {
    return a->cost != b->cost ? a->cost > b->cost : a->until.position < b->until.position;
  };
  std::size_t const before = news.size();
  open_.clear();
  merged_.clear();
  auto offer = offers.begin();
  auto held = stretches.begin();
  for (Instant now{}; now.position != kNever.position;) {
    for (; offer != offers.end() && offer->from.position <= now.position; ++offer) {
      open_.push_back(&*offer);
      std::ranges::push_heap(open_, is_worse);
    }
    for (; !open_.empty() && open_.front()->until.position <= now.position; open_.pop_back())
      std::ranges::pop_heap(open_, is_worse);
    if (held + 1 != stretches.end() && held[1].from.position <= now.position) ++held;

    Offer const* const best = !open_.empty() && open_.front()->cost < held->cost ? open_.front() : nullptr;
    Stretch const next = best != nullptr ? Stretch{now, best->cost, best->parent, best->depth}
                                         : Stretch{now, held->cost, held->parent, held->depth};
    if (merged_.empty() || merged_.back().cost != next.cost || merged_.back().parent != next.parent ||
        merged_.back().depth != next.depth)
      merged_.push_back(next);
    News const latest = best != nullptr ? News{now, next.cost, next.depth} : News{now, kNoPath, 0};
    if (latest.cost != (news.size() > before ? news.back().cost : kNoPath)) news.push_back(latest);
    if (best != nullptr) news.back().depth = std::max(news.back().depth, next.depth);

    now = offer != offers.end() ? offer->from : kNever;
    if (!open_.empty() && open_.front()->until.position < now.position) now = open_.front()->until;
    if (held + 1 != stretches.end() && held[1].from.position < now.position) now = held[1].from;
  }
  if (news.size() > before) stretches = merged_;
}

void NewsTree::build(std::span<News const> news) {
  news_ = news;
  nodes_.resize(std::max(nodes_.size(), 4 * news.size()));
  build(1, 0, news.size());
}

NewsTree::Node NewsTree::build(std::size_t node, std::size_t first, std::size_t end) {
  if (end - first == 1) return nodes_[node] = {news_[first].cost, news_[first].cost, news_[first].depth};
  Node const left = build(2 * node, first, (first + end) / 2);
  Node const right = build(2 * node + 1, (first + end) / 2, end);
  return nodes_[node] = {std::min(left.least, right.least), std::max(left.most, right.most),
                         std::max(left.depth, right.depth)};
}

}  // namespace freshet
