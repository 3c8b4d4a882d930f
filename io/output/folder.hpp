// The folder of `--out`. It lists the files that Freshet wrote there, so that a later run replaces
// those and no others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/output/files.hpp"
#include "io/output/folder_lock.hpp"

namespace freshet {

class OutputFolder {
 public:
  // Makes the folder, and removes an earlier run's files. Throws Error, with nothing removed, if another run
  // has the folder, if one of those is among `inputs`, or if somebody else's file has a name that this run
  // would write. A run that `resumes` adds to the earlier events, histories and `growing` files, and removes
  // only the other results under its own labels.
  OutputFolder(std::string path, std::vector<std::string> const& labels,
               std::vector<std::string> const& growing, std::vector<std::string> const& inputs, bool resumes,
               bool may_reject);

  // For an analysis that is added: removes the results that Freshet wrote under its label. Throws Error, with
  // nothing removed, if somebody else's file has such a name.
  void admit(std::string const& label) const;

  [[nodiscard]] static std::string events_path(std::string const& folder) {
    return folder + '/' + kEventsFile;
  }
  // Whether a run has that folder now.
  [[nodiscard]] static bool is_in_use(std::string const& folder) {
    return FolderLock::is_held(folder, "out");
  }
  void add_events(std::string_view lines) const { events_.value().write(lines); }
  // The same after a failure, which may have cut the last line off.
  void add_last_event(std::string_view line) const {
    drop_torn_line(events_path(path_));
    add_events(line);
  }
  void sync_events() const { events_.value().sync(); }

  // Lists a file as Freshet's, and returns its path. Any thread may call it.
  [[nodiscard]] std::string claim(std::string const& name) const;

  [[nodiscard]] std::vector<std::string> const& notices() const { return lock_.notices(); }
  // After the last event. Waits until the events and the files' names are on the disk.
  void close();

 private:
  static constexpr char const* kEventsFile = "events.jsonl";

  std::string path_;
  FolderLock lock_;
  std::optional<OutputFile> list_;
  std::optional<OutputFile> events_;
};

}  // namespace freshet
