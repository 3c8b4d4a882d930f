#include "io/checkpoint/added.hpp"

#include <algorithm>
#include <filesystem>

#include <freshet/keys.hpp>

#include "io/checkpoint/blocks.hpp"

namespace freshet {
namespace {

std::string added_path(std::string const& folder) { return folder + "/freshet-analyses"; }

// Up to format 2, these two left the weights out unless they were told otherwise.
void keep_unweighted(std::string& analysis) {
  std::string const kind = analysis.substr(0, analysis.find(':'));
  std::string_view const keys = std::string_view(analysis).substr(std::min(kind.size() + 1, analysis.size()));
  if ((kind == "pagerank" || kind == "communities") && !Keys(kind, keys).text("weighted"))
    analysis = kind + ':' + std::string(keys) + (keys.empty() ? "" : ",") + "weighted=false";
}

}  // namespace

std::vector<std::string> read_added(std::string const& folder) {
  std::vector<std::string> analyses;
  if (!std::filesystem::exists(added_path(folder))) return analyses;
  BlockReader file(added_path(folder));
  if (!file.next_block()) file.refuse("it is cut off");
  while (file.has_more_in_block()) analyses.emplace_back(file.take_bytes(file.take<std::uint64_t>()));
  if (file.version() < 3) std::ranges::for_each(analyses, keep_unweighted);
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
