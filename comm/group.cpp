#include "comm/group.hpp"

#include <array>
#include <bit>
#include <new>
#include <numeric>

namespace freshet {
namespace {

// A parcel this short travels with its label. A longer one follows, straight to its rank.
constexpr std::size_t kShortParcel = 1024;
// A label with this address is copied at each step, so that every rank gets it once.
constexpr Rank kEveryRank{-1};

constexpr auto kMergeNothing = [](std::byte const* /*first*/, std::byte const* /*second*/,
                                  std::byte* /*to*/) {};

struct Label {
  Rank from;
  Rank to;
  std::uint64_t bytes;

  [[nodiscard]] bool is_short() const { return bytes <= kShortParcel; }
};

// A note is this, the value or the failure's message, and labels.
struct NoteHead {
  std::uint16_t verdict;
  std::uint16_t has_bulk;
  std::uint32_t length;
};

void append(std::vector<std::byte>& to, ByteSpan bytes) {
  to.resize(to.size() + bytes.size());
  std::ranges::copy_backward(bytes, to.end());
}

template <class T>
ByteSpan bytes_of(T const& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
T front_of(ByteSpan bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

// Visits each label, and its record: the label and, if it is short, its parcel.
template <class Visit>
void for_each_label(ByteSpan records, Visit const& visit) {
  while (!records.empty()) {
    auto const label = front_of<Label>(records);
    std::size_t const length = sizeof label + (label.is_short() ? label.bytes : 0);
    visit(label, records.first(length));
    records = records.subspan(length);
  }
}

}  // namespace

Group::Group(std::unique_ptr<Transport> transport)
    : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

void Group::together(FunctionRef<void()> work) {
  try {
    work();
  } catch (SharedFailure const&) {
    throw;
  } catch (UsageError const& error) {
    fail(Verdict::usage_error, error.what());
  } catch (std::bad_alloc const&) {
    fail(Verdict::error, "out of memory");
  } catch (std::exception const& error) {
    fail(Verdict::error, error.what());
  }
  any(false);  // meets a rank that failed after the work's last collective
}

void Group::fail(Verdict verdict, std::string message) {
  verdict_ = verdict;
  failure_ = std::move(message);
  labels_.clear();
  agree({{}, kMergeNothing});
  throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
}

std::string Group::broadcast(std::string const& text) {
  auto const all = gather_everywhere(is_root() ? std::vector(text.begin(), text.end()) : std::vector<char>());
  return {all.begin(), all.end()};
}

void Group::run(Reduction const& reduction, Parcels const* parcels) {
  labels_.clear();
  has_bulk_ = false;
  for (Rank const to : RankRange{parcels != nullptr ? size_ : 0}) add_label(to, parcels->outgoing(to));
  agree_or_throw(reduction);
  if (parcels != nullptr) deliver(*parcels);
}

void Group::share(ByteSpan mine, FunctionRef<std::span<std::byte>(std::size_t)> room) {
  labels_.clear();
  add_label(kEveryRank, mine);
  agree_or_throw({{}, kMergeNothing});

  std::vector<std::size_t> starts(size_ + 1);
  bool all_short = true;
  for_each_label(labels_, [&](Label const& label, ByteSpan /*record*/) {
    starts[number(label.from) + 1] = label.bytes;
    all_short &= label.is_short();
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::span<std::byte> const joined = room(starts.back());
  auto const place = [&](Rank from, ByteSpan part) {
    std::ranges::copy(part, joined.subspan(starts[number(from)]).begin());
  };
  if (all_short) {
    for_each_label(labels_, [&](Label const& label, ByteSpan record) {
      place(label.from, record.subspan(sizeof label));
    });
    return;
  }
  place(rank_, mine);
  any(false);  // meets a rank that had no room
  spread(joined, starts);
}

// Bruck's allgather, in place. A rank holds the parts of `held` ranks, from itself on round the ring.
void Group::spread(std::span<std::byte> joined, std::span<std::size_t const> starts) {
  int const me = number(rank_);
  for (int held = 1; held < size_; held *= 2) {
    auto const parts_from = [&](int first) {
      int const end = first + std::min(held, size_ - held);
      return std::array{joined.first(starts[std::min(end, size_)]).subspan(starts[first]),
                        joined.first(starts[std::max(end - size_, 0)])};
    };
    int const ahead = (me + held) % size_;
    for (std::span<std::byte> const part : parts_from(ahead)) {
      if (!part.empty()) transport_->expect_bulk(Rank{ahead}, part);
    }
    for (ByteSpan const part : parts_from(me)) {
      if (!part.empty()) send_bulk(Rank{(me + size_ - held) % size_}, part);
    }
    transport_->complete();
  }
}

void Group::add_label(Rank to, ByteSpan parcel) {
  if (parcel.empty()) return;
  Label const label{rank_, to, parcel.size()};
  append(labels_, bytes_of(label));
  if (label.is_short()) append(labels_, parcel);
  has_bulk_ |= !label.is_short();
}

void Group::agree_or_throw(Reduction const& reduction) {
  verdict_ = Verdict::fine;
  agree(reduction);
  if (verdict_ != Verdict::fine) throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
}

// The ranks fold into a hypercube. While they are too many for it, an even rank stands in for the odd one
// after it. So each corner is a run of ranks, and values merge in the order of the ranks.
void Group::agree(Reduction const& reduction) {
  int const me = number(rank_);
  int const corners = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  int const pairs = size_ - corners;
  auto const corner_of = [&](int rank) { return rank < 2 * pairs ? rank / 2 : rank - pairs; };
  auto const rank_at = [&](int corner) { return corner + std::min(corner, pairs); };
  int const corner = corner_of(me);
  if (rank_at(corner) != me) {
    send(me - 1, reduction, [](int /*to*/) { return true; });
    receive(me - 1, reduction, true);
    return;
  }
  if (corner < pairs) receive(me + 1, reduction, false);
  for (int bit = 1; bit < corners; bit *= 2) {
    send(rank_at(corner ^ bit), reduction, [&](int to) { return ((corner_of(to) ^ corner) & bit) != 0; });
    receive(rank_at(corner ^ bit), reduction, false);
  }
  if (corner < pairs) {
    send(me + 1, reduction, [&](int to) { return to != me; });
    transport_->complete();
  }
}

void Group::send(int to, Reduction const& reduction, FunctionRef<bool(int)> goes_there) {
  ByteSpan const body =
      verdict_ == Verdict::fine ? ByteSpan(reduction.value) : std::as_bytes(std::span(failure_));
  outgoing_.clear();
  append(outgoing_, bytes_of(NoteHead{static_cast<std::uint16_t>(verdict_), has_bulk_,
                                      static_cast<std::uint32_t>(body.size())}));
  append(outgoing_, body);
  staying_.clear();
  for_each_label(labels_, [&](Label const& label, ByteSpan record) {
    bool const to_all = label.to == kEveryRank;
    bool const goes = to_all ? label.from != Rank{to} : goes_there(number(label.to));
    if (goes) append(outgoing_, record);
    if (to_all || !goes) append(staying_, record);
  });
  labels_.swap(staying_);
  bytes_sent_ += outgoing_.size();
  ++messages_sent_;
  transport_->send_note(Rank{to}, outgoing_);
}

// Both of a pair put the lower rank's value first, so that they compute the same bits.
void Group::receive(int from, Reduction const& reduction, bool replace) {
  transport_->receive_note(Rank{from}, incoming_);
  auto const head = front_of<NoteHead>(incoming_);
  has_bulk_ |= head.has_bulk != 0;
  ByteSpan const body = ByteSpan(incoming_).subspan(sizeof head, head.length);
  append(labels_, ByteSpan(incoming_).subspan(sizeof head + head.length));

  bool const theirs_first = from < number(rank_);
  std::byte* const mine = reduction.value.data();
  if (Verdict const theirs{head.verdict}; theirs != Verdict::fine) {
    if (verdict_ != Verdict::fine && !theirs_first) return;
    verdict_ = theirs;
    failure_.assign(reinterpret_cast<char const*>(body.data()), body.size());
  } else if (verdict_ != Verdict::fine) {
    return;
  } else if (replace) {
    std::ranges::copy(body, mine);
  } else {
    reduction.merge(theirs_first ? body.data() : mine, theirs_first ? mine : body.data(), mine);
  }
}

void Group::deliver(Parcels const& parcels) {
  std::vector<std::pair<Rank, std::span<std::byte>>> rooms;
  for_each_label(labels_, [&](Label const& label, ByteSpan record) {
    std::span<std::byte> const room = parcels.room(label.from, label.bytes);
    if (label.is_short()) {
      std::ranges::copy(record.subspan(sizeof label), room.begin());
    } else {
      rooms.emplace_back(label.from, room);
    }
  });
  if (!has_bulk_) return;
  any(false);  // meets a rank that had no room, before anything is sent that it would never take
  for (auto const& [from, room] : rooms) transport_->expect_bulk(from, room);
  for (int step = 1; step < size_; ++step) {
    Rank const to{(number(rank_) + step) % size_};  // staggered, so that no rank gets all at once
    ByteSpan const parcel = parcels.outgoing(to);
    if (parcel.size() > kShortParcel) send_bulk(to, parcel);
  }
  transport_->complete();
}

void Group::send_bulk(Rank to, ByteSpan data) {
  bytes_sent_ += data.size();
  ++messages_sent_;
  transport_->send_bulk(to, data);
}

}  // namespace freshet
