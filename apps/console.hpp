// A run's events, for a person: progress on a terminal, alerts as they come, and a summary at the end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <freshet/events.hpp>

namespace freshet {

class Console {
 public:
  // `width` is the terminal's. Without one, no progress is shown.
  explicit Console(std::optional<int> width) : width_(width) {}

  // What to print for an event. Notices and trouble are not for standard output, and give nothing.
  std::string show(Event const& event);
  // What takes the progress off the screen, so that something else can be printed.
  std::string clear();

 private:
  struct Followed {
    std::string label;
    std::optional<ResultEvent> latest;
    bool failed = false;
  };

  Followed& followed(std::string const& label);
  [[nodiscard]] std::string history(Summary const& summary) const;
  std::string redraw();
  [[nodiscard]] std::string freshness(Followed const& analysis) const;

  std::optional<int> width_;
  std::vector<Followed> analyses_;
  int ranks_ = 1;
  bool directed_ = false;
  IngestEvent ingest_{};
  Position resumed_{};
  std::string checkpoint_;  // its folder
  double rate_ = 0;
  double now_ = 0;
  double drawn_at_ = -1;
  std::size_t lines_drawn_ = 0;
};

}  // namespace freshet
