// rejected.txt: the lines that a run has skipped as bad, so that they can be mended and sent again.
#pragma once

#include <functional>
#include <optional>

#include "io/output/files.hpp"

namespace freshet {

class RejectedLines {
 public:
  static constexpr char const* kFileName = "rejected.txt";
  static constexpr std::uint64_t kMostBytes = 64 << 20;

  // `claim` gives the file's path, and is called when the first line comes. Lines go after any that are
  // there.
  explicit RejectedLines(std::function<std::string()> claim) : claim_(std::move(claim)) {}

  // Each line has its end. Returns a notice, once, if some are left out since the file is full.
  std::optional<std::string> add(std::string_view lines);

 private:
  std::function<std::string()> claim_;
  std::string path_;
  bool has_told_ = false;
};

}  // namespace freshet
