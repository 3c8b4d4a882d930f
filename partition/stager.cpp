#include "partition/stager.hpp"

#include <array>
#include <numeric>

namespace freshet {
namespace {

constexpr std::size_t kNamesAhead = 16;     // changes, for which the table's cache lines are asked for
constexpr std::size_t kLeastShared = 1024;  // changes in a block that all writers stage

// Picks an undirected edge's primary half by the names alone, evenly over the ranks.
[[gnu::always_inline]] inline bool leads(Name a, std::uint64_t hash_a, Name b, std::uint64_t hash_b) {
  if (hash_a == hash_b) return a.text < b.text;
  return (hash_a < hash_b) != ((hash_a ^ hash_b) % 2 == 1);
}

StagedHalf::Kind kind_of_insertion(Change const& change) {
  return change.is_event ? StagedHalf::Kind::event : StagedHalf::Kind::insert;
}

struct Consecutive {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  std::size_t operator[](std::size_t i) const { return begin + i; }
};

}  // namespace

Stager::Stager(LaneRules const& rules, std::span<Lane> lanes, ForkJoin& writers)
    : rules_(rules), lanes_(lanes), writers_(writers), parts_(writers.size()) {
  // With a cache line to spare, which keeps the writers' counts apart.
  for (Part& part : parts_) part.places.resize(lanes.size() + kCacheLine / sizeof(std::size_t));
}

void Stager::stage(ChangeBlock const& block, std::uint32_t offset) {
  detailed_ = lanes_[0].staged.detailed || !block.weights.empty() || rules_.window ||
              (rules_.kept != KeptTimes::none && !block.times.empty());
  bool const has_texts = !block.texts.bytes.empty();
  if (writers_.size() > 1 && block.changes.size() >= kLeastShared) {
    has_texts ? stage_together<true>(block, offset) : stage_together<false>(block, offset);
  } else {
    has_texts ? stage_alone<true>(block, offset) : stage_alone<false>(block, offset);
  }
}

template <bool WithTexts>
void Stager::stage_alone(ChangeBlock const& block, std::uint32_t offset) {
  std::size_t* const places = parts_[0].places.data();
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    lanes_[lane].staged.reserve(2 * block.changes.size(), detailed_);
    places[lane] = lanes_[lane].staged.count;
  }
  if (lanes_.size() == 1)
    return detailed_ ? stage_in_one_lane<WithTexts, true>(block, offset)
                     : stage_in_one_lane<WithTexts, false>(block, offset);
  look_up<WithTexts, NewNames::added>(
      block, Consecutive{0, block.changes.size()},
      [&](std::size_t i, Ends ends, bool /*found*/) { queue(block, i, ends, offset, places); });
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) lanes_[lane].staged.count = places[lane];
}

// A half that belongs elsewhere is written over by the next, since a branch on ownership is a coin toss.
template <bool WithTexts, bool Detailed>
[[gnu::flatten]] void Stager::stage_in_one_lane(ChangeBlock const& block, std::uint32_t offset) {
  StagedHalves& staged = lanes_[0].staged;
  StagedHalf* const halves = staged.halves.data();
  Detail* const details = staged.details.data();
  Change const* const changes = block.changes.data();
  Side const far_side = rules_.store->options.directed ? Side::in : Side::out;
  std::size_t place = staged.count;
  look_up<WithTexts, NewNames::added>(block, Consecutive{0, block.changes.size()},
                                      [&](std::size_t i, Ends ends, bool /*found*/) {
                                        if constexpr (Detailed)
                                          details[place] = details[place + 1] = detail_of(block, i);
                                        halves[place] = ends.near_half(offset + changes[i].index);
                                        place += ends.has_source;
                                        halves[place] = ends.far_half(offset + changes[i].index, far_side);
                                        place += ends.has_target;
                                      });
  staged.count = place;
}

template <bool WithTexts>
void Stager::stage_together(ChangeBlock const& block, std::uint32_t offset) {
  std::size_t const size = block.changes.size();
  auto const share_of = [&](int writer) {
    return Consecutive{writers_.start_of(writer, size), writers_.start_of(writer + 1, size)};
  };
  auto const counting_in = [this, lanes = rules_.store->options.lanes](Part& part) {
    return [this, lanes, &part](std::size_t i, Ends ends, bool found) {
      if (!found) return part.unknown.push_back(static_cast<std::uint32_t>(i));
      ends_[i] = ends;
      part.places[lanes.of(ends.source.owned())] += ends.has_source;
      part.places[lanes.of(ends.target.owned())] += ends.has_target;
    };
  };
  ends_.resize(std::max(ends_.size(), size));
  writers_.run([&](int writer) {
    Part& part = parts_[writer];
    part.unknown.clear();
    std::ranges::fill(part.places, 0);
    look_up<WithTexts, NewNames::left>(block, share_of(writer), counting_in(part));
  });
  for (Part& part : parts_) look_up<WithTexts, NewNames::added>(block, part.unknown, counting_in(part));

  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    StagedHalves& staged = lanes_[lane].staged;
    std::size_t end = staged.count;
    for (Part& part : parts_) end += std::exchange(part.places[lane], end);
    staged.reserve(end - staged.count, detailed_);
    staged.count = end;
  }
  writers_.run([&](int writer) {
    for (auto [i, end] = share_of(writer); i < end; ++i)
      queue(block, i, ends_[i], offset, parts_[writer].places.data());
  });
}

