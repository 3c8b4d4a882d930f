// The changes that a host pushes on one rank, on their way to ingest.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>

#include <freshet/engine.hpp>
#include <freshet/group.hpp>

#include "io/source.hpp"
#include "io/speller.hpp"

namespace freshet {

class Inbox {
 public:
  // ---- From the host's threads; see Engine.

  bool push(std::span<PushedChange const> changes);
  bool wait_for_room(double seconds);
  bool flush();
  // No more will be pushed. What is here is still read.
  void close();

  // ---- From ingest.

  // All ranks' inboxes as one live source. Its reads are collective. It comes before any push.
  std::unique_ptr<Source> source(Group& group, std::string_view name_rule);
  // No more will be read.
  void abandon();

 private:
  class Reader;

  [[nodiscard]] bool has_room() const;

  Speller speller_{""};
  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable emptied_;
  ChangeBlock block_;
  std::uint64_t pushed_ = 0;
  std::uint64_t ordered_ = 0;  // of those, how many are in a piece that every rank has read
  bool closed_ = false;
  bool abandoned_ = false;
};

}  // namespace freshet
