// Keeps a folder to one run at a time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/output/files.hpp"

namespace freshet {

// A record lock on a hidden file, which is what NFS and Lustre share between hosts. It ends with the process,
// however that ends.
class FolderLock {
 public:
  // Makes the folder, for the option of that name. Throws Error if it cannot be written, or if another run
  // has it.
  FolderLock(std::string const& folder, std::string_view option, Access access = Access::usual);
  FolderLock(FolderLock const&) = delete;
  ~FolderLock();

  [[nodiscard]] static bool is_held(std::string const& folder, std::string_view option);

  // Says so if the file system has no locks.
  [[nodiscard]] std::vector<std::string> const& notices() const { return notices_; }

 private:
  [[nodiscard]] bool has_named_file() const;

  std::string path_;
  Descriptor file_{-1};
  std::vector<std::string> notices_;
};

}  // namespace freshet
