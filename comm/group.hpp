// The ranks of one thread's communicator, and what they do together.
//
// Here and in every class that holds a Group, const methods are local and the others are collective.
//
// Every collective starts with the same step, a recursive doubling in log(ranks) messages, which
// carries a value to reduce, the sizes of what will be exchanged, and short payloads themselves. So a
// rank that fails can join whichever collective the others have reached, and fail them all there.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "comm/per_rank.hpp"
#include "comm/transport.hpp"

namespace freshet {

// Thrown on every rank of a group at once, with the message of one that failed.
class SharedFailure : public Error {
 public:
  SharedFailure(std::string const& message, bool usage) : Error(message), usage_(usage) {}
  [[nodiscard]] bool is_usage() const { return usage_; }  // it began as a UsageError

 private:
  bool usage_;
};

// Items for each rank. Group::exchange empties `out` and fills `in`, by sender.
template <class T>
struct Mail {
  static_assert(std::is_trivially_copyable_v<T>);
  explicit Mail(int ranks) : out(ranks), in(ranks) {}

  void post(Rank to, T const& item) { out[to].push_back(item); }

  // Visits what came, in the order of the senders.
  template <class Visit>
  void read(Visit const& visit) const {
    for (auto const& items : in) {
      for (T const& item : items) visit(item);
    }
  }

  // What came, in the order of the senders.
  std::vector<T> take_all() {
    std::vector<T> joined;
    for (auto& items : in) {
      if (joined.empty()) joined.swap(items);
      joined.insert(joined.end(), items.begin(), items.end());
      items.clear();
    }
    return joined;
  }

  PerRank<std::vector<T>> out;
  PerRank<std::vector<T>> in;
};

class Group {
 public:
  explicit Group(std::unique_ptr<Transport> transport);

  [[nodiscard]] Rank rank() const { return rank_; }
  [[nodiscard]] bool is_root() const { return rank_ == kRoot; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] RankRange ranks() const { return {size_}; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }
  [[nodiscard]] std::uint64_t messages_sent() const { return messages_sent_; }

  // Call before the thread that will use it starts.
  Group duplicate() {
    any(false);  // meets a rank that has failed, which MPI's own collective would wait for
    return Group(transport_->duplicate());
  }

  // Runs `work`, which may use this group. If it throws on any rank, all throw SharedFailure.
  void together(FunctionRef<void()> work);

  // Every rank gets the same bits. `merge(a, b)` returns the two combined, and is associative. It
  // need not commute: `a` is always of lower ranks than `b`.
  template <class T, class Merge>
  T reduce(T value, Merge const& merge) {
    if (size_ > 1) run(reduction(value, merger<T>(merge)), nullptr);
    return value;
  }
  template <class T>
  T sum(T value) {
    return reduce(value, [](T const& a, T const& b) { return a + b; });
  }
  template <class T>
  T max(T value) {
    return reduce(value, [](T a, T b) { return std::max(a, b); });
  }
  template <class T>
  T min(T value) {
    return reduce(value, [](T a, T b) { return std::min(a, b); });
  }
  bool any(bool value) { return max(value); }
  bool all(bool value) { return min(value); }
  template <class T>
  T from_root(T value) {
    return reduce(value, [](T const& first, T const& /*second*/) { return first; });
  }

  // Delivers the mail, and sums `tally` in the same messages.
  template <class T, class Tally>
  Tally exchange(Mail<T>& mail, Tally tally) {
    for (auto& items : mail.in) items.clear();
    mail.in[rank_].swap(mail.out[rank_]);
    if (size_ == 1) return tally;
    auto const outgoing = [&](Rank to) { return std::as_bytes(std::span(mail.out[to])); };
    auto const room = [&](Rank from, std::size_t bytes) {
      mail.in[from].resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(mail.in[from]));
    };
    Parcels const parcels{outgoing, room};
    auto const add = [](Tally const& a, Tally const& b) { return a + b; };
    run(reduction(tally, merger<Tally>(add)), &parcels);
    for (auto& items : mail.out) items.clear();
    return tally;
  }
  // Returns how many items were posted, over all ranks.
  template <class T>
  std::uint64_t exchange(Mail<T>& mail) {
    std::uint64_t posted = 0;
    for (auto const& items : mail.out) posted += items.size();
    return exchange(mail, posted);
  }

  // All ranks' items in the order of the ranks, in log(ranks) steps. Ranks with none add nothing to its cost.
  template <class T>
  std::vector<T> gather_everywhere(std::vector<T> const& items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return items;
    std::vector<T> joined;
    share(std::as_bytes(std::span(items)), [&](std::size_t bytes) {
      joined.resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(joined));
    });
    return joined;
  }
  // The same on the root alone. The others get none.
  template <class T>
  std::vector<T> gather_at_root(std::vector<T> items) {
    Mail<T> mail(size_);
    mail.out[kRoot] = std::move(items);
    exchange(mail);
    return mail.take_all();
  }
  // The root's text.
  std::string broadcast(std::string const& text);

 private:
  using Merger = FunctionRef<void(std::byte const* first, std::byte const* second, std::byte* merged)>;
  struct Reduction {
    std::span<std::byte> value;
    Merger merge;
  };
  struct Parcels {
    FunctionRef<ByteSpan(Rank to)> outgoing;
    FunctionRef<std::span<std::byte>(Rank from, std::size_t bytes)> room;
  };
  enum class Verdict : std::uint16_t { fine, error, usage_error };

  template <class T, class Merge>
  static auto merger(Merge const& merge) {
    return [&merge](std::byte const* first, std::byte const* second, std::byte* merged) {
      T a;
      T b;
      std::memcpy(&a, first, sizeof(T));
      std::memcpy(&b, second, sizeof(T));
      T const both = merge(a, b);
      std::memcpy(merged, &both, sizeof(T));
    };
  }
  template <class T>
  static Reduction reduction(T& value, Merger merge) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {std::as_writable_bytes(std::span(&value, 1)), merge};
  }

  void run(Reduction const& reduction, Parcels const* parcels);
  void share(ByteSpan mine, FunctionRef<std::span<std::byte>(std::size_t bytes)> room);
  void spread(std::span<std::byte> joined, std::span<std::size_t const> starts);
  [[noreturn]] void fail(Verdict verdict, std::string message);
  void add_label(Rank to, ByteSpan parcel);
  void agree_or_throw(Reduction const& reduction);
  void agree(Reduction const& reduction);
  void send(int to, Reduction const& reduction, FunctionRef<bool(int)> goes_there);
  void receive(int from, Reduction const& reduction, bool replace);
  void deliver(Parcels const& parcels);
  void send_bulk(Rank to, ByteSpan data);

  std::unique_ptr<Transport> transport_;
  Rank rank_;
  int size_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t messages_sent_ = 0;

  // The state of the collective under way.
  Verdict verdict_ = Verdict::fine;
  bool has_bulk_ = false;  // some rank has a parcel that is too long to travel with its label
  std::string failure_;
  std::vector<std::byte> labels_;  // of the parcels that are passing through this rank
  std::vector<std::byte> staying_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

}  // namespace freshet
