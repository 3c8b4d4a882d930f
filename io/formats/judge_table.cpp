// The judge of edge lists, CSV and TSV: finds the header, the separator and the columns in the first lines.
// What those lines leave unclear is refused, with the option that settles it.
#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/judge_rows.hpp"
#include "io/formats/sample.hpp"
#include "io/formats/table.hpp"
#include "io/formats/unnamed.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostTitleLines = 10;

enum class Told { nothing, edges, csv, tsv };

// Rules out rows of data, and sentences with `from` and `to` in them. The `next` line's fields bear out a
// long one.
bool may_be_header(std::span<std::string_view const> fields, char separator, std::size_t next) {
  constexpr std::size_t most_words = 6;
  return (separator != kBlanks || fields.size() <= most_words || fields.size() == next) &&
         std::ranges::none_of(fields, [](std::string_view field) { return as_number(field).has_value(); });
}

class TableJudge {
 public:
  // `separator` is 0 unless the file has said what it is.
  TableJudge(Head& head, Told told, char separator)
      : head_(head), told_(told), told_separator_(separator), choice_(head.spec), reading_(head.spec.given) {
    lines_ = first_lines(head, marks());
    auto const has_dictionary = [](std::string_view line) { return !take_dictionary(line).empty(); };
    reading_.has_dictionaries =
        head.spec.columns.empty() && !lines_.empty() && std::ranges::all_of(lines_, has_dictionary);
    if (reading_.has_dictionaries) std::ranges::for_each(lines_, take_dictionary);
  }

  std::optional<Reading> judge() {
    if (lines_.empty() && !head_.whole) return std::nullopt;
    reading_.columns = choice_.in_order().value_or(columns_in_order("src,dst"));
    if (!lines_.empty() && !find_header() && !find_header_in_comment() && !find_column_numbers()) {
      if (auto part = as_later_part()) return part;
      if (auto const list = choice_.numbers_as_list()) return with_columns(*list);
      if (choice_.by_name()) {
        refuse(0, fmt::format("{} is not a header with a source, a target and all of {} {}", shown(lines_[0]),
                              columns_option(head_.spec), head_.spec.columns));
      }
      reading_.separator = find_separator();
      Sample const sample(lines_, reading_.separator);
      bool const may_guess = told_ != Told::edges && !choice_.in_order();
      if (may_guess) check_matrix(sample);
      if (told_ != Told::edges) check_first_row(sample);
      if (reading_.has_dictionaries) reading_.columns = columns_in_order("src,dst,weight");
      if (may_guess) {
        check_ops(sample);
        if (told_ == Told::nothing && is_adjacency(sample)) return as_adjacency();
        if (auto const columns = columns_by_shape(sample, is_whole(), head_.spec, reading_))
          reading_.columns = *columns;
      }
    }
    Columns const& columns = reading_.columns;
    Sample const below(std::span<std::string_view const>{lines_}.subspan(reading_.skipped_rows),
                       reading_.separator);
    if (below.rows().empty() && !head_.whole && depends_on_rows(columns)) return std::nullopt;
    if (!head_.spec.has_comments_given && (below.rows().empty() || !below.all_counts()))
      reading_.width = std::max(columns.count, width_of(reading_.skipped_rows, reading_.separator));
    // Where targets start with a comment's mark too, such a line is a row.
    auto const is_marked = [&](Sample::Row const& row) {
      return row.size() == reading_.width && columns.target < row.size() && row[columns.target].size() > 1 &&
             marks().find(row[columns.target][0]) != std::string_view::npos;
    };
    reading_.has_marked_rows =
        reading_.width > 0 &&
        std::ranges::any_of(Sample(first_lines(head_, ""), reading_.separator).rows(), is_marked);
    if (!columns.names.empty() && !choice_.in_order() && below.widths() == 1 &&
        below.rows()[0].size() == columns.names.size() + 1)
      check_row_names(below);
    judge_quotes(reading_);
    reading_.format = is_between_blanks() ? "edges" : reading_.separator == '\t' ? "tsv" : "csv";
    return settle_rows(reading_, head_, below.rows());
  }

