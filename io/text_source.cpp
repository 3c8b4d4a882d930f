#include "io/text_source.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "base/stopwatch.hpp"
#include "io/formats/fields.hpp"
#include "io/formats/times.hpp"

namespace freshet {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::size_t kLongestHeader = 1 << 24;  // with the comments before it
constexpr std::size_t kSampleBytes = 1 << 15;    // of a file, read before its format is told
constexpr std::size_t kBytesForRank = 1 << 15;
constexpr std::uint64_t kVerticesInPiece = 16384;

// Why a line, as the first of a feed, would be neither a header nor a change.
std::optional<std::string> why_stray(std::string_view line, SourceSpec const& spec, TextFormat kind) try {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  Head head{.spec = spec, .text = line, .is_feed = true};
  Head judged = head;
  std::optional<Reading> const reading = reading_of(kind, judged);
  Piece piece;
  if (auto const format = reading ? open_format(*reading, head) : nullptr)
    format->parse(head.text, kind.longest_line, piece);
  return piece.faults.empty() ? std::nullopt : std::optional(piece.faults.front().cause);
} catch (UsageError const&) {
  throw;
} catch (Error const& error) {
  // In a pipe such a line is more likely a header that the options do not fit, unless it is JSON with other
  // keys.
  if (!has_many_senders(spec.location) && !line.starts_with('{')) return std::nullopt;
  return error.what();
}

}  // namespace

TextSource::TextSource(SourceSpec spec, SourceTraits known, std::unique_ptr<Lines> lines, TextFormat kind)
    : spec_(std::move(spec)), traits_(known), lines_(std::move(lines)), kind_(kind) {
  if (is_feed()) {
    if (!spec_.directed && !spec_.location.starts_with(kTcp)) peek_at_direction();
    spec_.directed = spec_.directed.value_or(traits_.directed.value_or(false));
    return;
  }
  while (!format_) extend_head(lines_->next());
  if (auto const records = format_->declared.records; traits_.divisible && records > traits_.bytes) {
    throw Error(fmt::format("the header declares {} {}, but the file has only {} bytes", records.value_or(0),
                            format_->declared.records_are, traits_.bytes));
  }
  traits_.directed = format_->declared.directed;
  traits_.listed_vertices = format_->declared.vertices;
  traits_.divisible = traits_.divisible && format_->declared.divisible &&
                      !(reading_.columns.time != Reading::Columns::kNone && spec_.max_time_jump);
}

// A run's direction is fixed when it starts. A pipe whose first lines are under way by then has its say.
void TextSource::peek_at_direction() {
  constexpr double kForFirstByte = 0.1;  // seconds
  constexpr double kForHead = 3;
  Chunk chunk;
  for (Stopwatch const watch; !chunk.last && peeked_.size() < kSampleBytes &&
                              watch.seconds() < (peeked_.empty() ? kForFirstByte : kForHead);) {
    chunk = lines_->next();
    peeked_ += chunk.text;
    if (chunk.text.empty()) continue;
    Head head{.spec = spec_, .text = peeked_, .whole = chunk.last, .is_feed = true};
    if (head.text.starts_with(kByteOrderMark)) head.text.remove_prefix(kByteOrderMark.size());
    try {
      Head judged = head;
      std::optional<Reading> const reading = reading_of(kind_, judged);
      auto const format = reading ? open_format(*reading, head) : nullptr;
      if (format && format->declared.directed == true) traits_.directed = true;
      if (format) break;
    } catch (Error const&) {
      if (!peeked_.starts_with('{')) break;  // reading will say why
    }
  }
  chunk.text = peeked_;
  after_peeking_ = chunk;
}

// A Zeek log can be shared out among parsers only if it has one `#fields` line, however often.
void TextSource::look_for_other_fields() {
  std::uint64_t const known = std::exchange(reading_.plain_bytes, 0);
  if (reading_.format != "zeek" || !traits_.divisible) return;
  std::uint64_t const from = known - std::min<std::uint64_t>(known, reading_.header.size());
  if (!has_other_zeek_fields(File(spec_.location), from, reading_.header))
    reading_.plain_bytes = traits_.bytes;
}

Head TextSource::head() const {
  Head head{.spec = spec_, .text = head_, .whole = after_header_.last, .is_feed = is_feed()};
  if (head.text.starts_with(kByteOrderMark)) head.text.remove_prefix(kByteOrderMark.size());
  return head;
}

// Makes the format, if with this chunk the head tells it.
void TextSource::extend_head(Chunk chunk) {
  head_ += chunk.text;
  after_header_.last = chunk.last;
  after_header_.unended = chunk.unended;

  if (!chunk.last && (chunk.text.empty() || (!is_feed() && head_.size() < kSampleBytes))) return;

  Head head = this->head();
  try {
    if (std::optional<Reading> reading = reading_of(kind_, head)) {
      reading_ = std::move(*reading);
      reading_.is_live = is_feed();
      look_for_other_fields();
      head.rewind(this->head().text);
      format_ = open_format(reading_, head);
    }
  } catch (UsageError const&) {
    throw;
  } catch (UnclearDates const&) {
    throw;
  } catch (Error const& error) {
    throw Error(head.line > 0 ? fmt::format("line {}: {}", head.line, error.what()) : error.what());
  }
  if (!format_ && chunk.last) throw Error("the file ends before its header does");
  if (!format_ && head_.size() > kLongestHeader) {
    throw Error(fmt::format("there are only comments in the first {} bytes", kLongestHeader));
  }
  if (!format_) return;
  reading_.is_provisional =
      !is_feed() && !Head(head).take_content(reading_.has_marked_rows ? "" : reading_.comments);
  reading_.says_directed |= is_feed() && format_->declared.directed == true;
  after_header_.text = head.text;
  header_lines_ = head.line;
  header_comments_ = head.comments;
  if (spec_.role == SourceSpec::Role::stream && std::exchange(format_->declared.vertices, 0) > 0) {
    format_->declared.notices.emplace_back(kStreamListsNoVertices);
  }
}

