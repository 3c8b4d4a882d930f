// Where the steps of --step end.
#pragma once

#include <freshet/options.hpp>
#include <freshet/window.hpp>

namespace date {
class time_zone;
}

namespace freshet {

// Steps have consecutive numbers, which are doubles since a time can be of any size.
class StepEnds {
 public:
  // The options have a step. Throws UsageError for a zone that there is not.
  explicit StepEnds(RunOptions const& options);

  [[nodiscard]] bool are_of_calendar() const { return length_.word != Length::Word::none; }
  // How many in a row may get a tick.
  [[nodiscard]] double most_in_gap() const;
  // Of a step that ends at most two before the one that holds this time, and no later.
  [[nodiscard]] double number_near(double time) const;
  // The latest time that it holds.
  [[nodiscard]] double last_of(double number) const;
  [[nodiscard]] StepSpan around(double time) const;

 private:
  Length length_;
  double window_;
  date::time_zone const* zone_;  // null for UTC
};

std::optional<Window> window_of(RunOptions const& options);

}  // namespace freshet
