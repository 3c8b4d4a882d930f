#include "io/formats/entries.hpp"

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {

Entries::Entries(EntryShape shape, bool directed, std::string_view sizes)
    : shape_(shape), vertices_(parse_count(take_word(sizes), "number of vertices")) {
  std::uint64_t const entries = parse_count(take_word(sizes), "number of entries");
  check_declared(vertices_, kMostDeclaredVertices, "vertices");
  check_declared(entries, kMostDeclaredEdges, "entries");
  declared = {.directed = directed, .vertices = vertices_, .records = entries, .records_are = "entries"};
  if (shape.sources > 0) declared.vertices = 0;
}

void Entries::parse_line(std::string_view line, Piece& piece) {
  if (!has_content(line, shape_.comments, piece.comments)) return;
  if (std::string_view const whole = line; !shape_.tag.empty() && take_word(line) != shape_.tag) {
    throw Error(fmt::format("{} does not start with `{}`, as an edge does", shown(whole), shape_.tag));
  }
  ++piece.records;
  PackedName const source = parse_vertex(take_word(line), shape_.sources > 0 ? shape_.sources : vertices_);
  PackedName const target = parse_vertex(take_word(line), vertices_);
  double const weight = shape_.weighted ? parse_weight(take_word(line)) : 1;
  if (std::string_view const more = take_word(line); !more.empty()) {
    throw Error(fmt::format("{} is one field more than the header allows", shown(more)));
  }
  auto const add = [&](PackedName from, PackedName to, double its_weight) {
    if (shape_.sources > 0) {
      from = piece.block.texts.pack(fmt::format("src:{}", from.word));
      to = piece.block.texts.pack(fmt::format("dst:{}", to.word));
    }
    add_change(piece.block, {from, to}, its_weight);
  };
  add(source, target, weight);
  if (shape_.mirror != 0 && source.word != target.word) add(target, source, shape_.mirror * weight);
}

}  // namespace freshet
