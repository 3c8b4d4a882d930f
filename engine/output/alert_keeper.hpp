// Puts rank 0's alerts into the spool, each once however often the run is resumed, and notes there what a
// resume must know to make the rest. docs/architecture.md says why none is lost or repeated.
#pragma once

#include <set>

#include <freshet/engine.hpp>

#include "engine/output/publisher.hpp"
#include "io/alerts/spool.hpp"
#include "io/output/folder.hpp"

namespace freshet {

class AlertKeeper {
 public:
  // An analysis with exact alerts, which are all in the spool up to `from`.
  struct Watched {
    std::string text;  // as after -a
    Position from;
    Position began = from;
  };
  // What is left to do with an alert that the publisher delivers.
  struct Fate {
    bool is_for_events_file = true;
    bool is_recent = true;
  };

  // `saved` is the position of the checkpoint that the run goes on from. Changes no file.
  AlertKeeper(RunOptions const& options, Host const& host, std::optional<Position> saved, Control& control);

  [[nodiscard]] Spool& spool() { return spool_; }
  // Tells the numbers of these alerts from those of another spool's.
  [[nodiscard]] std::int64_t birth() const { return birth_; }

  // ---- From ingest's thread, before the stream, in this order.

  // Those that the run before had.
  [[nodiscard]] std::vector<Watched> unfinished() const;
  // The furthest position that an alert or an analysis's start has shown.
  [[nodiscard]] Position shown() const { return shown_; }
  // After the `start` event: publishes the alerts that the listeners have yet to hear. The spool has all up
  // to `position`.
  void start(Position position, Publisher& publisher, OutputFolder const* folder);

  // ---- From ingest's thread.

  // The run has these analyses with exact alerts from now on. Returns when that is on the disk.
  void watch(std::vector<std::string> const& texts, Position position);
  [[nodiscard]] bool watches_any() const { return !watched_.empty(); }

  // ---- From a publisher's thread.

  void hear(Event const& event);
  // `line` is its JSON.
  Fate take(AlertEvent const& alert, std::string_view line);
  // After some of those.
  void write();
  // After that, once events.jsonl and the listeners have them too.
  void note_told();
  // All exact alerts up to there have been taken.
  void mark(Position position);

  // ---- From any thread.

  [[nodiscard]] Position marked() const { return marked_; }
  // Waits until the spool and events.jsonl are on the disk.
  void sync();

 private:
  void retell(Publisher& publisher);
  [[nodiscard]] bool is_heard() const;

  Host const& host_;
  Control& control_;
  std::string events_path_;
  Spool spool_;
  std::optional<Position> saved_;
  std::int64_t birth_;
  Position shown_{};
  std::vector<Watched> watched_;
  OutputFolder const* folder_ = nullptr;
  std::atomic<Position> marked_{};

  // The publisher's.
  std::vector<AlertId> known_;     // in order: those past the checkpoint that earlier runs have kept
  std::set<std::string> resumed_;  // the labels whose `initial` alerts are those of a resume
  std::optional<std::vector<AlertId>> retold_;  // while it retells: those that events.jsonl has, in order
  Spool::Batch batch_;
  std::uint64_t offered_ = 0;  // of those
  bool has_untold_ = false;
  std::pair<Position, std::uint64_t> noted_{};  // the mark that the spool has, and its count then
  std::string words_;
};

}  // namespace freshet
