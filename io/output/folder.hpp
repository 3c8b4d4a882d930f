// The folder of `--out`. It lists the files that Freshet wrote there, so that a later run replaces
// those and no others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/output/files.hpp"

namespace freshet {

class OutputFolder {
 public:
  // Makes the folder, and removes an earlier run's files. Throws Error, with nothing removed, if one of
  // those is among `inputs`, or if somebody else's file has a name that this run would write. A run that
  // `resumes` adds to the earlier events, and removes only the results under its own labels.
  OutputFolder(std::string path, std::vector<std::string> const& labels,
               std::vector<std::string> const& inputs, bool resumes);

  void add_event(std::string_view line) const { events_.value().write(line); }

  // Lists a file as Freshet's, and returns its path. Any thread may call it.
  [[nodiscard]] std::string claim(std::string const& name) const;

 private:
  std::string path_;
  std::optional<OutputFile> list_;
  std::optional<OutputFile> events_;
};

}  // namespace freshet
