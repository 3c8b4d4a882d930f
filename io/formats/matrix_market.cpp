// Matrix Market coordinate files. The entry in row i and column j is the edge from i to j.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/entries.hpp"
#include "io/formats/fields.hpp"
#include "io/speller.hpp"

namespace freshet {
namespace {

// Takes the banner's next word, which must be one of `allowed`.
std::string_view take_one_of(std::string_view& banner, std::initializer_list<std::string_view> allowed) {
  std::string_view const word = take_word(banner);
  for (std::string_view const one : allowed) {
    if (word == one) return one;
  }
  throw Error(
      fmt::format("the banner has {}; Freshet reads `%%MatrixMarket matrix coordinate "
                  "real|integer|pattern general|symmetric|skew-symmetric`",
                  shown(word)));
}

}  // namespace

std::unique_ptr<Format> open_matrix_market(Reading const& reading, Head& head) {
  auto const first = head.take_content("");
  if (!first) return nullptr;
  std::string const lower = lower_case(*first);
  std::string_view banner = lower;
  take_one_of(banner, {"%%matrixmarket", "%matrixmarket"});
  take_one_of(banner, {"matrix"});
  take_one_of(banner, {"coordinate"});
  bool const weighted = take_one_of(banner, {"real", "double", "integer", "pattern"}) != "pattern";
  std::string_view const symmetry = take_one_of(banner, {"general", "symmetric", "skew-symmetric"});

  auto sizes = head.take_content();
  if (!sizes) return nullptr;
  std::uint64_t const rows = parse_count(take_word(*sizes), "number of rows");
  std::string_view rest = *sizes;
  std::uint64_t const columns = parse_count(take_word(rest), "number of columns");
  if (Speller(reading.name_rule).has_two_sets()) {
    int const mirror = symmetry == "general" ? 0 : symmetry == "symmetric" ? 1 : -1;
    return std::make_unique<Entries>(EntryShape{"%#", "", weighted, mirror, rows}, false, *sizes);
  }
  if (columns != rows) {
    throw Error(fmt::format(
        "the matrix has {} rows and {} columns, but a graph's is square; if they are two sets of vertices, "
        "give --names two-sets",
        rows, columns));
  }

  bool const directed = symmetry != "symmetric";
  EntryShape shape{.comments = "%#", .weighted = weighted};
  if (symmetry != "general" && head.spec.directed.value_or(directed)) shape.mirror = directed ? -1 : 1;
  return std::make_unique<Entries>(shape, directed, *sizes);
}

}  // namespace freshet