// A text is compared in full, so first its entry is asked for, and later its bytes.
template <bool WithTexts, Stager::NewNames Names, class Places, class Take>
[[gnu::always_inline]] inline void Stager::look_up(ChangeBlock const& block, Places const& places,
                                                   Take const& take) {
  constexpr std::size_t kAhead = WithTexts ? 2 * kNamesAhead : kNamesAhead;
  NameTable const& names = rules_.store->names;
  auto const unpack = [&](PackedName name) {
    return WithTexts ? block.texts.unpack(name) : Name{name.word, ""};  // GCC would see a null compared
  };
  StoreOptions const options = rules_.store->options;
  std::span<Change const> const changes = block.changes;
  std::size_t const count = places.size();
  std::array<Hashes, kAhead> coming{};
  auto const fetch = [&](std::size_t k) {
    if (k >= count) return;
    Change const& change = changes[places[k]];
    Hashes const hashes{unpack(change.source).hash(), unpack(change.target).hash()};
    names.prefetch(hashes.source);
    names.prefetch(hashes.target);
    coming[k % kAhead] = hashes;
  };
  for (std::size_t k = 0; k < kAhead; ++k) fetch(k);
  for (std::size_t k = 0; k < count; ++k) {
    Hashes const hashes = coming[k % kAhead];
    fetch(k + kAhead);
    if (std::size_t const soon = k + kAhead / 2; WithTexts && soon < count) {
      names.prefetch_text(unpack(changes[places[soon]].source), coming[soon % kAhead].source);
      names.prefetch_text(unpack(changes[places[soon]].target), coming[soon % kAhead].target);
    }
    Change const& change = changes[places[k]];
    Name const source = unpack(change.source);
    Name const target = unpack(change.target);
    Ends ends{names.find_or_none(source, hashes.source),
              names.find_or_none(target, hashes.target),
              change.op == Op::remove ? StagedHalf::Kind::remove : kind_of_insertion(change),
              owner_of(hashes.source, options.ranks) == options.rank,
              owner_of(hashes.target, options.ranks) == options.rank,
              options.directed || leads(source, hashes.source, target, hashes.target)};
    bool const are_known = ends.source != NameTable::kNone && ends.target != NameTable::kNone;
    bool const waits = Names == NewNames::left && !are_known;
    if (!waits && (!are_known || ends.source == ends.target || change.op > Op::remove)) [[unlikely]] {
      take(places[k], unusual_ends(change.op, source, target, are_known, ends), true);
    } else {
      take(places[k], ends, !waits);
    }
  }
}

// Of a change with a new name, or that is about no edge.
Stager::Ends Stager::unusual_ends(Op op, Name source, Name target, bool are_known, Ends ends) {
  using Kind = StagedHalf::Kind;
  if (op == Op::tick || (op == Op::remove && !are_known)) {
    ends.source = ends.target = {};
    ends.kind = op == Op::tick ? Kind::tick : Kind::remove_unknown;
  } else if (!are_known) {
    ends.source = rules_.store->names.find_or_add(source, source.hash(), ends.has_source);
    ends.target = rules_.store->names.find_or_add(target, target.hash(), ends.has_target);
  }
  if (source == target) {
    if (op != Op::tick)
      ends.kind = op == Op::remove ? Kind::remove_unknown : op == Op::insert ? Kind::loop : Kind::vertex;
    ends.has_source = ends.forward = true;
    ends.has_target = false;
  }
  return ends;
}

inline Detail Stager::detail_of(ChangeBlock const& block, std::size_t i) const {
  return {block.weights.empty() ? 1 : block.weights[i],
          block.times.empty() || rules_.kept == KeptTimes::none ? kNoTime : block.times[i],
          block.clocks.empty() ? kNoClock : block.clocks[i]};
}

inline void Stager::queue(ChangeBlock const& block, std::size_t i, Ends ends, std::uint32_t offset,
                          std::size_t* places) {
  StoreOptions const& options = rules_.store->options;
  offset += block.changes[i].index;
  Detail const detail = detailed_ ? detail_of(block, i) : Detail{};
  StagedHalf aside{};  // takes a half that belongs elsewhere
  auto const put = [&](StagedHalf const& half, bool belongs) {
    int const lane = options.lanes.of(half.row);
    StagedHalves& staged = lanes_[lane].staged;
    std::size_t const place = places[lane];
    std::array const choices{&aside, staged.halves.data() + place};
    *choices[belongs] = half;
    if (detailed_ && belongs) staged.details[place] = detail;
    places[lane] = place + belongs;
  };
  put(ends.near_half(offset), ends.has_source);
  put(ends.far_half(offset, options.directed ? Side::in : Side::out), ends.has_target);
}

}  // namespace freshet
