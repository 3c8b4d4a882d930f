// What the parts of one rank's ingest share. All of it belongs to ingest's thread.
#pragma once

#include "engine/checkpoints/checkpoints.hpp"
#include "engine/rounds/analyses.hpp"
#include "engine/sources/streams.hpp"

namespace freshet {

struct IngestContext {
  Group& group;
  RunOptions const& options;
  Control& control;
  Publisher& publisher;
  Streams& streams;
  Writer& writer;
  Analyses& analyses;
  Checkpoints* checkpoints;  // with --checkpoint

  // The stream's clock at the latest batch's end.
  [[nodiscard]] double clock() const { return writer.store().progress.latest().clock; }
};

}  // namespace freshet
