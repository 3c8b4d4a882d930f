// libFuzzer target for the formats. The first byte picks the format, the second the columns, the third
// the options, and the rest is the file. Whatever the file, reading must keep the promises of Piece, and
// two readers must find what one does.
#include <array>
#include <cmath>

#include <freshet/error.hpp>

#include "io/source.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace freshet {
namespace {

constexpr std::array kFormats{"",
                              "edges",
                              "csv",
                              "tsv",
                              "zeek",
                              "konect",
                              "adjacency",
                              "graphalytics",
                              "mtx",
                              "metis",
                              "dimacs",
                              "stinger-graph",
                              "stinger-actions",
                              "jsonl"};
constexpr std::array kColumns{
    "", "op,src,dst", "src,dst,weight,time", "src,dst,time", "time,_,dst,src", "src=a,dst=b"};
constexpr int kMostTurns = 3;  // a short header can list two billion vertices

// Checks the piece, and adds its changes and faults to `digest`.
void absorb(Piece const& piece, std::uint64_t& digest) {
  ChangeBlock const& block = piece.block;
  require(block.weights.empty() || block.weights.size() == block.changes.size());
  require(block.times.empty() || block.times.size() == block.changes.size());
  for (double const weight : block.weights) require(std::isfinite(weight));
  for (double const time : block.times) require(!std::isnan(time));
  for (Change const& change : block.changes) {
    if (change.op == Op::vertex && block.changes.size() > 1000) continue;  // too many to spell
    for (PackedName const packed : {change.source, change.target}) {
      Name const name = block.texts.unpack(packed);
      std::string const spelling = name.spelling();
      require(!spelling.empty() && spelling.size() <= kLongestName && Name::of(spelling) == name);
      digest = mix(digest + name.code + static_cast<std::uint64_t>(change.op));
    }
  }
  for (Fault const& fault : piece.faults) {
    require(fault.line <= piece.lines && fault.changes_before <= block.changes.size() &&
            !fault.cause.empty());
  }
}

// Nothing if the source was refused, or not read to its end.
std::optional<std::uint64_t> digest_of(SourceSpec const& spec, int shares) try {
  std::vector<std::unique_ptr<Source>> readers;
  for (int index = 0; index < shares; ++index) {
    readers.push_back(open_source(spec));
    if (shares > 1 && !readers.back()->traits().divisible) return std::nullopt;
    readers.back()->divide({index, shares});
  }
  std::uint64_t digest = 0;
  Piece piece;
  for (int turn = 0; turn < kMostTurns; ++turn) {
    bool last = true;
    for (auto const& reader : readers) {
      reader->read(piece);
      absorb(piece, digest);
      last = last && piece.last;
    }
    if (last) return digest;
  }
  return std::nullopt;
} catch (Error const&) {
  return std::nullopt;
}

}  // namespace
}  // namespace freshet

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace freshet;
  if (size < 3) return 0;
  SourceSpec spec{.role = (data[2] & 1) != 0 ? SourceSpec::Role::graph : SourceSpec::Role::stream,
                  .location = as_file({reinterpret_cast<char const*>(data) + 3, size - 3}),
                  .format = kFormats[data[0] % kFormats.size()],
                  .columns = kColumns[data[1] % kColumns.size()],
                  .directed = (data[2] & 2) != 0,
                  .wants_times = (data[2] & 4) != 0};
  if ((data[2] & 8) != 0) spec.max_time_jump = 100;
  if ((data[2] & 32) != 0) spec.given = {.comments = "", .where = {"3>=1"}};
  if ((data[2] & 64) != 0) spec.given.time_format = "%d/%m/%Y %H:%M:%S.%f";
  spec.skips_bad_lines = (data[2] & 16) != 0;
  if (auto const whole = digest_of(spec, 1)) require(digest_of(spec, 2).value_or(*whole) == *whole);
  return 0;
}
