// Adjacency lists: each line has a vertex, perhaps a colon, and the vertex's neighbours.
#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/speller.hpp"

namespace freshet {
namespace {

class Adjacency final : public Format {
 public:
  Adjacency(Reading const& reading, SourceSpec const& spec)
      : lists_vertices_(spec.role == SourceSpec::Role::graph),
        wants_lines_(spec.wants_lines()),
        marks_(reading.comments),
        speller_(reading.name_rule) {
    if (!lists_vertices_) declared.notices.emplace_back(kStreamListsNoVertices);
  }

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (!has_content(line, marks_, piece.comments)) return;
    TextPool& texts = piece.block.texts;
    std::string_view first = take_word(line);
    if (first.find(':') == first.size() - 1) first.remove_suffix(1);
    PackedName const vertex = texts.pack(parse_name(speller_.spell(first, spelled_)));
    std::string_view word = take_word(line);
    if (word == ":") word = take_word(line);
    if (word.empty() && lists_vertices_) add_change(piece.block, {vertex, vertex, Op::vertex});
    for (; !word.empty(); word = take_word(line))
      add_change(piece.block, {vertex, texts.pack(parse_name(speller_.spell(word, spelled_)))});
    if (wants_lines_)
      piece.change_lines.resize(piece.block.changes.size(), static_cast<std::uint32_t>(piece.lines));
  }

  bool lists_vertices_;
  bool wants_lines_;
  std::string marks_;
  Speller speller_;
  std::string spelled_;
};

}  // namespace

std::unique_ptr<Format> open_adjacency(Reading const& reading, Head& head) {
  return std::make_unique<Adjacency>(reading, head.spec);
}

}  // namespace freshet