 private:
  // A quoted field may span lines, but not those of several senders.
  void judge_quotes(Reading& reading) const {
    if (reading.separator != kBlanks && reading.separator != kQuotedBlanks &&
        reading.quotes != Reading::Quotes::none && !has_many_senders(head_.spec.location) &&
        head_.text.find('"') != std::string_view::npos)
      reading.quotes = Reading::Quotes::across_lines;
  }

  // A file without a header, whose rows fit that of the stream before it, as `split` leaves them.
  [[nodiscard]] std::optional<Reading> as_later_part() const {
    std::optional<Reading> part = head_.spec.previous;
    if (!part || part->columns.names.empty() || part->format == "jsonl" || choice_.in_order() ||
        width_of(0, part->separator) != part->columns.count ||
        Sample(lines_, part->separator).starts_with_heading())
      return std::nullopt;
    part->header.clear();
    part->skipped_rows = part->plain_bytes = 0;
    part->spans.clear();
    part->notices.clear();
    judge_quotes(*part);
    return part;
  }

  std::optional<Reading> with_columns(std::string const& list) {
    SourceSpec spec = head_.spec;
    spec.columns = list;
    Head head{spec, head_.text, head_.line, head_.whole, head_.comments, head_.is_feed};
    return TableJudge(head, told_, told_separator_).judge();
  }

  // Numbers in --columns fit any row, so something else must show that it is a header.
  [[nodiscard]] bool is_header_for_numbers(std::span<std::string_view const> fields, std::size_t row,
                                           char separator) const {
    if (has_usual_name(fields)) return true;
    Sample const sample(lines_, separator);
    return row == 0 && (sample.starts_with_heading() || sample.starts_with_column_numbers());
  }

  [[nodiscard]] std::string_view marks() const { return reading_.comments; }
  [[nodiscard]] bool is_whole() const { return head_.whole && lines_.size() < kSampleLines; }
  [[nodiscard]] bool is_between_blanks() const {
    return reading_.separator == kBlanks || reading_.separator == kQuotedBlanks;
  }

  void take_through(std::size_t row) {
    for (std::size_t taken = 0; taken <= row; ++taken) head_.take_content(marks());
    reading_.skipped_rows = row + 1;
  }

  [[nodiscard]] std::size_t width_of(std::size_t row, char separator) const {
    Fields fields;
    return row < lines_.size() && fields.split(lines_[row], separator) ? fields.all.size() : 0;
  }

  // R writes no heading for the names of the rows, and quotes both.
  void check_row_names(Sample const& sample) {
    if (reading_.header.starts_with('"') && lines_[reading_.skipped_rows].starts_with('"'))
      return add_row_names(reading_.columns);
    if (!sample.is_numbered()) return;
    reading_.notices.push_back(
        fmt::format("the rows have one field more than the header, and the last is ignored; if the first "
                    "only numbers them, give {} _,src,dst",
                    columns_option(head_.spec)));
  }

  void check_matrix(Sample const& sample) {
    Sample::Matrix const matrix = sample.is_matrix(is_whole());
    if (matrix == Sample::Matrix::yes)
      refuse(0, fmt::format("this looks like an adjacency matrix, which Freshet does not read; save it as an "
                            "edge list or in Matrix Market's coordinates, or give {} if each line is an edge",
                            as_edges()));
    if (matrix == Sample::Matrix::perhaps)
      reading_.notices.push_back(fmt::format(
          "each line is read as an edge, as with {}, though this could be an adjacency matrix", as_edges()));
  }

  bool find_column_numbers() {
    if (!head_.spec.columns.empty() || told_ == Told::edges) return false;
    char separator = commonest_separator(lines_);
    if (separator == kBlanks && is_quoted(0)) separator = kQuotedBlanks;
    Sample const sample(lines_, separator);
    if (!sample.starts_with_column_numbers() || sample.is_matrix(is_whole()) != Sample::Matrix::no)
      return false;
    reading_.separator = separator;
    if (sample.rows()[0][0].empty() || sample.rows()[1].size() == sample.rows()[0].size() + 1)
      reading_.columns = columns_in_order("_,src,dst");
    take_through(0);
    reading_.notices.push_back(fmt::format("{} is skipped as a header", shown(lines_[0])));
    return true;
  }

