// The ranks of one thread's communicator, and what they do together.
//
// Here and in every class that holds a Group, const methods are local and the others are collective. A rank
// that fails joins whichever collective the others have reached, and fails them all there. So do ranks that
// reach different collectives.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <freshet/error.hpp>
#include <freshet/function_ref.hpp>
#include <freshet/types.hpp>

namespace freshet {

class Collectives;
using ByteSpan = std::span<std::byte const>;

// Ranks 0 to count - 1, for a range-based `for`.
struct RankRange {
  struct Iterator {
    int index;
    Rank operator*() const { return Rank{index}; }
    void operator++() { ++index; }
    bool operator==(Iterator const&) const = default;
  };

  int count;

  [[nodiscard]] static Iterator begin() { return {0}; }
  [[nodiscard]] Iterator end() const { return {count}; }
};

// One value for each rank.
template <class T>
class PerRank {
 public:
  explicit PerRank(int ranks) : values_(ranks) {}

  T& operator[](Rank rank) { return values_[number(rank)]; }
  T const& operator[](Rank rank) const { return values_[number(rank)]; }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  std::vector<T> values_;
};

// Thrown on every rank of a group at once, with the message of one that failed.
class SharedFailure : public Error {
 public:
  SharedFailure(std::string const& message, bool usage) : Error(message), usage_(usage) {}
  [[nodiscard]] bool is_usage() const { return usage_; }  // it began as a UsageError

 private:
  bool usage_;
};

// Items on their way between ranks. Each rank calls post() any number of times, all call Group::exchange, and
// each can then read() what was posted to it. The exchange empties `out`, and fills `in` by sender.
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

  // Moves all that came into one vector, in the order of the senders.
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
  explicit Group(std::unique_ptr<Collectives> collectives);
  Group(Group&& other) noexcept;
  Group& operator=(Group&& other) noexcept;
  ~Group();

  [[nodiscard]] Rank rank() const { return rank_; }
  [[nodiscard]] bool is_root() const { return rank_ == kRoot; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] RankRange ranks() const { return {size_}; }
  // What this rank has sent through this group so far.
  [[nodiscard]] std::uint64_t bytes_sent() const;
  [[nodiscard]] std::uint64_t messages_sent() const;

  // Returns a group of the same ranks for another thread. Call it before that thread starts.
  Group duplicate();

  // Runs `work`, which may use this group. If it throws on any rank, all throw SharedFailure.
  void together(FunctionRef<void()> work);
  // The same, and with no further message: whether `work` has returned true on any rank.
  bool any_together(FunctionRef<bool()> work);

  // Combines a value from each rank, and gives all of them the same bits. `merge(a, b)` must be associative.
  // It need not commute, since `a` is always of lower ranks than `b`.
  template <class T, class Merge>
  T reduce(T value, Merge const& merge) {
    return reduce_as(Operation::reduce, value, merge);
  }
  template <class T>
  T sum(T value) {
    return reduce_as(Operation::sum, value, [](T const& a, T const& b) { return a + b; });
  }
  template <class T>
  T max(T value) {
    return reduce_as(Operation::max, value, [](T a, T b) { return std::max(a, b); });
  }
  template <class T>
  T min(T value) {
    return reduce_as(Operation::min, value, [](T a, T b) { return std::min(a, b); });
  }
  bool any(bool value) { return max(value); }
  bool all(bool value) { return min(value); }
  // Gives every rank the root's value.
  template <class T>
  T from_root(T value) {
    return reduce_as(Operation::from_root, value, [](T const& first, T const& /*second*/) { return first; });
  }

