#include "io/parsers.hpp"

#include <algorithm>

#include "io/transport/lines.hpp"

namespace freshet {
namespace {

constexpr std::size_t kLeastPart = 1 << 14;  // bytes, that are worth waking a writer for

void append_values(std::vector<double>& to, std::size_t before, std::vector<double> const& from,
                   double usual) {
  if (from.empty()) return;
  to.resize(before, usual);
  to.insert(to.end(), from.begin(), from.end());
}

void append_block(ChangeBlock& to, ChangeBlock const& from) {
  std::size_t const before = to.changes.size();
  to.changes.insert(to.changes.end(), from.changes.begin(), from.changes.end());
  if (std::size_t const shift = to.texts.bytes.size(); shift > 0 && !from.texts.bytes.empty()) {
    for (Change& change : std::span(to.changes).subspan(before)) {
      change.source.word += change.source.is_text() ? shift : 0;
      change.target.word += change.target.is_text() ? shift : 0;
    }
  }
  to.texts.bytes.insert(to.texts.bytes.end(), from.texts.bytes.begin(), from.texts.bytes.end());
  append_values(to.weights, before, from.weights, 1);
  append_values(to.times, before, from.times, kNoTime);
  level(to);
}

void append_piece(Piece& to, Piece const& from) {
  std::size_t const before = to.block.changes.size();
  auto const append_renumbered = [&](auto& all, auto const& more) {
    for (auto about_line : more) {
      about_line.line += about_line.line > 0 ? to.lines : 0;
      about_line.changes_before += before;
      all.push_back(std::move(about_line));
    }
  };
  append_renumbered(to.faults, from.faults);
  append_renumbered(to.line_notices, from.line_notices);
  if (!from.change_lines.empty()) to.change_lines.resize(before + from.change_lines.size());
  std::ranges::transform(from.change_lines, to.change_lines.end() - std::ssize(from.change_lines),
                         [lines = static_cast<std::uint32_t>(to.lines)](auto line) { return line + lines; });
  to.notices.insert(to.notices.end(), from.notices.begin(), from.notices.end());
  append_block(to.block, from.block);
  to.lines += from.lines;
  to.records += from.records;
  to.comments += from.comments;
  to.left_out += from.left_out;
}

}  // namespace

Parsers::Parsers(ForkJoin& writers, FunctionRef<std::unique_ptr<Format>()> make)
    : writers_(writers), parts_(writers.size()) {
  for (Part& part : std::span(parts_).subspan(1)) part.format = make();
}

void Parsers::parse(Format& first, std::string_view text, std::size_t longest_line, Piece& piece) {
  if (text.size() < 2 * kLeastPart) return first.parse(text, longest_line, piece);
  std::size_t const bytes = std::max(kLeastPart, text.size() / parts_.size() + 1);
  for (Part& part : parts_) {
    std::string_view rest = text.substr(std::min(bytes, text.size()));
    take_line(rest);
    part.text = text.substr(0, text.size() - rest.size());
    text = rest;
  }
  writers_.run([&, limits = piece.limits](int writer) {
    Part& part = parts_[writer];
    part.piece.clear();
    part.piece.limits = limits;
    if (writer == 0) return first.parse(part.text, longest_line, piece);
    part.format->parse(part.text, longest_line, part.piece);
  });
  for (Part const& part : std::span(parts_).subspan(1)) append_piece(piece, part.piece);
}

}  // namespace freshet
