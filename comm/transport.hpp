// Bytes between the ranks of one communicator, used by one thread. MPI gives one; the validity lab
// gives another, to run several ranks in lockstep in one process.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "partition/types.hpp"

namespace freshet {

using ByteSpan = std::span<std::byte const>;

// Between two ranks, notes arrive in order, and so does bulk.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual Rank rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // Collective: the same ranks, for another thread.
  virtual std::unique_ptr<Transport> duplicate() = 0;

  // These only start a transfer. Their buffers are in use until complete().
  virtual void send_note(Rank to, ByteSpan note) = 0;
  virtual void send_bulk(Rank to, ByteSpan data) = 0;
  virtual void expect_bulk(Rank from, std::span<std::byte> room) = 0;

  // These wait, also for all that was started, without holding on to the core.
  virtual void receive_note(Rank from, std::vector<std::byte>& note) = 0;
  virtual void complete() = 0;
};

}  // namespace freshet