  // Delivers the mail. Returns the sum of all ranks' `term`, which travels in the same messages.
  template <class T, class Term>
  Term exchange(Mail<T>& mail, Term term) {
    mail.in[rank_].clear();
    mail.in[rank_].swap(mail.out[rank_]);
    if (size_ == 1) return term;
    auto const outgoing = [&](Rank to) { return std::as_bytes(std::span(mail.out[to])); };
    auto const allocate = [&](Rank from, std::size_t bytes) {
      mail.in[from].resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(mail.in[from]));
    };
    Payloads const payloads{outgoing, allocate};
    auto const add = [](Term const& a, Term const& b) { return a + b; };
    run({call<T>(Operation::exchange), bytes_of(term), merger<Term>(add)}, &payloads);
    for (auto& items : mail.out) items.clear();
    return term;
  }
  // Delivers the mail, and returns how many items were posted over all ranks.
  template <class T>
  std::uint64_t exchange(Mail<T>& mail) {
    std::uint64_t posted = 0;
    for (auto const& items : mail.out) posted += items.size();
    return exchange(mail, posted);
  }

  // Gives every rank the items of all, in the order of the ranks.
  template <class T>
  std::vector<T> gather_everywhere(std::vector<T> const& items) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size_ == 1) return items;
    std::vector<T> joined;
    gather(call<T>(Operation::gather), std::as_bytes(std::span(items)), [&](std::size_t bytes) {
      joined.resize(bytes / sizeof(T));
      return std::as_writable_bytes(std::span(joined));
    });
    return joined;
  }
  // Gives the root the items of all, in the order of the ranks. The others get none.
  template <class T>
  std::vector<T> gather_at_root(std::vector<T> items) {
    Mail<T> mail(size_);
    mail.out[kRoot] = std::move(items);
    exchange(mail);
    return mail.take_all();
  }
  // Gives every rank the root's text.
  std::string broadcast(std::string const& text);

 private:
  friend Collectives;

  enum class Operation : std::uint8_t { reduce, sum, max, min, from_root, exchange, gather, duplicate, end };
  // What all ranks must have in common. Its place in the source is no part of that, since ranks may rightly
  // come to one collective by different branches.
  struct Call {
    Operation operation;
    bool of_reals;
    std::uint16_t item_bytes;
    bool operator==(Call const&) const = default;
  };
  struct Reduction {
    Call call;
    std::span<std::byte> value;
    FunctionRef<void(std::byte const* first, std::byte const* second, std::byte* merged)> merge;
  };
  struct Payloads {
    FunctionRef<ByteSpan(Rank to)> outgoing;
    FunctionRef<std::span<std::byte>(Rank from, std::size_t bytes)> allocate;  // called for each other rank
  };
  using Allocate = FunctionRef<std::span<std::byte>(std::size_t bytes)>;

  template <class T>
  static Call call(Operation operation) {
    return {operation, std::is_floating_point_v<T>, static_cast<std::uint16_t>(sizeof(T))};
  }
  template <class T>
  static std::span<std::byte> bytes_of(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return std::as_writable_bytes(std::span(&value, 1));
  }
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
  template <class T, class Merge>
  T reduce_as(Operation operation, T value, Merge const& merge) {
    if (size_ > 1) run({call<T>(operation), bytes_of(value), merger<T>(merge)}, nullptr);
    return value;
  }

  void run(Reduction const& reduction, Payloads const* payloads);
  void gather(Call call, ByteSpan mine, Allocate allocate);

  std::unique_ptr<Collectives> collectives_;
  Rank rank_;
  int size_;
};

// Collective. Returns `answer(owned)`, from each vertex's owner, in the order asked. The vertices need not be
// ghosts here.
template <class Answer>
auto ask_owners(Group& group, std::span<VertexId const> vertices, Answer const& answer) {
  using Reply = decltype(answer(Owned{}));
  Mail<Owned> questions(group.size());
  for (VertexId const v : vertices) questions.post(v.owner, v.index);
  group.exchange(questions);

  Mail<Reply> replies(group.size());
  for (Rank const from : group.ranks()) {
    for (Owned const v : questions.in[from]) replies.post(from, answer(v));
  }
  group.exchange(replies);

  std::vector<Reply> ordered;
  ordered.reserve(vertices.size());
  PerRank<std::size_t> taken(group.size());
  for (VertexId const v : vertices) ordered.push_back(replies.in[v.owner][taken[v.owner]++]);
  return ordered;
}

// Starts and ends MPI, for a program whose main() is Freshet's.
class MpiRuntime {
 public:
  MpiRuntime();
  ~MpiRuntime();

  // Both are collective. They give all ranks of the job, and those of them that run on this machine.
  static Group world();
  static Group this_host();
  // The MPI library's name and version. Works without an MpiRuntime.
  static std::string library();

 private:
  struct Environment;
  std::unique_ptr<Environment> environment_;
};

}  // namespace freshet
