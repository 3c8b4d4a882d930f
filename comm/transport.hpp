// Bytes between the ranks of one communicator, used by one thread. MPI gives one; the validity lab
// gives another, to run several ranks in lockstep in one process.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <freshet/group.hpp>

namespace freshet {

// A call that has to wait yields or sleeps, so that threads may outnumber cores.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual Rank rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  // Between two ranks, messages arrive in order. send() only starts one, whose bytes must stay until the next
  // receive() or complete() has returned.
  virtual void send(Rank to, ByteSpan message) = 0;
  virtual void receive(Rank from, std::vector<std::byte>& message) = 0;
  virtual void complete() = 0;

  // ---- Collective. Every rank knows the sizes of what it gets.

  // Returns a transport between the same ranks, for another thread.
  virtual std::unique_ptr<Transport> duplicate() = 0;
  virtual void all_to_all(PerRank<ByteSpan> const& outgoing,
                          PerRank<std::span<std::byte>> const& incoming) = 0;
  // Gathers in place. The part of rank r is from starts[r] to starts[r + 1].
  virtual void all_gather(std::span<std::byte> joined, std::span<std::size_t const> starts) = 0;
};

}  // namespace freshet
