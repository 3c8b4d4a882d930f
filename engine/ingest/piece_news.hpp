// What exact trackers need of a piece beside its halves: where the clock rose, and the tape.
#pragma once

#include "engine/ingest/context.hpp"

namespace freshet {

// Nothing of it has been given when a piece is delivered. A tracker that needs it may be added in mid-piece.
class PieceNews {
 public:
  // Before each step that applies some of the piece. It is collective if a tracker needs something.
  void give(IngestContext const& in) {
    bool const wants_rises = in.writer.needs_rises() && !has_rises_;
    bool const wants_tape = in.analyses.needs().tape && !is_taped_;
    give(in, wants_rises, wants_tape);
    has_rises_ |= wants_rises;
    is_taped_ |= wants_tape;
  }

  static void give(IngestContext const& in, bool wants_rises, bool wants_tape) {
    if (!wants_rises && !wants_tape) return;
    std::vector<Instant> rises = in.streams.rises();
    if (wants_tape) in.writer.tape().add(in.streams.delivered(rises));
    if (wants_rises) in.writer.stage_rises(std::move(rises));
  }

 private:
  bool has_rises_ = false;
  bool is_taped_ = false;
};

}  // namespace freshet
