// The analyses that requests have added. The checkpoint's folder lists them, so that a resume brings them
// back.
#pragma once

#include "engine/output/alert_keeper.hpp"
#include "engine/rounds/analyses.hpp"

namespace freshet {

class AddedAnalyses {
 public:
  AddedAnalyses(Group& group, RunOptions const& options, Analyses& analyses, Control const& control,
                std::optional<AlertKeeper>& keeper)
      : group_(group), options_(options), analyses_(analyses), control_(control), keeper_(keeper) {}

  // On a resume, before the threads are made: enrols those of the list. Returns notices.
  std::vector<std::string> bring_back();
  // Writes the list, after an analysis has come or been told to go, and tells the keeper of alerts.
  void save();

 private:
  Group& group_;
  RunOptions const& options_;
  Analyses& analyses_;
  Control const& control_;
  std::optional<AlertKeeper>& keeper_;         // on rank 0
  std::vector<std::string> not_brought_back_;  // they stay listed, until another takes the label
};

}  // namespace freshet
