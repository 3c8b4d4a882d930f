#include "engine/output/table_file.hpp"

#include <list>
#include <numeric>
#include <random>

#include <fmt/format.h>

namespace freshet {
namespace {

using WholeFiles = std::list<WholeFile>;

// Those of all ranks, or none. A rank's own disk may have a file of that name, so rank 0 marks its own.
std::vector<SharedFile> share_files(Group& group, WholeFiles const& open, std::string const& out,
                                    std::vector<std::string> const& files) {
  std::random_device random;
  std::string const mark = group.broadcast(fmt::format("{:08x}{:08x}", random(), random()));
  for (WholeFile const& file : open) file.mark(mark);
  group.all(true);
  std::vector<SharedFile> all;
  for (std::string const& file : files) {
    if (auto found = SharedFile::open(fmt::format("{}/{}", out, file), mark))
      all.push_back(std::move(*found));
  }
  if (!group.all(all.size() == files.size())) all.clear();
  return all;
}

void write_shares(Group& group, NameTable const& names, Table const& table, std::vector<SharedFile>& shared,
                  bool syncs) {
  std::uint64_t end = 0;
  auto const write = [&](std::string_view text) {
    std::vector<std::uint64_t> const sizes = group.gather_everywhere(std::vector<std::uint64_t>{text.size()});
    for (SharedFile const& file : shared)
      file.write(std::accumulate(sizes.begin(), sizes.begin() + number(group.rank()), end), text);
    end = std::accumulate(sizes.begin(), sizes.end(), end);
  };
  write(group.is_root() ? csv_header(table) : "");
  spell_rows(group, names, table, {}, kRowsInPart, write);
  for (SharedFile& file : shared) file.close(syncs);
  group.all(true);
}

}  // namespace

void write_table(Group& group, NameTable const& names, Table const& table, OutputFolder const* folder,
                 std::string const& out, std::vector<std::string> const& files, bool syncs) {
  WholeFiles open;
  if (group.is_root()) {
    for (std::string const& file : files) open.emplace_back(folder->claim(file));
  }
  std::vector<SharedFile> shared;
  if (group.sum(group.is_root() ? 0 : row_count(table)) > kRowsInPart)
    shared = share_files(group, open, out, files);
  if (!shared.empty()) {
    write_shares(group, names, table, shared, syncs);
  } else {
    auto const write_all = [&](std::string_view text) {
      for (WholeFile const& file : open) file.write(text);
    };
    write_all(csv_header(table));
    stream_rows(group, names, table, {}, write_all);
  }
  for (WholeFile& file : open) {
    if (syncs) file.sync();
    file.commit();
  }
}

}  // namespace freshet
