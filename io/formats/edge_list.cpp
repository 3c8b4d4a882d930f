// Edge lists, CSV and TSV: finds the header, the separator and the columns in the first lines.
// What those lines leave unclear is refused, or else read one way with a notice that says so.
#include <algorithm>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/sample.hpp"
#include "io/formats/table.hpp"

namespace freshet {
namespace {

constexpr std::size_t kSampleLines = 4096;
constexpr std::size_t kMostTitleLines = 10;

enum class Told { nothing, edges, csv, tsv };

// Rules out rows of data, and sentences with `from` and `to` in them.
bool may_be_header(std::span<std::string_view const> fields, char separator) {
  constexpr std::size_t most_words = 6;
  return (separator != kBlanks || fields.size() <= most_words) &&
         std::ranges::none_of(fields, [](std::string_view field) { return as_number(field).has_value(); });
}

class TableHead {
 public:
  TableHead(Head& head, Told told) : head_(head), told_(told), choice_(head.spec) {
    Head rest = head;
    while (lines_.size() < kSampleLines) {
      auto const line = rest.take_content();
      if (!line) break;
      lines_.push_back(*line);
    }
  }

  std::unique_ptr<Format> read() {
    if (lines_.empty() && !head_.whole) return nullptr;
    layout_.columns = choice_.in_order().value_or(Columns::in_order("src,dst"));
    if (!lines_.empty() && !find_header()) {
      if (choice_.by_name()) {
        refuse(0, fmt::format("{} is not a header with a source, a target and all of {} {}", shown(lines_[0]),
                              columns_option(head_.spec), head_.spec.columns));
      }
      layout_.separator = find_separator();
      Sample const sample(lines_, layout_.separator);
      if (told_ != Told::edges) check_first_row(sample);
      if (told_ != Told::edges && !choice_.in_order()) {
        check_ops(sample);
        if (told_ == Told::nothing && is_adjacency(sample)) return as_adjacency();
      }
    }
    bool const one_sender = !head_.spec.location.starts_with(kTcp);
    if (layout_.separator != kBlanks && one_sender && head_.text.find('"') != std::string_view::npos) {
      layout_.quotes = Quotes::across_lines;
    }
    layout_.decimal_comma = layout_.separator == ';' && has_comma_in(layout_.columns.weight);
    return std::make_unique<Table>(head_.spec, layout_, declared_);
  }

 private:
  void take_through(std::size_t row) {
    for (std::size_t taken = 0; taken <= row; ++taken) head_.take_content();
  }

  [[noreturn]] void refuse(std::size_t row, std::string const& why) {
    take_through(row);
    throw Error(why);
  }

  // The hint that settles every doubt in favour of a plain edge list.
  [[nodiscard]] std::string as_edges() const { return fmt::format("`{} edges`", format_option(head_.spec)); }

  [[nodiscard]] bool has_comma_in(std::size_t column) const {
    return std::ranges::any_of(Sample(lines_, layout_.separator).rows(), [&](Sample::Row const& row) {
      return column < row.size() && is_numeric(row[column]) && row[column].find(',') != std::string::npos;
    });
  }

  bool find_header() {
    std::string_view const separators = told_ == Told::edges ? " " : told_ == Told::tsv ? "\t" : "\t;,| ";
    std::size_t const rows = std::min(lines_.size(), told_ == Told::edges ? 1 : kMostTitleLines + 1);
    Fields fields;
    for (std::size_t row = 0; row < rows; ++row) {
      for (char const separator : separators) {
        if (!fields.split(lines_[row], separator) || fields.all[0] == "+" || fields.all[0] == "-") continue;
        if (!choice_.by_name() && !may_be_header(fields.all, separator)) continue;
        auto const columns = choice_.match(fields.all);
        if (!columns) continue;
        layout_ = {.separator = separator, .columns = *columns, .header = std::string(lines_[row])};
        skip_title(row, fields.all.size());
        return true;
      }
    }
    return false;
  }

  // Takes the header in `row` and the lines above it.
  void skip_title(std::size_t row, std::size_t width) {
    Sample const above({lines_.data(), row}, layout_.separator);
    for (Sample::Row const& title : above.rows()) {
      if (title.size() != width || choice_.by_name()) continue;
      refuse(row,
             fmt::format("{} looks like a header, but a line above it looks like an edge; start a title's "
                         "lines with #, or give {} if all are edges",
                         shown(lines_[row]), as_edges()));
    }
    take_through(row);
    if (row > 0)
      declared_.notices.push_back(
          fmt::format("the lines above the header in line {} are skipped", head_.line));
  }

  char find_separator() {
    if (told_ == Told::edges) return kBlanks;
    if (told_ == Told::tsv) return '\t';
    char const separator = commonest_separator(lines_);
    if (separator == kBlanks) return kBlanks;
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
    declared_.notices.push_back(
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
    Columns const& columns = layout_.columns;
    if (!sample.starts_with_heading()) {
      if (told_ == Told::nothing || !wordy || choice_.in_order()) return;
      declared_.notices.push_back(
          fmt::format("{} is read as an edge; if it is a header, give {} src=NAME,dst=NAME", shown(lines_[0]),
                      columns_option(head_.spec)));
    } else if (has_word(columns.weight) || has_word(columns.time) ||
               (has_word(columns.op) && !as_op(first[columns.op]))) {
      take_through(0);
      layout_.header = lines_[0];
      declared_.notices.push_back(fmt::format("{} is skipped as a header", shown(lines_[0])));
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
    if (sample.lists_neighbours(head_.whole && lines_.size() < kSampleLines)) return true;
    if (sample.widths() == 3) return false;
    refuse(0,
           fmt::format("the lines have many different numbers of fields, so the format is unclear; give {} "
                       "metis, adjacency or edges",
                       format_option(head_.spec)));
  }

  std::unique_ptr<Format> as_adjacency() {
    auto format = read_adjacency(head_);
    format->declared.notices.push_back(
        fmt::format("read as an adjacency list; {} reads one edge a line", as_edges()));
    return format;
  }

  Head& head_;
  Told told_;
  ColumnChoice choice_;
  std::vector<std::string_view> lines_;  // the first that are no comments
  Layout layout_;
  Declared declared_;
};

}  // namespace

std::unique_ptr<Format> read_table(Head& head) { return TableHead(head, Told::nothing).read(); }
std::unique_ptr<Format> read_edge_list(Head& head) { return TableHead(head, Told::edges).read(); }
std::unique_ptr<Format> read_csv(Head& head) { return TableHead(head, Told::csv).read(); }
std::unique_ptr<Format> read_tsv(Head& head) { return TableHead(head, Told::tsv).read(); }

}  // namespace freshet
