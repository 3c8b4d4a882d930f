#include "io/output/folder.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/output/rejected_lines.hpp"

namespace freshet {
namespace {

namespace fs = std::filesystem;

constexpr char const* kListFile = ".freshet-files";

constexpr std::string_view kHistory = "history.csv";

// LABEL.csv, LABEL.history.csv, LABEL.ROUND.csv or LABEL.ROUND.edges.csv.
bool is_result_of(std::string_view name, std::string const& label) {
  if (!name.starts_with(label + '.')) return false;
  name.remove_prefix(label.size() + 1);
  std::size_t const digits = std::min(name.find_first_not_of("0123456789"), name.size());
  return digits == 0 ? name == "csv" || name == kHistory
                     : name.substr(digits) == ".csv" || name.substr(digits) == ".edges.csv";
}

std::set<std::string> read_list(fs::path const& folder) {
  std::set<std::string> names;
  std::ifstream list(folder / kListFile);
  for (std::string name; std::getline(list, name);) names.insert(name);
  return names;
}

[[noreturn]] void refuse_in_the_way(fs::path const& file, std::string_view choice) {
  throw Error(fmt::format("{} is in the way, and Freshet did not write it; move it, or choose another {}",
                          file.string(), choice));
}

}  // namespace

OutputFolder::OutputFolder(std::string path, std::vector<std::string> const& labels,
                           std::vector<std::string> const& growing, std::vector<std::string> const& inputs,
                           bool resumes, bool may_reject) try
    : path_(std::move(path)), lock_(path_, "out") {
  std::set<std::string> const ours = read_list(path_);
  std::vector<fs::path> outdated;
  std::string kept;  // the new list
  for (fs::directory_entry const& entry : fs::directory_iterator(path_)) {
    std::string const name = entry.path().filename();
    auto const is_result = [&](std::string const& label) { return is_result_of(name, label); };
    auto const is_this = [&](std::string const& input) {
      std::error_code no_such_file;
      return fs::equivalent(input, entry, no_such_file);
    };
    if (ours.contains(name) && std::ranges::any_of(inputs, is_this)) {
      throw Error(
          fmt::format("{} is an input, and a new run in that folder would remove it; choose another --out",
                      entry.path().string()));
    }
    bool const is_wanted = std::ranges::any_of(labels, is_result);
    bool const grows = name.ends_with('.' + std::string(kHistory)) || std::ranges::count(growing, name) > 0;
    if (resumes && ours.contains(name) && (!is_wanted || grows)) {
      kept += name + '\n';
    } else if (ours.contains(name) || WholeFile::final_name(name) != name) {
      outdated.push_back(entry);
    } else if (name == kEventsFile || is_wanted || (may_reject && name == RejectedLines::kFileName)) {
      refuse_in_the_way(entry, "--out");
    }
  }
  for (fs::path const& file : outdated) fs::remove(file);
  WholeFile list(path_ + '/' + kListFile);
  list.write(kept);
  list.commit();
  list_.emplace(path_ + '/' + kListFile, OutputFile::Existing::append);
  events_.emplace(claim(kEventsFile), OutputFile::Existing::append);
  drop_torn_line(events_path(path_));
} catch (fs::filesystem_error const& error) {
  throw Error(fmt::format("cannot use {} for --out: {}", error.path1().string(), error.code().message()));
}

void OutputFolder::admit(std::string const& label) const {
  std::vector<fs::path> results;
  for (fs::path const& file : fs::directory_iterator(path_)) {
    if (is_result_of(file.filename().string(), label)) results.push_back(file);
  }
  std::set<std::string> const ours = results.empty() ? std::set<std::string>() : read_list(path_);
  for (fs::path const& file : results) {
    if (!ours.contains(file.filename())) refuse_in_the_way(file, "label with as=");
  }
  for (fs::path const& file : results) fs::remove(file);
}

void OutputFolder::close() {
  for (OutputFile* const file : {&events_.value(), &list_.value()}) {
    file->sync();
    file->close();
  }
  sync_folder(path_);
}

std::string OutputFolder::claim(std::string const& name) const {
  list_->write(name + '\n');
  return path_ + '/' + name;
}

}  // namespace freshet
