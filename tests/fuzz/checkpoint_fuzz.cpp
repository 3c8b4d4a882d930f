// libFuzzer target for the checkpoint's readers. The input is read as a file, and as the one block of a
// file with a right checksum, which no mutation would hit by chance. Each is refused or read in bounds.
#include <freshet/error.hpp>

#include "io/checkpoint/manifest.hpp"
#include "io/checkpoint/part.hpp"
#include "io/journal/record.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace freshet {
namespace {

void try_manifest(std::string const& path) try {
  Manifest const manifest = read_manifest(path);
  require(!manifest.streams.empty() && !manifest.parts.empty());
} catch (Error const&) {
}

void try_part(std::string const& path, Seal seal) try {
  ChangeBlock block;
  for (PartReader part(path, seal); part.read(block);) {
    require(block.weights.size() == block.changes.size() && block.times.size() == block.changes.size());
    for (Change const& change : block.changes) {
      Name const name = block.texts.unpack(change.target);
      require(!name.is_text() || Name::of(name.text) == name);
    }
  }
} catch (Error const&) {
}

// What a record's changes decode to must be encoded and decoded as the same.
void try_journal_changes(std::string_view bytes) try {
  ChangeBlock block;
  Offsets offsets;
  journal::decode(bytes, 0, block, offsets);
  std::vector<char> again;
  journal::encode(block, again);
  ChangeBlock same;
  journal::decode({again.data(), again.size()}, 0, same, offsets);
  require(same.changes.size() == block.changes.size() && same.texts.bytes == block.texts.bytes);
} catch (Error const&) {
}

}  // namespace
}  // namespace freshet

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace freshet;
  std::string_view const bytes(reinterpret_cast<char const*>(data), size);
  std::string const raw = as_file(bytes);
  try_manifest(raw);
  try_part(raw, {});
  try_journal_changes(bytes);

  std::string const framed = "framed-checkpoint";
  BlockWriter file(framed);
  file.write(bytes);
  Seal const seal = file.commit();
  try_manifest(framed);
  try_part(framed, seal);
  return 0;
}
