// One rank's part of a run: its store, its threads, and the order in which they start and end.
#pragma once

#include <deque>

#include <freshet/engine.hpp>

#include "engine/http/service.hpp"
#include "engine/ingest/ingest.hpp"
#include "engine/rounds/analysis_thread.hpp"

namespace freshet {

class Run {
 public:
  // Checks the options, and opens the sources.
  Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox);

  // The calling thread becomes the rank's writer.
  Summary go();
  // Local, from any thread.
  void cancel(std::string const& reason) { control_.cancel(reason); }

 private:
  [[nodiscard]] std::vector<std::string> labels() const;
  void open_output();
  void notify(std::vector<std::string> const& notices);
  std::vector<Listener> listeners();
  void make_analyses(Arrivals const& arrivals);
  void stream(Arrivals& arrivals);
  void fail_if_cancelled();
  Summary summarise();

  // In the order in which faults should come to light.
  Group& group_;
  RunOptions const& options_;
  Host const& host_;
  std::vector<AnalysisPlan> plans_;
  Inputs inputs_;
  Store store_;
  std::optional<OutputFolder> folder_;
  Control control_;
  std::optional<HttpService> http_;
  Publisher publisher_;
  Ingest ingest_;
  std::deque<AnalysisThread> analyses_;
};

}  // namespace freshet
