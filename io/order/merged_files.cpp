#include "io/order/merged_files.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "io/order/sorter.hpp"
#include "io/transport/lines.hpp"

namespace freshet {
namespace {

// One file's lines of one span.
struct Stretch {
  std::size_t file;
  Reading::Span span;
};

// In the order in which they are read.
std::vector<Stretch> stretches_of(std::span<Reading const> readings) {
  std::vector<Stretch> all;
  for (std::size_t file = 0; file < readings.size(); ++file) {
    for (Reading::Span const& span : readings[file].spans) all.push_back({file, span});
  }
  std::ranges::stable_sort(all, {}, [](Stretch const& stretch) { return stretch.span.number; });
  return all;
}

class MergedFiles final : public Source {
 public:
  explicit MergedFiles(std::vector<SourceSpec> specs) : specs_(std::move(specs)) {
    for (SourceSpec& spec : specs_) {
      readings_.push_back(spec.decided.value());
      if (spec.max_time_jump) wild_kind_ = Fault::Kind::bad_line;
      spec.max_time_jump.reset();
      spec.keeps_text = std::ranges::any_of(readings_.back().spans, &Reading::Span::has_wild_times);
    }
    stretches_ = stretches_of(readings_);
  }

  [[nodiscard]] SourceTraits traits() const override { return {}; }
  [[nodiscard]] std::optional<Reading> reading() const override {
    return readings_.empty() ? Reading{} : readings_[0];
  }
  void divide(Share /*share*/) override {}
  void parse_on(ForkJoin& writers) override { writers_ = &writers; }
  void keep_pieces_small() override { piece_changes_ /= 16; }
  void check_complete(std::uint64_t /*records*/) const override {}  // each file has been, at its end

  // While lines are being sorted, pieces have only their faults.
  void read(Piece& piece) override {
    piece.clear();
    try {
      if (!sorter_.has_more() && next_ < stretches_.size()) take_in(piece);
      if (sorter_.has_more()) sorter_.take(piece_changes_, piece.block);
    } catch (Error const& error) {
      piece.faults.push_back({Fault::Kind::fatal, 0, 0, error.what()});
      next_ = stretches_.size();
    }
    // The lines with too low a weight are out by now.
    for (std::size_t i = 0; piece.limits.bounds_total && i < piece.block.weights.size(); ++i)
      doubt_weights(piece, i, i + 1, 0, [] { return std::string(); });
    piece.last = !sorter_.has_more() && next_ == stretches_.size();
  }

 private:
  struct OpenFile {
    std::unique_ptr<Source> source;
    Piece piece{};
    std::uint64_t lines_before = 0;  // that piece
    std::uint64_t lines_taken = 0;
    std::uint64_t records = 0;
    double key = kNoClock;  // a line without a time stays behind the one before it
  };

  // Gives the sorter the next piece of the current stretch. `told` gets all else that those lines have
  // brought.
  void take_in(Piece& told) {
    auto const& [index, span] = stretches_[next_];
    OpenFile& file = files_[index];
    Piece& piece = file.piece;
    std::string const& name = specs_[index].location;
    if (!file.source) {
      file.source = open_source(specs_[index]);
      if (writers_ != nullptr) file.source->parse_on(*writers_);
    }
    if (file.lines_taken == file.lines_before + piece.lines && !piece.last) {
      file.lines_before = file.lines_taken;
      piece.limits = {.least = told.limits.least};
      file.source->read(piece);
      HeavyTotal().settle(piece);
      file.records += piece.records;
      told.left_out += piece.left_out;
      for (std::string const& notice : piece.notices)
        told.notices.push_back(fmt::format("{}: {}", name, notice));
      if (piece.last) file.source->check_complete(file.records);
    }
    std::uint64_t const from = file.lines_taken - file.lines_before;
    std::uint64_t const to = std::min(span.end - std::min(span.end, file.lines_before), piece.lines);
    sort_lines(file, span, name, from, to, told);
    file.lines_taken = file.lines_before + to;

    bool const is_done = file.lines_taken >= span.end || (piece.last && to == piece.lines);
    if (is_done && span == readings_[index].spans.back()) files_.erase(index);
    if (is_done) ++next_;
    bool const ends_span =
        is_done && (next_ == stretches_.size() || stretches_[next_].span.number != span.number);
    if (ends_span || !span.is_sorted) sorter_.finish();
  }

  // Those of the file's piece that come after line `from`, up to line `to`.
  void sort_lines(OpenFile& file, Reading::Span const& span, std::string const& name, std::uint64_t from,
                  std::uint64_t to, Piece& told) {
    Piece const& piece = file.piece;
    auto const tell = [&](Fault fault) {
      fault.cause = fault.line == 0
                        ? fmt::format("{}: {}", name, fault.cause)
                        : fmt::format("{}, line {}: {}", name, file.lines_before + fault.line, fault.cause);
      fault.line = fault.changes_before = 0;
      told.faults.push_back(std::move(fault));
    };
    for (Fault const& fault : piece.faults) {
      if (fault.line == 0 || (fault.line > from && fault.line <= to)) tell(fault);
    }
    std::string_view text = piece.text;
    std::uint64_t text_lines = 0;  // taken off it
    for (std::size_t i = 0; i < piece.block.changes.size(); ++i) {
      std::uint64_t const line = piece.change_lines[i];
      double const time = piece.block.times.empty() ? kNoTime : piece.block.times[i];
      if (line <= from || line > to) continue;
      if (time == kNoTime || (time >= span.earliest && time <= span.latest)) {
        if (time != kNoTime) file.key = time;
        sorter_.add(span.is_sorted ? file.key : 0, piece.block, i);
      } else if (text_lines < line) {
        for (; text_lines + 1 < line; ++text_lines) take_line(text);
        ++text_lines;
        tell({wild_kind_, line, 0,
              fmt::format(
                  "the time {} is far from all others, which {} at {}; --max-time-jump sets how far is wild",
                  time, time > span.latest ? "end" : "start",
                  time > span.latest ? span.latest : span.earliest),
              std::string(take_line(text))});
      }
    }
  }

  std::vector<SourceSpec> specs_;
  std::vector<Reading> readings_;
  std::vector<Stretch> stretches_;
  std::size_t next_ = 0;
  std::map<std::size_t, OpenFile> files_;  // those that have begun, and have more to give
  Fault::Kind wild_kind_ = Fault::Kind::wild;
  ChangeSorter sorter_;
  ForkJoin* writers_ = nullptr;
  std::size_t piece_changes_ = 20'000;
};

}  // namespace

bool needs_merging(std::span<Reading const> readings) {
  std::vector<Stretch> const all = stretches_of(readings);
  return !std::ranges::is_sorted(all, {}, &Stretch::file) || std::ranges::any_of(all, [](Stretch const& one) {
    return one.span.is_sorted || one.span.has_wild_times();
  });
}

std::unique_ptr<Source> open_merged(std::vector<SourceSpec> specs) {
  return std::make_unique<MergedFiles>(std::move(specs));
}

}  // namespace freshet
