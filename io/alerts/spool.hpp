// The alerts on rank 0's disk, in the order in which they were made. See docs/alerts.md for the format.
//
// Between them stand *notes*, each a key with a value that holds until the next. One kind is a *cursor*: how
// far some reader has come. A note is written after what it speaks of, so whatever a crash leaves is true.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <freshet/function_ref.hpp>

#include "io/alerts/alert_id.hpp"
#include "io/output/files.hpp"

namespace freshet {

// Any thread may call it. Failures throw Error, and after a failed write nothing more is written.
class Spool {
 public:
  using Offset = std::uint64_t;  // counts all bytes that it has ever held
  static constexpr std::size_t kRecent = 10'000;

  struct Entry {
    AlertId id;
    bool is_for_destinations;
    std::string_view words;  // as a string of JSON
    std::string_view event;  // with its line end
  };
  using Visit = FunctionRef<void(Entry const&, Offset end)>;

  // Alerts on their way in.
  class Batch {
   public:
    void add(Entry const& entry);
    [[nodiscard]] bool is_empty() const { return count_ == 0; }
    [[nodiscard]] std::size_t bytes() const { return lines_.size(); }

   private:
    friend Spool;
    std::string lines_;
    std::uint64_t count_ = 0;
    Position furthest_{};
  };

  // Reads what the folder has, and changes nothing yet. Without a folder its files have no name, and go when
  // the process does. It is likely to hold `most_bytes` at most.
  Spool(std::string folder, std::uint64_t most_bytes);

  [[nodiscard]] bool is_lasting() const { return !folder_.empty(); }
  // Past a tear in the middle, as a power cut can leave it.
  [[nodiscard]] std::uint64_t dropped_bytes() const { return dropped_bytes_; }
  [[nodiscard]] Offset opened_at() const { return opened_at_; }
  // It takes no lock, which a writer may hold while it waits for the disk.
  [[nodiscard]] Offset end() const { return end_; }
  // How many alerts it has ever had.
  [[nodiscard]] std::uint64_t count() const;

  // Empties the batch.
  void append(Batch& batch);
  // An empty value is none. It has no line end.
  [[nodiscard]] std::string note(std::string const& key) const;
  void set_note(std::string const& key, std::string const& value);
  [[nodiscard]] std::map<std::string, Offset> cursors() const;
  void set_cursor(std::string const& reader, std::optional<Offset> offset);

  // Visits some of the alerts from there on, and returns where it has stopped.
  Offset read(Offset from, Visit visit) const;
  void read_all(Offset from, Visit visit) const;
  // The last kRecent, whose offsets are not given.
  void read_recent(Visit visit) const;
  // Whether a reader at `from` has something to read, within that time.
  [[nodiscard]] bool wait_for_more(Offset from, double seconds, std::atomic<bool> const& stop) const;
  void wake_readers() const;
  // Whether a file ends between the two, which the reader alone may be keeping.
  [[nodiscard]] bool has_seam(Offset from, Offset to) const;

  void sync();
  // A resume needs no alert up to that position. Files go once all cursors have passed them.
  void release_until(Position saved);
  // Takes back all that has been written since it was opened.
  void roll_back();

 private:
  struct Segment {
    std::string path;
    Offset start;
    File file;
    std::uint64_t size = 0;  // of its whole lines
    Position furthest{};
  };

  void scan(Segment& segment, bool is_last);
  void write(std::string_view lines);
  void put_note(std::string const& key, std::string const& value);
  void start_segment();
  void open_last();
  void trim();
  [[nodiscard]] std::deque<std::string> recent_lines() const;
  [[nodiscard]] Offset end_of_last() const {
    return segments_.empty() ? 0 : segments_.back()->start + segments_.back()->size;
  }

  std::string folder_;
  std::uint64_t segment_bytes_;
  std::uint64_t dropped_bytes_ = 0;
  Offset opened_at_ = 0;
  std::atomic<Offset> end_ = 0;

  mutable std::mutex mutex_;
  mutable std::condition_variable grown_;
  std::deque<std::shared_ptr<Segment>> segments_;
  std::shared_ptr<OutputFile> last_;  // once it has been written to
  std::uint64_t head_bytes_ = 0;      // of that one
  std::map<std::string, std::string> notes_;
  std::uint64_t count_ = 0;
  Offset wanted_ = 0;  // readers are to come this far: past all alerts, and into the last segment
  Position released_{};
  std::string failure_;
};

}  // namespace freshet
