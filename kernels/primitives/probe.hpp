// Lets the validity lab and the tests act between a kernel's reads of the live graph.
#pragma once

#include "partition/types.hpp"

namespace freshet {

class Probe {
 public:
  enum class Moment {
    before_row,  // nothing of the row has been read
    within_row,  // the reader holds the row's array, and has not scanned it
    after_row,   // it has, and has not yet looked at the log
    degree,      // before a row's count of halves is read
  };

  virtual ~Probe() = default;
  // Called on the reading thread.
  virtual void at(Moment moment, Owned v, Side side) = 0;
  // Before the round reads how far the writer has come, or whether it has met a weight.
  virtual void before_progress() {}
};

}  // namespace freshet
