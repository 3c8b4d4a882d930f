// The body of Matrix Market and DIMACS files: a declared number of lines `[TAG] u v [weight]`, among
// the vertices 1 to n.
#pragma once

#include "io/formats/format.hpp"

namespace freshet {

struct EntryShape {
  std::string_view comments;  // the characters that start one
  std::string_view tag;
  bool weighted = false;
  int mirror = 0;  // if 1 or -1, each entry also gives the reverse arc, with its weight times this
  std::uint64_t sources =
      0;  // if the sources are a set of their own: how many. The header then counts the targets
};

class Entries final : public Format {
 public:
  // `sizes` is the rest of the header: the numbers of vertices and of entries.
  Entries(EntryShape shape, bool directed, std::string_view sizes);

 private:
  void parse_line(std::string_view line, Piece& piece) override;

  EntryShape shape_;
  std::uint64_t vertices_;
};

}  // namespace freshet
