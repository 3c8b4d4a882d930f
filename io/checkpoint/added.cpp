#include "io/checkpoint/added.hpp"

#include <filesystem>

#include "io/checkpoint/blocks.hpp"
#include "io/checkpoint/migration.hpp"

namespace freshet {
namespace {

std::string added_path(std::string const& folder) { return folder + "/freshet-analyses"; }

}  // namespace

std::vector<std::string> read_added(std::string const& folder) {
  std::vector<std::string> analyses;
  if (!std::filesystem::exists(added_path(folder))) return analyses;
  BlockReader file(added_path(folder));
  if (!file.next_block()) file.refuse("it is cut off");
  while (file.has_more_in_block())
    analyses.push_back(
        migrate_analysis(std::string(file.take_bytes(file.take<std::uint64_t>())), file.version()));
  return analyses;
}

void write_added(std::string const& folder, std::vector<std::string> const& analyses) {
  if (analyses.empty()) {
    if (!std::filesystem::remove(added_path(folder))) return;
  } else {
    std::string block;
    for (std::string const& analysis : analyses) {
      put<std::uint64_t>(block, analysis.size());
      block += analysis;
    }
    BlockWriter file(added_path(folder));
    file.write(block);
    file.commit();
  }
  sync_folder(folder);
}

}  // namespace freshet
