// METIS graphs: `VERTICES EDGES [CODE [CONSTRAINTS]]`, then one line of neighbours for each vertex, from 1.
#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"

namespace freshet {
namespace {

class Metis final : public Format {
 public:
  Metis(SourceSpec const& spec, std::string_view header)
      : lists_vertices_(spec.role == SourceSpec::Role::graph), both_arcs_(spec.directed.value_or(false)) {
    vertices_ = parse_count(take_word(header), "number of vertices");
    edges_ = parse_count(take_word(header), "number of edges");
    check_declared(vertices_, kMostDeclaredVertices, "vertices");
    check_declared(edges_, kMostDeclaredEdges, "edges");
    // The code's digits say whether there are vertex sizes, vertex weights and edge weights.
    auto const optional = [&](std::string_view what, std::uint64_t usual) {
      std::string_view const word = take_word(header);
      return word.empty() ? usual : parse_count(word, what);
    };
    std::uint64_t const code = optional("METIS code", 0);
    std::uint64_t const constraints = optional("number of vertex weights", 1);
    if (code > 111 || code % 10 > 1 || code / 10 % 10 > 1) {
      throw Error(fmt::format("the METIS code {} is not up to three digits, each 0 or 1", code));
    }
    check_declared(constraints, kLongestRow, "vertex weights");
    weighted_ = code % 10 == 1;
    before_neighbours_ = code / 100 + code / 10 % 10 * constraints;
    declared = {.directed = false, .records = vertices_, .records_are = "vertices", .divisible = false};
    if (!lists_vertices_) declared.notices.emplace_back(kStreamListsNoVertices);
  }

  void finish() const override {
    if (vertex_ < vertices_) {
      throw Error(fmt::format("the METIS header declares {} vertices, but the file has lines for {}",
                              vertices_, vertex_));
    }
    if (good_lines_ < vertices_) return;  // the bad ones have been reported
    if (halves_ != 2 * edges_ && halves_ + loops_ != 2 * edges_) {
      throw Error(fmt::format("the METIS header declares {} edges, but the lines list {} neighbours, not {}",
                              edges_, halves_, 2 * edges_));
    }
    if (balance_ != 0) throw Error("an edge is listed at only one of its ends, which METIS does not allow");
  }

 private:
  void parse_line(std::string_view line, Piece& piece) override {
    if (line.starts_with('%')) return void(++piece.comments);
    if (vertex_ == vertices_ && !is_content(line)) return;
    if (vertex_ == vertices_) {
      throw Error(fmt::format("the METIS header declares {} vertices, and this line is one more", vertices_));
    }
    PackedName const vertex = PackedName::integer(++vertex_);
    ++piece.records;
    for (std::uint64_t skipped = 0; skipped < before_neighbours_; ++skipped) {
      parse_count(take_word(line), "vertex weight");
    }
    if (lists_vertices_) add_change(piece.block, {vertex, vertex, Op::vertex});
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      PackedName const neighbour = parse_vertex(word, vertices_);
      double const weight = weighted_ ? parse_weight(take_word(line)) : 1;
      count(neighbour.word);
      if (both_arcs_ || vertex_ <= neighbour.word) add_change(piece.block, {vertex, neighbour}, weight);
    }
    ++good_lines_;
  }

  void count(std::uint64_t neighbour) {
    ++halves_;
    std::uint64_t const hash = mix(std::min(vertex_, neighbour) << 32 | std::max(vertex_, neighbour));
    if (neighbour == vertex_) {
      ++loops_;
    } else {
      balance_ += vertex_ < neighbour ? hash : -hash;
    }
  }

  bool lists_vertices_;
  bool both_arcs_;
  bool weighted_ = false;
  std::uint64_t vertices_ = 0;
  std::uint64_t edges_ = 0;
  std::uint64_t before_neighbours_ = 0;  // fields on each line

  std::uint64_t vertex_ = 0;  // of the last line
  std::uint64_t good_lines_ = 0;
  std::uint64_t halves_ = 0;
  std::uint64_t loops_ = 0;
  std::uint64_t balance_ = 0;  // the two halves of an edge cancel
};

}  // namespace

std::unique_ptr<Format> open_metis(Reading const& /*reading*/, Head& head) {
  auto const header = head.take_content();
  return header ? std::make_unique<Metis>(head.spec, *header) : nullptr;
}

}  // namespace freshet
