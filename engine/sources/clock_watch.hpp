// Notices a time that looks wrong, and has emptied the window; and lines that are far out of order.
#pragma once

#include <string>
#include <vector>

#include <freshet/function_ref.hpp>
#include <freshet/window.hpp>

#include "partition/change.hpp"

namespace freshet {

// A gap in the stream empties the window too, and is no news. A jump is suspect if it is of many years, or if
// most of the lines after it are too old for the window. Each rank watches the changes that it reads.
class ClockWatch {
 public:
  // `inherited` is the clock that a checkpoint or an earlier source left.
  ClockWatch(Window window, double inherited);

  // The block has its clocks. `place(i)` starts a notice about one of its changes.
  void look(ChangeBlock const& block, FunctionRef<std::string(std::size_t)> place,
            std::vector<std::string>& notices);

 private:
  void tell(std::vector<std::string>& notices);

  Window window_;
  double suspect_time_;  // of the last change that emptied the window
  std::string suspect_place_;
  int stale_lead_ = 0;  // since then, the lines that were too old less the others
  int until_next_ = 0;  // good lines in a row, before another notice
  std::uint64_t timed_ = 0;
  std::uint64_t too_old_ = 0;
  bool has_told_ = false;
};

}  // namespace freshet
