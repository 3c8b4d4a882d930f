// Appends to the journal, and syncs it in groups on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"
#include "io/journal/record.hpp"

namespace freshet::journal {

class Writer {
 public:
  // The folder has a checkpoint at `saved`, and no journal. `on_durable` is called on the thread that syncs.
  Writer(std::string folder, Position saved, std::function<void(Position)> on_durable);
  // Syncs what it can.
  ~Writer();

  // ---- From one thread. After a write or a sync has failed, these throw its Error, and nothing is written.

  // Returns when the record is with the system. First waits while an older one is 100 ms old and not synced.
  void append(Record record);
  void check() const;

  // The next record starts another segment, so that a checkpoint can replace those before it.
  void end_segment();
  [[nodiscard]] std::uint64_t segment_bytes() const { return segment_bytes_; }

  // From any thread: removes the ended segments that have nothing past a checkpoint.
  void cut(Position saved);

 private:
  struct Segment {
    std::string path;
    OutputFile file;
    Position end{};
    bool is_synced = false;  // or being synced
    bool is_listed = false;  // its name is on the disk
  };

  void write(Segment& segment, Record const& record);
  void keep_syncing();
  void sync(std::unique_lock<std::mutex>& lock);

  std::string folder_;
  std::function<void(Position)> on_durable_;
  std::uint64_t segments_made_ = 0;
  std::uint64_t segment_bytes_ = 0;  // of the open one, or 0 if there is none

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Segment>> segments_;
  bool last_is_open_ = false;
  Position written_;
  Position durable_;
  std::optional<Stopwatch> waiting_;  // since the first record that no sync has taken up
  std::optional<Stopwatch> syncing_;  // since the first of those that one has
  std::string failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace freshet::journal
