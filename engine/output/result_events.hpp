// An analysis's `result` events, which --brief makes fewer and shorter.
#pragma once

#include "engine/output/run_context.hpp"

namespace freshet {

class ResultEvents {
 public:
  // `keys` are the analysis's own.
  ResultEvents(RunContext const& run, std::vector<std::string> keys) : run_(run), keys_(std::move(keys)) {}

  // Under --brief, one that comes too soon is held back, and the next takes its place.
  void publish(ResultEvent result);
  // The seconds until the one that is held back is due. Nothing if there is none.
  [[nodiscard]] std::optional<double> due_in() const;
  void publish_held();

 private:
  RunContext run_;
  std::vector<std::string> keys_;
  Facts keys_in_round_0_;
  std::optional<ResultEvent> held_;
  double published_at_ = 0;
};

}  // namespace freshet
