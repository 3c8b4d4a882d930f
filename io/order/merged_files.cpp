#include "io/order/merged_files.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "io/formats/format.hpp"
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
      spec.keeps_text = std::ranges::any_of(readings_.back().spans, &Reading::Span::has_wild_times);
    }
    stretches_ = stretches_of(readings_);
  }

  [[nodiscard]] SourceTraits traits() const override { return {}; }
  [[nodiscard]] std::optional<Reading> reading() const override {
    return readings_.empty() ? Reading{} : readings_[0];
  }
  void parse_on(ForkJoin& writers) override { writers_ = &writers; }
  void set_clock(double clock) override { clock_ = clock; }
  void keep_pieces_small() override { piece_changes_ /= 16; }

  // While lines are being sorted, pieces have only their faults.
  void read(Piece& piece) override {
    piece.clear();
    try {
      if (!sorter_.has_more() && next_ < stretches_.size()) take_in(piece);
      if (sorter_.has_more()) sorter_.take(piece_changes_, piece.block);
      level(piece.block);
    } catch (Error const& error) {
      piece.faults.push_back({Fault::Kind::fatal, 0, piece.block.changes.size(), error.what()});
      next_ = stretches_.size();
    }
    // The lines with too low a weight are out by now.
    for (std::size_t i = 0; piece.limits.bounds_total && i < piece.block.weights.size(); ++i)
      doubt_weights(piece, i, i + 1, 0, [] { return std::string(); });
    std::ranges::stable_sort(piece.faults, {}, &Fault::changes_before);
    piece.last = !sorter_.has_more() && next_ == stretches_.size();
  }

 private:
  struct OpenFile {
    std::unique_ptr<Source> source;
    bool is_guarded = false;
    Piece piece{};
    std::uint64_t lines_before = 0;  // that piece
    std::uint64_t lines_taken = 0;
    std::uint64_t records = 0;
  };

  // Lines that are in order go by --max-time-jump as they come, as if their file were read by itself.
  OpenFile& file_for(Stretch const& stretch) {
    OpenFile& file = files_[stretch.file];
    SourceSpec spec = specs_[stretch.file];
    bool const is_guarded = spec.max_time_jump && !stretch.span.is_sorted && !stretch.span.has_wild_times();
    if (file.source && file.is_guarded == is_guarded) return file;
    if (!is_guarded) spec.max_time_jump.reset();
    if (clock_ != kNoClock) spec.clock = clock_;
    file = {.source = open_source(spec), .is_guarded = is_guarded, .lines_taken = file.lines_taken};
    if (writers_ != nullptr) file.source->parse_on(*writers_);
    return file;
  }

  // Goes through the next piece of the current stretch. `given` gets its faults, and its changes unless they
  // are sorted.
  void take_in(Piece& given) {
    auto const& [index, span] = stretches_[next_];
    OpenFile& file = file_for(stretches_[next_]);
    Piece& piece = file.piece;
    if (file.lines_taken >= file.lines_before + piece.lines && !piece.last) {
      file.lines_before += piece.lines;
      piece.limits = {.least = given.limits.least};
      file.source->read(piece);
      HeavyTotal().settle(piece);
      file.records += piece.records;
      given.left_out += piece.left_out;
      for (std::string const& notice : piece.notices)
        given.notices.push_back(fmt::format("{}: {}", specs_[index].location, notice));
    }
    std::uint64_t const from = file.lines_taken - file.lines_before;
    std::uint64_t const to = std::min(span.end - std::min(span.end, file.lines_before), piece.lines);
    take_lines(file, from, to, given);
    file.lines_taken = std::max(file.lines_taken, file.lines_before + to);

    // The last span is read on to the file's end, where damage may show, unless the file has grown.
    bool const is_last_span = span == readings_[index].spans.back();
    bool const is_at_end = piece.last && to == piece.lines;
    if (!is_at_end && (is_last_span ? to == piece.lines : file.lines_taken < span.end)) return;
    auto const is_fatal = [](Fault const& fault) { return fault.kind == Fault::Kind::fatal; };
    if (is_at_end && is_last_span && std::ranges::none_of(given.faults, is_fatal))
      file.source->check_complete(file.records);
    if (is_last_span) files_.erase(index);
    if (++next_ == stretches_.size() || stretches_[next_].span.number != span.number) sorter_.finish();
  }

  // Those of the file's piece that come after line `from`, up to line `to`.
  void take_lines(OpenFile const& file, std::uint64_t from, std::uint64_t to, Piece& given) {
    auto const& [index, span] = stretches_[next_];
    ChangeBlock const& block = file.piece.block;
    auto const tell = [&, &name = specs_[index].location](Fault fault) {
      fault.cause = fault.line == 0
                        ? fmt::format("{}: {}", name, fault.cause)
                        : fmt::format("{}, line {}: {}", name, file.lines_before + fault.line, fault.cause);
      fault.line = 0;
      fault.changes_before = given.block.changes.size();
      given.faults.push_back(std::move(fault));
    };
    auto fault = file.piece.faults.begin();
    std::string_view text = file.piece.text;
    std::uint64_t text_lines = 0;  // taken off it
    for (std::size_t i = 0;; ++i) {
      for (; fault != file.piece.faults.end() && fault->changes_before == i; ++fault) {
        if (fault->line == 0 ? to == file.piece.lines : fault->line > from && fault->line <= to) tell(*fault);
      }
      if (i == block.changes.size()) return;
      std::uint64_t const line = file.piece.change_lines[i];
      double const time = block.times.empty() ? kNoTime : block.times[i];
      if (line <= from || line > to) continue;
      if (time == kNoTime || (time >= span.earliest && time <= span.latest)) {
        if (time != kNoTime) clock_ = std::max(clock_, time);
        // A line without a time stays behind all lines before it.
        span.is_sorted ? sorter_.add(time == kNoTime ? clock_ : time, block, i)
                       : pass_on(block, i, given.block);
      } else if (text_lines < line) {
        for (; text_lines + 1 < line; ++text_lines) take_line(text);
        ++text_lines;
        bool const is_late = time > span.latest;
        tell({specs_[index].max_time_jump ? Fault::Kind::bad_line : Fault::Kind::wild, line, 0,
              fmt::format(
                  "the time {} is far from all others, which {} at {}; --max-time-jump sets how far is wild",
                  time, is_late ? "end" : "start", is_late ? span.latest : span.earliest),
              std::string(take_line(text))});
      }
    }
  }

  static void pass_on(ChangeBlock const& from, std::size_t i, ChangeBlock& to) {
    Change change = from.changes[i];
    change.source = to.texts.repack(change.source, from.texts);
    change.target = to.texts.repack(change.target, from.texts);
    add_change(to, change, from.weights.empty() ? 1 : from.weights[i],
               from.times.empty() ? kNoTime : from.times[i]);
  }

  std::vector<SourceSpec> specs_;
  std::vector<Reading> readings_;
  std::vector<Stretch> stretches_;
  std::size_t next_ = 0;
  std::map<std::size_t, OpenFile> files_;  // those that have begun, and have more to give

  double clock_ = kNoClock;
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