  // The last comment above the first row that names just that row's columns.
  bool find_header_in_comment() {
    if (choice_.in_order() || choice_.numbers_as_list() || reading_.has_dictionaries) return false;
    std::vector<std::string_view> comments;
    for (Head rest = head_; auto const line = rest.take_content("");) {
      if (line->data() == lines_[0].data()) break;
      comments.push_back(*line);
    }
    auto const looked_at = static_cast<std::ptrdiff_t>(std::min(comments.size(), kMostTitleLines));
    return std::any_of(comments.rbegin(), comments.rbegin() + looked_at,
                       [&](std::string_view comment) { return take_as_header(comment); });
  }

  bool take_as_header(std::string_view comment) {
    std::string_view names =
        comment.substr(std::min(comment.find_first_not_of(std::string(marks()) + " \t"), comment.size()));
    if (std::string_view rest = names; take_word(rest).ends_with(':')) names = rest;  // as in `#Fields:`
    char const separator = commonest_separator(lines_);
    Fields fields;
    for (char const between : {separator, kBlanks}) {
      if (!fields.split(names, between) || fields.all.size() != width_of(0, separator)) continue;
      try {
        if (!choice_.match(fields.all, reading_)) continue;
      } catch (Error const&) {
        return false;  // it is only a comment
      }
      reading_.separator = find_separator();
      reading_.header = comment;
      return true;
    }
    return false;
  }

  [[noreturn]] void refuse(std::size_t row, std::string const& why) {
    take_through(row);
    throw Error(why);
  }

  // The hint that settles every doubt in favour of a plain edge list.
  [[nodiscard]] std::string as_edges() const { return fmt::format("`{} edges`", format_option(head_.spec)); }

