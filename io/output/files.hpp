// Writing to files. Every failure throws Error, with the file's name and the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <freshet/io.hpp>

#include "io/transport/bytes.hpp"

namespace freshet {

// Who may read a new file or folder: whoever the umask lets, or its owner alone.
enum class Access { usual, owner };

// Unbuffered: what write() has returned from is with the system.
class OutputFile {
 public:
  enum class Existing { truncate, append };
  explicit OutputFile(std::string path, Existing existing = Existing::truncate,
                      Access access = Access::usual);

  void write(std::string_view bytes) const;
  // Waits until it is on the disk.
  void sync() const;
  // A network file system may report a failed write only here.
  void close();

 private:
  std::string path_;
  Descriptor descriptor_;
};

// A file that appears whole or not at all. Until commit() it has a hidden name beside its own.
class WholeFile {
 public:
  explicit WholeFile(std::string path, Access access = Access::usual);
  WholeFile(WholeFile const&) = delete;
  ~WholeFile();

  void write(std::string_view bytes) const { file_.write(bytes); }
  void sync() const { file_.sync(); }
  // Before any write, which goes over it: puts a short text at the start, for SharedFile.
  void mark(std::string_view text) const;
  void commit();

  // The name that a hidden file was to get. Any other name stays as it is.
  static std::string_view final_name(std::string_view name);

 private:
  std::string path_;
  OutputFile file_;
};

// A WholeFile before its commit, to which several processes write, perhaps on several machines.
class SharedFile {
 public:
  // Nothing unless this process can write to the one that has the mark.
  static std::optional<SharedFile> open(std::string const& path, std::string_view mark);

  void write(std::uint64_t offset, std::string_view bytes) const;
  void close(bool syncs);

 private:
  SharedFile(std::string path, Descriptor descriptor)
      : path_(std::move(path)), descriptor_(std::move(descriptor)) {}

  std::string path_;
  Descriptor descriptor_;
};

// Makes an empty file for its owner alone, and returns its path. The caller removes it once it has opened it.
std::string make_temporary_file();

// Makes a folder, and those above it, unless they are there, and waits until that is on the disk. Throws
// std::filesystem::filesystem_error.
void make_folder(std::string const& path, Access access);
// Puts the names of a folder's files on the disk, where the file system can be asked to.
void sync_folder(std::string const& path);

// Takes off a last line that has no line end, as a killed run can leave it.
void drop_torn_line(std::string const& path);

}  // namespace freshet
