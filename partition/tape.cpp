#include "partition/tape.hpp"

#include <algorithm>

#include <freshet/error.hpp>

namespace freshet {

void Tape::admit(std::shared_ptr<Reader> const& reader) {
  readers_.push_back(reader);
  if (latest_) reader->add(latest_);
}

void Tape::add(Piece piece) {
  std::erase_if(readers_, [](std::weak_ptr<Reader> const& reader) { return reader.expired(); });
  latest_ = std::make_shared<Piece const>(std::move(piece));
  for (std::weak_ptr<Reader> const& each : readers_) {
    if (auto const reader = each.lock()) reader->add(latest_);
  }
}

void Tape::Reader::add(std::shared_ptr<Piece const> const& piece) {
  std::lock_guard const lock(mutex_);
  for (; limit_ && !pieces_.empty() && pieces_.back()->end - pieces_.front()->end > *limit_;
       pieces_.pop_front())
    lost_until_ = pieces_.front()->end;
  pieces_.push_back(piece);
}

bool Tape::Reader::is_overtaken() const {
  std::lock_guard const lock(mutex_);
  return position_ < lost_until_;
}

std::shared_ptr<Tape::Piece const> Tape::Reader::next_piece() {
  std::lock_guard const lock(mutex_);
  while (!pieces_.empty() && pieces_.front()->end <= position_) pieces_.pop_front();
  if (position_ < lost_until_ || pieces_.empty()) throw Error("a tracker fell off the tape");
  return pieces_.front();
}

Tape::Stretch const* Tape::Reader::read(Position until) {
  constexpr std::uint64_t kLongestStretch = 4096;  // for each rank, so that it stays in the cache
  in_use_.clear();
  if (position_ >= until) return nullptr;
  stretch_.end = std::min(until, position_ + kLongestStretch * ranks_);
  stretch_.rises.clear();
  stretch_.insertions.clear();
  while (position_ < stretch_.end) {
    Piece const& piece = *in_use_.emplace_back(next_piece());
    Position const end = std::min(stretch_.end, piece.end);
    auto const past = [&](Position position) {
      return std::ranges::upper_bound(piece.rises, position, {}, &Instant::position);
    };
    if (stretch_.rises.empty()) stretch_.rises.push_back({position_, std::prev(past(position_))->clock});
    stretch_.rises.insert(stretch_.rises.end(), past(position_), past(end));
    for (Part const& part : piece.parts) add_insertions(part, end);
    position_ = end;
  }
  return &stretch_;
}

void Tape::Reader::add_insertions(Part const& part, Position until) {
  ChangeBlock const& block = part.block;
  std::vector<Instant> const& rises = stretch_.rises;
  auto const position_of = [&](Change const& change) { return part.base + (change.index + 1); };
  std::uint32_t rise = stretch_.insertions.empty() ? 0 : stretch_.insertions.back().rise;
  for (auto change = std::ranges::upper_bound(block.changes, position_, {}, position_of);
       change != block.changes.end() && position_of(*change) <= until; ++change) {
    if (change->op != Op::insert) continue;
    while (rise + 1 < rises.size() && rises[rise + 1].position <= position_of(*change)) ++rise;
    Name const source = block.texts.unpack(change->source);
    Name const target = block.texts.unpack(change->target);
    double const time = block.times.empty() ? kNoTime : block.times[change - block.changes.begin()];
    bool const is_void = source == target || (window_ && time <= window_->horizon(rises[rise].clock));
    stretch_.insertions.push_back({position_of(*change), rise, is_void, source, target,
                                   owner_of(source, ranks_), owner_of(target, ranks_), time});
  }
}

}  // namespace freshet
