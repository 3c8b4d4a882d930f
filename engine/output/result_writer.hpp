// Hands a round's result on: to alerts, files, the host's receiver, and last an event.
#pragma once

#include "engine/run_context.hpp"
#include "kernels/rounds/driver.hpp"

namespace freshet {

class ResultWriter {
 public:
  ResultWriter(RunContext const& run, AnalysisPlan const& plan, Group& group, Driver& driver)
      : run_(run), plan_(plan), group_(group), driver_(driver) {}

  // The driver's last round. `covered` is the position of the one before.
  void publish(ResultEvent result, Position covered);

 private:
  void publish_alerts(ResultEvent const& result, Position covered);
  void write(Table const& table, std::vector<std::string> const& files, bool final);

  RunContext const& run_;
  AnalysisPlan const& plan_;
  Group& group_;
  Driver& driver_;
};

}  // namespace freshet