// Anyone may be the first to connect to a port, and a probe may open a pipe. Lines that can start no table
// must not settle its format. If there are many, the options are more likely wrong than the lines.
Chunk TextSource::without_strays(Chunk chunk, Piece& piece) {
  constexpr int kMostStrays = 16;
  if (!spec_.skips(traits_.live) || !is_feed() || !head_.empty()) return chunk;
  for (std::string_view rest = chunk.text; !rest.empty() && strays_ < kMostStrays; chunk.text = rest) {
    if (std::string_view const line = take_line(rest); is_content(line, "")) {
      auto const cause = why_stray(line, spec_, kind_);
      if (!cause) break;
      piece.faults.push_back({Fault::Kind::bad_line, piece.lines + 1, 0, *cause, std::string(line)});
      ++strays_;
    }
    ++piece.lines;
  }
  return chunk;
}

void TextSource::divide(Share share) {
  if (!traits_.divisible || share.count == 1) return;
  try {
    File file(spec_.location);
    if (file.size() != traits_.bytes || file.size() < head_.size())
      throw Error("changed while it was being read");
    stripes_.emplace(std::move(file), head_.size() - after_header_.text.size(), kind_.longest_line);
  } catch (Error const& error) {
    throw Error(fmt::format("{}: {}", spec_.location, error.what()));
  }
  lines_.reset();
  next_ = share.index;
  step_ = share.count;
}

void TextSource::parse_on(ForkJoin& writers) {
  if (writers.size() > 1) writers_ = &writers;
  // Ranks wait for each other's pieces, so those are small, unless that would make the messages short.
  std::size_t const width = stripes_ ? std::min(kChunkBytes, kBytesForRank * step_) : kChunkBytes;
  set_width(writers.size() > 1 ? kChunkBytes * writers.size() : width);
}

void TextSource::read(Piece& piece) {
  piece.clear();
  try {
    if (!ended_ && !format_) extend_head(without_strays(next_chunk(piece), piece));
    if (!ended_ && format_) read_next(piece);
  } catch (Error const& error) {
    piece.faults.push_back({Fault::Kind::fatal, 0, piece.block.changes.size(), error.what()});
    ended_ = true;
  }
  piece.last = ended_;
}

Chunk TextSource::next_chunk(Piece& piece) {
  Chunk const chunk = after_peeking_ ? *std::exchange(after_peeking_, std::nullopt) : lines_->next();
  if (!chunk.cut_off.empty()) {
    piece.faults.push_back({Fault::Kind::discarded, ++piece.lines, 0,
                            "the sender left in the middle of the line", std::string(chunk.cut_off)});
  }
  if (!chunk.notice.empty()) piece.notices.emplace_back(chunk.notice);
  return chunk;
}

void TextSource::read_next(Piece& piece) {
  std::uint64_t const number = std::exchange(next_, next_ + step_);
  if (number == 0) {
    piece.lines += header_lines_;
    piece.comments += header_comments_;
    piece.notices = reading_.notices;
    std::ranges::copy(format_->declared.notices, std::back_inserter(piece.notices));
  }
  std::uint64_t const vertices = format_->declared.vertices;
  std::uint64_t const lists = (vertices + kVerticesInPiece - 1) / kVerticesInPiece;
  if (number < lists) {
    for (auto v = number * kVerticesInPiece + 1; v <= std::min(vertices, (number + 1) * kVerticesInPiece);
         ++v) {
      piece.block.changes.push_back({PackedName::integer(v), PackedName::integer(v), Op::vertex});
    }
  } else if (!stripes_) {
    parse(number == lists ? after_header_ : next_chunk(piece), piece);
  } else if (number - lists < stripes_->count()) {
    parse_lines(stripes_->read(number - lists), piece);
  }
  if (stripes_) ended_ = next_ >= lists + stripes_->count();
}

void TextSource::parse_lines(std::string_view text, Piece& piece) {
  if (writers_ == nullptr || !format_->declared.divisible)
    return format_->parse(text, kind_.longest_line, piece);
  if (!parsers_) {
    parsers_.emplace(*writers_, [&] {
      Head again = head();
      return open_format(reading_, again);
    });
  }
  parsers_->parse(*format_, text, kind_.longest_line, piece);
}

void TextSource::parse(Chunk chunk, Piece& piece) {
  if (spec_.keeps_text) piece.text.assign(piece.lines, '\n').append(chunk.text);
  parse_lines(chunk.text, piece);
  if (chunk.unended && traits_.live)
    piece.notices.emplace_back("the last line has no line end; it counts as whole");
  ended_ = chunk.last;
  if (ended_) format_->finish();
}

void TextSource::check_complete(std::uint64_t records) const {
  if (!format_) return;
  Declared const& declared = format_->declared;
  if (declared.records.value_or(records) == records) return;
  throw Error(fmt::format("{}: the header declares {} {}, but the file has {}", display_name(spec_.location),
                          declared.records.value_or(0), declared.records_are, records));
}

}  // namespace freshet
