#include "comm/collectives.hpp"

#include <array>
#include <bit>
#include <numeric>

#include <fmt/format.h>

namespace freshet {
namespace {

// A payload this short travels with its envelope. A longer one follows, straight to its rank.
constexpr std::size_t kShortPayload = 1024;
// An envelope with this address is copied at each step, so that every rank gets it once.
constexpr Rank kEveryRank{-1};

constexpr auto kMergeNothing = [](std::byte const* /*first*/, std::byte const* /*second*/,
                                  std::byte* /*to*/) {};

// Announces a payload.
struct Envelope {
  Rank from;
  Rank to;
  std::uint64_t bytes;

  [[nodiscard]] bool is_short() const { return bytes <= kShortPayload; }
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

// Visits each envelope with its record, which is the envelope followed by its payload if that is short.
template <class Visit>
void for_each_envelope(ByteSpan records, Visit const& visit) {
  while (!records.empty()) {
    auto const envelope = front_of<Envelope>(records);
    std::size_t const length = sizeof envelope + (envelope.is_short() ? envelope.bytes : 0);
    visit(envelope, records.first(length));
    records = records.subspan(length);
  }
}

}  // namespace

// A message starts with this. Then come the value to reduce or the text of a failure, and then envelopes.
struct Collectives::Header {
  Group::Call call;
  Verdict verdict;
  bool has_long;
  std::uint16_t unused = 0;
  std::uint32_t length;
};

std::string Collectives::describe(Group::Call call, std::size_t value_bytes) {
  constexpr std::array kNames{"reduce", "sum", "max", "min", "from_root", "exchange", "gather", "duplicate"};
  if (call.operation == Group::Operation::end) return "the end of their work";
  std::string const sum = call.operation == Group::Operation::exchange
                              ? fmt::format(", with a sum of {} bytes", value_bytes)
                              : "";
  return fmt::format("{} of {}-byte {}{}", kNames[static_cast<int>(call.operation)], call.item_bytes,
                     call.of_reals ? "reals" : "items", sum);
}

void Collectives::barrier(Group::Operation operation) {
  if (size_ > 1) run({{operation}, {}, kMergeNothing}, nullptr);
}

void Collectives::fail(std::string message, bool usage) {
  verdict_ = usage ? Verdict::usage_error : Verdict::error;
  failure_ = std::move(message);
  envelopes_.clear();
  agree({{}, {}, kMergeNothing});
  throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
}

void Collectives::run(Reduction const& reduction, Group::Payloads const* payloads) {
  envelopes_.clear();
  has_long_ = false;
  for (Rank const to : RankRange{payloads != nullptr ? size_ : 0}) add_envelope(to, payloads->outgoing(to));
  agree_or_throw(reduction);
  if (payloads != nullptr) deliver(*payloads);
}

void Collectives::gather(Group::Call call, ByteSpan mine, Group::Allocate allocate) {
  envelopes_.clear();
  has_long_ = false;
  add_envelope(kEveryRank, mine);
  agree_or_throw({call, {}, kMergeNothing});

  std::vector<std::size_t> starts(size_ + 1);
  for_each_envelope(envelopes_, [&](Envelope const& envelope, ByteSpan /*record*/) {
    starts[number(envelope.from) + 1] = envelope.bytes;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::span<std::byte> const joined = allocate(starts.back());
  auto const place = [&](Rank from, ByteSpan part) {
    std::ranges::copy(part, joined.subspan(starts[number(from)]).begin());
  };
  if (!has_long_) {
    return for_each_envelope(envelopes_, [&](Envelope const& envelope, ByteSpan record) {
      place(envelope.from, record.subspan(sizeof envelope));
    });
  }
  place(rank_, mine);
  barrier(call.operation);                     // to hear of a rank that had no memory
  bytes_sent_ += joined.size() - mine.size();  // whoever MPI has send them
  ++messages_sent_;
  transport_->all_gather(joined, starts);
}

void Collectives::add_envelope(Rank to, ByteSpan payload) {
  if (payload.empty()) return;
  Envelope const envelope{rank_, to, payload.size()};
  append(envelopes_, bytes_of(envelope));
  if (envelope.is_short()) append(envelopes_, payload);
  has_long_ |= !envelope.is_short();
}

void Collectives::agree_or_throw(Reduction const& reduction) {
  verdict_ = Verdict::fine;
  agree(reduction);
  if (verdict_ != Verdict::fine) throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
}

// The ranks fold into a hypercube. While they are too many for it, an even rank stands in for the odd one
// after it. So each corner is a run of ranks, and values merge in the order of the ranks.
void Collectives::agree(Reduction const& reduction) {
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

void Collectives::send(int to, Reduction const& reduction, FunctionRef<bool(int)> goes_there) {
  ByteSpan const body =
      verdict_ == Verdict::fine ? ByteSpan(reduction.value) : std::as_bytes(std::span(failure_));
  outgoing_.clear();
  append(outgoing_,
         bytes_of(Header{reduction.call, verdict_, has_long_, 0, static_cast<std::uint32_t>(body.size())}));
  append(outgoing_, body);
  staying_.clear();
  for_each_envelope(envelopes_, [&](Envelope const& envelope, ByteSpan record) {
    bool const to_all = envelope.to == kEveryRank;
    bool const goes = to_all ? envelope.from != Rank{to} : goes_there(number(envelope.to));
    if (goes) append(outgoing_, record);
    if (to_all || !goes) append(staying_, record);
  });
  envelopes_.swap(staying_);
  bytes_sent_ += outgoing_.size();
  ++messages_sent_;
  transport_->send(Rank{to}, outgoing_);
}

// Both of a pair put the lower rank first, so that they come to the same bits, or the same message.
void Collectives::receive(int from, Reduction const& reduction, bool replace) {
  transport_->receive(Rank{from}, incoming_);
  auto const header = front_of<Header>(incoming_);
  has_long_ |= header.has_long;
  ByteSpan const body = ByteSpan(incoming_).subspan(sizeof header, header.length);
  append(envelopes_, ByteSpan(incoming_).subspan(sizeof header + header.length));

  bool const theirs_first = from < number(rank_);
  std::byte* const mine = reduction.value.data();
  if (header.verdict != Verdict::fine) {
    if (verdict_ != Verdict::fine && !theirs_first) return;
    verdict_ = header.verdict;
    failure_.assign(reinterpret_cast<char const*>(body.data()), body.size());
  } else if (verdict_ != Verdict::fine) {
    return;
  } else if (header.call != reduction.call || body.size() != reduction.value.size()) {
    std::array const calls{describe(reduction.call, reduction.value.size()),
                           describe(header.call, body.size())};
    verdict_ = Verdict::error;
    failure_ = fmt::format("the ranks are out of step: some reached {}, and others {}",
                           calls[theirs_first ? 1 : 0], calls[theirs_first ? 0 : 1]);
  } else if (replace) {
    std::ranges::copy(body, mine);
  } else {
    reduction.merge(theirs_first ? body.data() : mine, theirs_first ? mine : body.data(), mine);
  }
}

void Collectives::deliver(Group::Payloads const& payloads) {
  PerRank<std::span<std::byte>> buffers(has_long_ ? size_ : 0);
  has_sent_.assign(size_, false);
  for_each_envelope(envelopes_, [&](Envelope const& envelope, ByteSpan record) {
    has_sent_[number(envelope.from)] = true;
    std::span<std::byte> const buffer = payloads.allocate(envelope.from, envelope.bytes);
    if (envelope.is_short()) {
      std::ranges::copy(record.subspan(sizeof envelope), buffer.begin());
    } else {
      buffers[envelope.from] = buffer;
    }
  });
  for (Rank const from : RankRange{size_}) {
    if (from != rank_ && !has_sent_[number(from)]) payloads.allocate(from, 0);
  }
  if (!has_long_) return;
  PerRank<ByteSpan> outgoing(size_);
  for (Rank const to : RankRange{size_}) {
    if (payloads.outgoing(to).size() <= kShortPayload) continue;
    outgoing[to] = payloads.outgoing(to);
    bytes_sent_ += outgoing[to].size();
    ++messages_sent_;
  }
  barrier(Group::Operation::exchange);  // to hear of a rank that had no memory, before it is sent anything
  transport_->all_to_all(outgoing, buffers);
}

}  // namespace freshet
