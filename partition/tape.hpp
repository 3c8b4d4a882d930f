// The changes that have come to a rank, by name, for trackers that need every insertion. The log will not do
// for those: it leaves out repeats that change nothing, and its indices go with their store.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <freshet/window.hpp>

#include "partition/change.hpp"

namespace freshet {

class Tape {
 public:
  // As routing has brought them. A change's position is `base` + its index + 1.
  struct Part {
    ChangeBlock block;
    Position base;
  };
  struct Piece {
    std::vector<Part> parts;     // in order
    std::vector<Instant> rises;  // its start, and where the clock went up on any rank
    Position end;
  };

  struct Insertion {
    Position position;
    std::uint32_t rise;  // the last of its Stretch up to there
    bool is_void;        // a loop, or too old for the window
    Name source;
    Name target;
    Rank source_owner;
    Rank target_owner;
    double time;
  };
  // Some consecutive positions, which are the same on all ranks. Its names last until the next is read.
  struct Stretch {
    std::vector<Instant> rises;  // the first is the instant before it
    std::vector<Insertion> insertions;
    Position end{};
  };

  // For one tracker's thread.
  class Reader {
   public:
    // With a `limit` it is overtaken once it is so many changes behind.
    Reader(Position position, std::optional<std::uint64_t> limit, std::optional<Window> window, int ranks)
        : limit_(limit), window_(std::move(window)), ranks_(ranks), position_(position) {}

    [[nodiscard]] Position position() const { return position_; }
    // The next stretch, up to a finished batch's end at most. Null if it is there already. Throws Error if
    // it has been overtaken.
    Stretch const* read(Position until);
    void skip_until(Position position) { position_ = std::max(position_, position); }
    [[nodiscard]] bool is_overtaken() const;

   private:
    friend Tape;
    void add(std::shared_ptr<Piece const> const& piece);
    std::shared_ptr<Piece const> next_piece();
    void add_insertions(Part const& part, Position until);

    std::optional<std::uint64_t> limit_;
    std::optional<Window> window_;
    int ranks_;
    Position position_;
    Stretch stretch_;
    std::vector<std::shared_ptr<Piece const>> in_use_;  // by that
    mutable std::mutex mutex_;
    std::deque<std::shared_ptr<Piece const>> pieces_;
    Position lost_until_{};
  };

  // ---- For the writer.

  // Between two batches. It gets the rest of the latest piece too, and is served for as long as it lives.
  void admit(std::shared_ptr<Reader> const& reader);
  // Before any of its changes is applied.
  void add(Piece piece);

 private:
  std::vector<std::weak_ptr<Reader>> readers_;
  std::shared_ptr<Piece const> latest_;
};

}  // namespace freshet
