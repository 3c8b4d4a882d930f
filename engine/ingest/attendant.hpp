// What ingest's thread does for the run's analyses, between batches.
#pragma once

#include "partition/writer.hpp"

namespace freshet {

// What ingest has before it, at the least.
enum class Backlog { none, file, live_changes };

class Attendant {
 public:
  // Local. If it has any on some rank, attend() is called on all, soon.
  [[nodiscard]] virtual bool has_business() const = 0;
  virtual void attend(Writer& writer, Backlog backlog) = 0;
  // Local. There will be no more such calls.
  virtual void close() = 0;

  // The same on every rank: how many vertices the analyses' keys name.
  [[nodiscard]] virtual std::uint64_t vertices_named() const = 0;
  [[nodiscard]] virtual Needs needs() const = 0;
  // Local. The graph has weights. Returns a notice, if some analysis ignores them and has not had one.
  virtual std::optional<std::string> hear_of_weights() = 0;
  // The same on every rank: whether some analysis is to use weights, once the graph has any.
  [[nodiscard]] virtual bool awaits_weights() const = 0;
  // Local, between two batches: the next may bring the first.
  virtual void start_weighing(Writer& writer) = 0;
  // Local. Some events have come with weights of their own.
  virtual void hear_of_weighted_events() = 0;
  // Local. Whether a tracker has yet to begin in this store, and cannot once it is replaced.
  [[nodiscard]] virtual bool awaits_tracker(Store const& store) const = 0;
  // Local. The store is about to be replaced.
  virtual void look_at(Store const& store) = 0;

 protected:
  ~Attendant() = default;
};

}  // namespace freshet
