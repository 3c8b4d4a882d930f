// A source of text: finds the format from the first lines, then parses chunk after chunk.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/formats/format.hpp"
#include "io/parsers.hpp"
#include "io/source.hpp"
#include "io/transport/lines.hpp"

namespace freshet {

class TextSource final : public Source {
 public:
  // `known` has what the transport allows: it is divisible if the lines are the bytes of a file at the
  // spec's location. Reads the head, unless this is a live stream.
  TextSource(SourceSpec spec, SourceTraits known, std::unique_ptr<Lines> lines, TextFormat kind);

  [[nodiscard]] SourceTraits traits() const override { return traits_; }
  [[nodiscard]] std::optional<Reading> reading() const override {
    if (!format_) return std::nullopt;
    return format_->later_reading() != nullptr ? *format_->later_reading() : reading_;
  }
  void divide(Share share) override;
  void parse_on(ForkJoin& writers) override;
  void keep_pieces_small() override { set_width(kChunkBytes / 16); }
  void go_on_from(Offsets const& offsets) override {
    if (lines_) lines_->go_on_from(offsets);
  }
  Offsets offsets_after(std::uint64_t lines) override {
    return lines_ ? lines_->offsets_after(lines) : Offsets{};
  }
  void read(Piece& piece) override;
  void check_complete(std::uint64_t records) const override;

 private:
  [[nodiscard]] bool is_feed() const { return traits_.live && spec_.role == SourceSpec::Role::stream; }
  void set_width(std::size_t bytes) { stripes_ ? stripes_->set_width(bytes) : lines_->set_width(bytes); }
  void peek_at_direction();
  void look_for_other_fields();
  void extend_head(Chunk chunk);
  Chunk without_strays(Chunk chunk, Piece& piece);
  Chunk next_chunk(Piece& piece);
  void read_next(Piece& piece);
  void parse(Chunk chunk, Piece& piece);
  void parse_lines(std::string_view text, Piece& piece);
  [[nodiscard]] Head head() const;

  SourceSpec spec_;
  SourceTraits traits_;
  std::unique_ptr<Lines> lines_;
  TextFormat kind_;

  std::string peeked_;
  std::optional<Chunk> after_peeking_;  // has that text, which is yet to be read
  int strays_ = 0;
  std::string head_;
  Chunk after_header_;  // the part of head_ that the format has yet to parse, and how the head ended
  std::uint64_t header_lines_ = 0;
  std::uint64_t header_comments_ = 0;
  Reading reading_;
  std::unique_ptr<Format> format_;  // once the head tells
  ForkJoin* writers_ = nullptr;     // if there are several
  std::optional<Parsers> parsers_;

  std::optional<Stripes> stripes_;  // take the place of lines_ in a divided source
  std::uint64_t next_ = 0;          // among the pieces of all readers: listed vertices first, then text
  std::uint64_t step_ = 1;
  bool ended_ = false;
};

}  // namespace freshet
