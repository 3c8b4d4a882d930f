#include "comm/group.hpp"

#include <bit>
#include <new>

namespace freshet {
namespace {

// A parcel this short travels with its label. A longer one follows, straight to its rank.
constexpr std::size_t kShortParcel = 1024;

struct Label {
  Rank from;
  Rank to;
  std::uint64_t bytes;

  [[nodiscard]] bool is_short() const { return bytes <= kShortParcel; }
};

// A note is this, the value or the failure's message, and labels.
struct NoteHead {
  std::uint32_t verdict;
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
  agree({{}, [](std::byte const* /*first*/, std::byte const* /*second*/, std::byte* /*merged*/) {}});
  throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
}

std::string Group::broadcast(std::string const& text) {
  auto const all = gather_everywhere(is_root() ? std::vector(text.begin(), text.end()) : std::vector<char>());
  return {all.begin(), all.end()};
}

void Group::run(Reduction const& reduction, Parcels const* parcels) {
  verdict_ = Verdict::fine;
  labels_.clear();
  for (Rank const to : RankRange{parcels != nullptr ? size_ : 0}) {
    ByteSpan const parcel = parcels->outgoing(to);
    if (parcel.empty()) continue;
    Label const label{rank_, to, parcel.size()};
    append(labels_, bytes_of(label));
    if (label.is_short()) append(labels_, parcel);
  }
  agree(reduction);
  if (verdict_ != Verdict::fine) throw SharedFailure(failure_, verdict_ == Verdict::usage_error);
  if (parcels == nullptr) return;
  try {
    deliver(*parcels);
  } catch (std::bad_alloc const&) {
    // Past the agreement the others cannot be told, and they would wait for their parcels for good.
    transport_->abort("out of memory while receiving from other ranks");
  }
}

// The ranks below the greatest power of two form a hypercube. Each of the others has a proxy in it.
void Group::agree(Reduction const& reduction) {
  int const me = number(rank_);
  int const cube = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  if (me >= cube) {
    send(me - cube, reduction, [](int /*to*/) { return true; });
    receive(me - cube, reduction, true);
    return;
  }
  bool const is_proxy = me + cube < size_;
  if (is_proxy) receive(me + cube, reduction, false);
  for (int bit = 1; bit < cube; bit *= 2) {
    send(me ^ bit, reduction, [&](int to) { return ((to ^ me) & bit) != 0; });
    receive(me ^ bit, reduction, false);
  }
  if (is_proxy) {
    send(me + cube, reduction, [&](int to) { return to != me; });
    transport_->complete();
  }
}

void Group::send(int to, Reduction const& reduction, FunctionRef<bool(int)> goes_there) {
  ByteSpan const body =
      verdict_ == Verdict::fine ? ByteSpan(reduction.value) : std::as_bytes(std::span(failure_));
  outgoing_.clear();
  append(outgoing_,
         bytes_of(NoteHead{static_cast<std::uint32_t>(verdict_), static_cast<std::uint32_t>(body.size())}));
  append(outgoing_, body);
  staying_.clear();
  for_each_label(labels_, [&](Label const& label, ByteSpan record) {
    append(goes_there(number(label.to)) ? outgoing_ : staying_, record);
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
  for_each_label(labels_, [&](Label const& label, ByteSpan record) {
    if (label.is_short()) {
      std::ranges::copy(record.subspan(sizeof label), parcels.room(label.from, label.bytes).begin());
    } else {
      transport_->expect_bulk(label.from, parcels.room(label.from, label.bytes));
    }
  });
  for (int step = 1; step < size_; ++step) {
    Rank const to{(number(rank_) + step) % size_};  // staggered, so that no rank gets all at once
    ByteSpan const parcel = parcels.outgoing(to);
    if (parcel.size() <= kShortParcel) continue;
    bytes_sent_ += parcel.size();
    ++messages_sent_;
    transport_->send_bulk(to, parcel);
  }
  transport_->complete();
}

}  // namespace freshet