  bool find_header() {
    std::string_view const separators = told_separator_ != 0   ? std::string_view(&told_separator_, 1)
                                        : told_ == Told::edges ? " "
                                        : told_ == Told::tsv   ? "\t"
                                                               : "\t;,| ";
    std::size_t const rows = std::min(lines_.size(), told_ == Told::edges ? 1 : kMostTitleLines + 1);
    Fields fields;
    for (std::size_t row = 0; row < rows; ++row) {
      for (char separator : separators) {
        if (separator == kBlanks && is_quoted(row)) separator = kQuotedBlanks;
        if (!fields.split(lines_[row], separator) || fields.all[0] == "+" || fields.all[0] == "-") continue;
        if (!choice_.by_name() && !may_be_header(fields.all, separator, width_of(row + 1, separator)))
          continue;
        if (choice_.numbers_as_list() && !is_header_for_numbers(fields.all, row, separator)) continue;
        if (!choice_.match(fields.all, reading_)) continue;
        reading_.separator = separator;
        reading_.header = lines_[row];
        skip_title(row, fields.all.size());
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool is_quoted(std::size_t row) const {
    return told_ != Told::edges && lines_[row].starts_with('"') && width_of(row, kQuotedBlanks) > 1;
  }

  // Takes the header in `row` and the lines above it.
  void skip_title(std::size_t row, std::size_t width) {
    Sample const above({lines_.data(), row}, reading_.separator);
    for (Sample::Row const& title : above.rows()) {
      if (title.size() != width || choice_.by_name()) continue;
      refuse(row,
             fmt::format("{} looks like a header, but a line above it looks like an edge; start a title's "
                         "lines with #, or give {} if all are edges",
                         shown(lines_[row]), as_edges()));
    }
    take_through(row);
    if (row > 0)
      reading_.notices.push_back(
          fmt::format("the lines above the header in line {} are skipped", head_.line));
  }

  char find_separator() {
    if (told_separator_ != 0) return told_separator_;
    if (told_ == Told::edges) return kBlanks;
    if (told_ == Told::tsv) return '\t';
    char const separator = commonest_separator(lines_);
    if (separator == kBlanks) return is_quoted(0) ? kQuotedBlanks : kBlanks;
    std::string_view first = lines_[0].substr(0, lines_[0].find(separator));
    std::string_view const word = take_word(first);
    bool const mixed = (word == "+" || word == "-" || as_number(word)) && as_number(take_word(first));
    if (mixed) return kBlanks;  // as in `+ 1,2`
    if (told_ == Told::csv || lines_[0].starts_with('"')) return separator;
    Sample const split(lines_, separator);
    Sample const words(lines_, kBlanks);
    if (words.rows()[0].size() < 2) return separator;
    if (split.rows() == words.rows() || (split.widths() > 1 && split.widths() >= words.widths()))
      return kBlanks;
    reading_.notices.push_back(
        fmt::format("fields are split at {} only; {} splits them at all blanks and commas",
                    separator == '\t' ? "tabs" : shown({&separator, 1}), as_edges()));
    return separator;
  }

  // Of a table whose first row has none of the usual names.
  void check_first_row(Sample const& sample) {
    Sample::Row const& first = sample.rows()[0];
    if (first.size() < 2) return;
    bool const wordy = std::ranges::none_of(first, is_numeric);
    auto const has_word = [&](std::size_t place) { return wordy && place < first.size(); };
    Columns const& columns = reading_.columns;
    if (!sample.starts_with_heading()) {
      auto const recurring = sample.first_names_that_recur();
      if (!wordy || choice_.in_order() || (told_ == Told::nothing ? recurring != 0 : recurring == 2)) return;
      reading_.notices.push_back(
          fmt::format("{} is read as an edge; if it is a header, give {} src=NAME,dst=NAME", shown(lines_[0]),
                      columns_option(head_.spec)));
    } else if (has_word(columns.weight) || has_word(columns.time) ||
               (has_word(columns.op) && !as_op(first[columns.op]))) {
      take_through(0);
      reading_.header = lines_[0];
      reading_.notices.push_back(fmt::format("{} is skipped as a header", shown(lines_[0])));
    } else if (!choice_.in_order() || columns.op == Columns::kNone) {
      refuse(0, fmt::format("it is unclear whether {} is an edge; if so give {}, if it is a header give "
                            "`{} src=NAME,dst=NAME`, and if it is a title start it with #",
                            shown(lines_[0]), as_edges(), columns_option(head_.spec)));
    }
  }

  void check_ops(Sample const& sample) {
    if (!sample.may_start_with_ops()) return;
    refuse(0, fmt::format(
                  "it is unclear whether the first column of {} is an op or a vertex; give `{} op,src,dst`, "
                  "or the like of src,dst,weight or src,dst,_",
                  shown(lines_[0]), columns_option(head_.spec)));
  }

  bool is_adjacency(Sample const& sample) {
    if (sample.widths() < 3 || !sample.all_counts()) return false;
    if (sample.lists_neighbours(is_whole())) return true;
    if (sample.widths() == 3) return false;
    refuse(0,
           fmt::format("the lines have many different numbers of fields, so the format is unclear; give {} "
                       "metis, adjacency or edges",
                       format_option(head_.spec)));
  }

  [[nodiscard]] Reading as_adjacency() const {
    Reading reading = head_.spec.given;
    reading.format = "adjacency";
    reading.notices = {fmt::format("read as an adjacency list; {} reads one edge a line", as_edges())};
    return reading;
  }

  Head& head_;
  Told told_;
  char told_separator_;
  ColumnChoice choice_;
  std::vector<std::string_view> lines_;  // the first that are no comments
  Reading reading_;
};

// A spreadsheet's first line may be `sep=;`.
std::optional<Reading> judge_as(Told told, Head& head) {
  std::string_view const first = Head(head).take_content(head.spec.given.comments).value_or("");
  std::size_t const start = first.starts_with('"') ? 1 : 0;
  bool const names_separator =
      told != Told::edges && lower_case(first.substr(start, 4)) == "sep=" && first.size() > start + 4 &&
      first.find_first_not_of(std::string{'"', first[start + 4]}, start + 4) == std::string_view::npos;
  if (names_separator) head.take_content(head.spec.given.comments);
  std::optional<Reading> reading = TableJudge(head, told, names_separator ? first[start + 4] : '\0').judge();
  if (reading && names_separator) ++reading->skipped_rows;
  return reading;
}

}  // namespace

std::optional<Reading> judge_table(Head& head) { return judge_as(Told::nothing, head); }
std::optional<Reading> judge_edge_list(Head& head) { return judge_as(Told::edges, head); }
std::optional<Reading> judge_csv(Head& head) { return judge_as(Told::csv, head); }
std::optional<Reading> judge_tsv(Head& head) { return judge_as(Told::tsv, head); }

}  // namespace freshet
