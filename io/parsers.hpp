// Parses a chunk of text on all of a rank's writers, each with a format of its own.
#pragma once

#include <memory>
#include <vector>

#include "base/fork_join.hpp"
#include "io/formats/format.hpp"

namespace freshet {

class Parsers {
 public:
  // `make` gives a format whose lines mean the same without those before them.
  Parsers(ForkJoin& writers, FunctionRef<std::unique_ptr<Format>()> make);

  // As `first.parse` would, which takes the first writer's part.
  void parse(Format& first, std::string_view text, std::size_t longest_line, Piece& piece);

 private:
  struct alignas(kCacheLine) Part {
    std::unique_ptr<Format> format;
    std::string_view text;
    Piece piece;
  };

  ForkJoin& writers_;
  std::vector<Part> parts_;
};

}  // namespace freshet
