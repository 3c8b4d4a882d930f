#include "engine/sources/piece_clocks.hpp"

namespace freshet {

void PieceClocks::start(Instant before) {
  before_ = before;
  shared_.clear();
  take(before.position, 0, {}, before.clock);
}

void PieceClocks::take(Position base, std::size_t size, std::vector<double> const& times, double clock) {
  base_ = base;
  size_ = size;
  clocks_.assign(times.empty() ? 1 : 1 + size - times.size(), clock);
  for (double const time : times) clocks_.push_back(clock = time == kNoTime ? clock : std::max(clock, time));
}

void PieceClocks::list(std::size_t count, std::vector<double>& clocks) const {
  clocks.resize(count);
  for (std::size_t i = 0; i < count; ++i) clocks[i] = after(size_ - count + i);
}

double PieceClocks::at(Position position) {
  return group_.max(position > base_ && size_ > 0 ? after(std::min<std::uint64_t>(position - base_, size_))
                                                  : before_.clock);
}

double PieceClocks::at(Position position, std::uint64_t stride) {
  if (position <= before_.position) return before_.clock;
  auto const known = std::ranges::lower_bound(shared_, position, {}, &Instant::position);
  if (known != shared_.end() && known->position == position) return known->clock;
  stride = std::min<std::uint64_t>(stride, std::numeric_limits<std::uint32_t>::max());
  std::vector<Instant> mine;
  Position next = position > base_ ? position : position + ((base_ - position) / stride + 1) * stride;
  for (; next <= base_ + size_; next = next + stride) mine.push_back({next, after(next - base_)});
  shared_ = group_.gather_everywhere(mine);
  return shared_.at(0).clock;
}

std::vector<Instant> PieceClocks::rises() {
  std::vector<Instant> mine;
  if (group_.is_root()) mine.push_back(before_);
  for (std::size_t i = 1; i < clocks_.size(); ++i) {
    if (clocks_[i] > clocks_[i - 1]) mine.push_back({base_ + i, clocks_[i]});
  }
  return group_.gather_everywhere(mine);
}

}  // namespace freshet
