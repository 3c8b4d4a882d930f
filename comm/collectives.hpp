// A Group's collectives, on bytes.
//
// Each starts with the same step, so that a rank that fails, or that has reached another collective, meets
// the others there. It is a recursive doubling that carries a verdict, the value to reduce, the sizes of all
// payloads, and short payloads themselves. Longer payloads follow in one of MPI's collectives.
//
// The step is made by hand because that measures faster (docs/performance.md, "Collectives"). On two ranks,
// an MPI_Iallreduce that keeps the order of the ranks takes over 1.5 times as long, and a short exchange by
// that, MPI_Ialltoall and MPI_Ialltoallv over 3 times.
#pragma once

#include <freshet/group.hpp>

#include "comm/transport.hpp"

namespace freshet {

// The methods that are not const are collective.
class Collectives {
 public:
  explicit Collectives(std::unique_ptr<Transport> transport)
      : transport_(std::move(transport)), rank_(transport_->rank()), size_(transport_->size()) {}

  [[nodiscard]] Rank rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }
  [[nodiscard]] std::uint64_t messages_sent() const { return messages_sent_; }

  std::unique_ptr<Collectives> duplicate() { return std::make_unique<Collectives>(transport_->duplicate()); }
  // The common step alone. Like the others, it throws SharedFailure if some rank has failed.
  void barrier(Group::Operation operation);
  // Reduces a value, and delivers the payloads unless they are null.
  void run(Group::Reduction const& reduction, Group::Payloads const* payloads);
  void gather(Group::Call call, ByteSpan mine, Group::Allocate allocate);
  // Joins whichever collective the other ranks have reached, and throws SharedFailure on all.
  [[noreturn]] void fail(std::string message, bool usage);

 private:
  using Reduction = Group::Reduction;
  enum class Verdict : std::uint8_t { fine, error, usage_error };
  struct Header;

  static std::string describe(Group::Call call, std::size_t value_bytes);
  void add_envelope(Rank to, ByteSpan payload);
  void agree_or_throw(Reduction const& reduction);
  void agree(Reduction const& reduction);
  void send(int to, Reduction const& reduction, FunctionRef<bool(int)> goes_there);
  void receive(int from, Reduction const& reduction, bool replace);
  void deliver(Group::Payloads const& payloads);

  std::unique_ptr<Transport> transport_;
  Rank rank_;
  int size_;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t messages_sent_ = 0;

  // The state of the collective under way.
  Verdict verdict_ = Verdict::fine;
  bool has_long_ = false;  // some rank has a payload that is too long to travel with its envelope
  std::string failure_;
  std::vector<std::byte> envelopes_;  // of the payloads that are passing through this rank
  std::vector<bool> has_sent_;        // by rank, a payload to this one
  std::vector<std::byte> staying_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
};

}  // namespace freshet
