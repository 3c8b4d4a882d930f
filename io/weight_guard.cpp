#include "io/weight_guard.hpp"

#include <fmt/format.h>

#include "io/source.hpp"

namespace freshet {
namespace {

// Removes the changes that are marked.
void drop_changes(Piece& piece, std::vector<bool> const& is_dropped) {
  std::vector<std::size_t> kept_before{0};
  for (bool const goes : is_dropped) kept_before.push_back(kept_before.back() + (goes ? 0 : 1));
  auto const drop = [&](auto& values) {
    std::erase_if(values,
                  [&, start = values.data()](auto const& value) { return is_dropped[&value - start]; });
  };
  drop(piece.block.changes);
  drop(piece.block.weights);
  drop(piece.block.times);
  drop(piece.change_lines);
  for (Fault& fault : piece.faults) fault.changes_before = kept_before[fault.changes_before];
  for (LineNotice& notice : piece.line_notices) notice.changes_before = kept_before[notice.changes_before];
}

}  // namespace

void doubt_weights(Piece& piece, std::size_t first, std::size_t end, std::uint64_t line,
                   FunctionRef<std::string()> text) {
  Fault doubt{.kind = Fault::Kind::doubtful, .line = line, .changes_before = first, .changes = end - first};
  for (std::size_t i = first; i < std::min(end, piece.block.weights.size()); ++i) {
    double const weight = piece.block.weights[i];
    if (piece.block.changes[i].op != Op::insert) continue;
    if (piece.limits.bounds_total) doubt.heavy += WeightLimits::heavy_part(weight);
    if (!piece.limits.is_too_low(weight)) continue;
    doubt.cause = fmt::format(
        "the weight {} is {}, which an analysis of this run cannot take; pagerank and "
        "communities ignore weights with weighted=false",
        weight, weight < 0 ? "negative" : fmt::format("below {}", piece.limits.least));
  }
  if (doubt.heavy == 0 && doubt.cause.empty()) return;
  doubt.text = text();
  piece.faults.push_back(std::move(doubt));
}

void HeavyTotal::settle(Piece& piece) {
  std::vector<bool> is_dropped;
  for (Fault& fault : piece.faults) {
    if (fault.kind != Fault::Kind::doubtful || (fault.cause.empty() && admit(fault.heavy))) continue;
    fault.kind = Fault::Kind::bad_line;
    if (fault.cause.empty())
      fault.cause = fmt::format("with this line the weights add up to more than {:.2g}",
                                std::numeric_limits<double>::max());
    is_dropped.resize(piece.block.changes.size());
    std::fill_n(is_dropped.begin() + static_cast<std::ptrdiff_t>(fault.changes_before), fault.changes, true);
  }
  std::erase_if(piece.faults, [](Fault const& fault) { return fault.kind == Fault::Kind::doubtful; });
  if (!is_dropped.empty()) drop_changes(piece, is_dropped);
}

}  // namespace freshet
