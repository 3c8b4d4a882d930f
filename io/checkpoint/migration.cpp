#include "io/checkpoint/migration.hpp"

#include <freshet/keys.hpp>

#include "io/formats/columns.hpp"
#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// Checkpoint format 2 knew no wild times, replies, marked rows or later keys.
void forget_rules_since_format_2(Reading& reading, SourceSpec const& /*spec*/) {
  Columns& columns = reading.columns;
  reading.latest_time = Reading().latest_time;
  reading.has_marked_rows = reading.splits_ties = false;
  reading.width = 0;
  reading.has_one_header = true;
  columns.reply = columns.other = Columns::kNone;
  columns.possible_ops.clear();
  for (std::size_t* const place : {&columns.op, &columns.weight, &columns.duration}) {
    if (columns.is_later_key(*place)) *place = Columns::kNone;
  }
}

// Release 0.1.0 knew a table's columns by the option or by a header's usual names, and else took the first
// two.
void forget_rules_since_format_1(Reading& reading, SourceSpec const& spec) {
  bool const is_zeek = reading.format == "zeek";
  if (!is_zeek && reading.format != "edges" && reading.format != "csv" && reading.format != "tsv") return;
  if (reading.separator == kQuotedBlanks) reading.separator = kBlanks;
  if (!is_zeek) reading.unset.clear();
  reading.summary.clear();
  reading.notices.clear();
  ColumnChoice const choice(spec);
  if (choice.in_order() || spec.format == "graphalytics" || spec.location.ends_with(".e")) return;

  std::vector<std::string_view> names(reading.columns.names.begin(), reading.columns.names.end());
  std::erase(names, kRowNames);
  std::string doubt;
  std::optional<Columns> const named = choice.by_names(names, doubt);
  bool const had_header = named && named->source != Columns::kNone && named->target != Columns::kNone &&
                          (is_zeek || reading.skipped_rows > 0);
  reading.columns = had_header ? *named : columns_in_order("src,dst");
  if (had_header) return;
  reading.header.clear();
  reading.skipped_rows = 0;
  reading.has_dictionaries = false;
}

}  // namespace

bool migrate_options(RunOptions& options) {
  if (options.order) return false;
  options.order = LineOrder::file;
  options.names = "exact";
  if (options.time_unit.empty()) options.time_unit = "s";
  return true;
}

void migrate_reading(SourceSpec& spec) { spec.migrate = forget_rules_since_format_2; }

// Release 0.1.0 also took every jump past --max-time-jump for a bad line.
void migrate_reading(Manifest const& manifest, std::size_t index, SourceSpec& spec) {
  if (index > manifest.streams.size()) return;
  if (manifest.is_migrated) migrate_reading(spec);
  if (!manifest.first_release_until) return;
  Position const until = *manifest.first_release_until;
  Position const start = index < 2 ? Position{} : manifest.streams[index - 2].position;
  std::uint64_t const strict = index == 0 ? ~std::uint64_t{0} : until - std::min(until, start);
  spec.migrate = [strict](Reading& reading, SourceSpec const& its_spec) {
    forget_rules_since_format_2(reading, its_spec);
    forget_rules_since_format_1(reading, its_spec);
    reading.changes_without_gaps = strict;
  };
}

// Up to version 2, these two left the weights out unless they were told otherwise.
std::string migrate_analysis(std::string const& analysis, std::uint64_t version) {
  std::string const kind = analysis.substr(0, analysis.find(':'));
  std::string const keys = analysis.substr(std::min(kind.size() + 1, analysis.size()));
  if (version > 2 || (kind != "pagerank" && kind != "communities") || Keys(kind, keys).text("weighted"))
    return analysis;
  return kind + ':' + keys + (keys.empty() ? "" : ",") + "weighted=false";
}

void migrate_weights(std::vector<double>& weights, HeavyTotal& total) {
  for (double& weight : weights) {
    if (!total.admit(WeightLimits::heavy_part(weight))) weight = 0;
  }
}

}  // namespace freshet
