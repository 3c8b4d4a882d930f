// KONECT's `out.` files: `% sym|asym|bip WEIGHTS`, perhaps `% LINES ROWS COLUMNS`, then `u v [weight
// [time]]`.
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/judge_rows.hpp"
#include "io/formats/sample.hpp"
#include "io/formats/table.hpp"

namespace freshet {

std::optional<Reading> judge_konect(Head& head) {
  ColumnChoice const choice(head.spec);
  if (choice.by_name() && !choice.numbers_as_list())
    throw Error(fmt::format("KONECT's columns have no names for {}", columns_option(head.spec)));
  Reading reading = head.spec.given;
  reading.comments = "#%";
  reading.columns =
      choice.in_order().value_or(columns_in_order(choice.numbers_as_list().value_or("src,dst,weight,time")));
  Sample const sample(first_lines(head, reading.comments), kBlanks);
  return settle_rows(std::move(reading), head, sample.rows());
}

std::unique_ptr<Format> open_konect(Reading const& reading, Head& head) {
  if (!Head(head).take_content() && !head.whole) return nullptr;
  std::string_view banner = head.take_content("").value_or("");
  bool const marked = take_word(banner) == "%";
  std::string_view const structure = take_word(banner);
  std::string_view const weights = take_word(banner);
  if (marked && structure == "bip" && !Speller(reading.name_rule).has_two_sets()) {
    throw Error(fmt::format(
        "the two sides of a bipartite file number their vertices apart, so 1 and 1 are two vertices; give "
        "--names two-sets, or `{} edges` to merge them",
        format_option(head.spec)));
  }
  if (!marked || (structure != "sym" && structure != "asym" && structure != "bip"))
    throw Error("a KONECT file starts with `% sym`, `% asym` or `% bip`");

  Declared declared{.directed = structure == "asym"};
  if (std::string_view sizes = Head(head).take_content("").value_or(""); take_word(sizes) == "%") {
    declared.records = as_count(take_word(sizes));
    check_declared(declared.records.value_or(0), kMostDeclaredEdges, "edges");
  }

  // Where weights cannot be negative, +1 and -1 insert and delete.
  RowRules const rules{
      .both_arcs = structure == "sym" && head.spec.directed.value_or(false),
      .minus_one_deletes = weights == "dynamic" || weights == "unweighted" || weights == "positive",
      .weight_is_op = weights == "dynamic"};
  return std::make_unique<Table>(reading, head.spec, rules, declared);
}

}  // namespace freshet
