#include "engine/output/result_writer.hpp"

#include <fmt/format.h>

#include "engine/output/table_file.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kLeaders = 10;

}  // namespace

// The event follows the files, so that whoever reads it finds them.
void ResultWriter::publish(Driver& driver, NameTable const& names, ResultEvent result, Position covered,
                           std::span<Request const> awaiting) {
  RunOptions const& options = run_.options;
  std::string const numbered = fmt::format("{}.{}", plan_.label, result.round);
  std::vector<std::string> files;
  if (rows_ != nullptr) result.final ? void(rows_->sync()) : rows_->flush();
  if (!options.out.empty() && plan_.top != 0U && plan_.columns.empty()) {
    if (options.keep_rounds) files.push_back(numbered + ".csv");
    if (result.final) files.push_back(plan_.label + ".csv");
  }
  std::optional<Table> rows;
  auto const table = [&]() -> Table const& { return rows ? *rows : rows.emplace(driver.table()); };
  if (result.final && plan_.columns.empty()) result.leaders = leaders_of(group_, names, table(), kLeaders);
  std::optional<Table> highest;
  auto const written = [&]() -> Table const& {
    return !plan_.top ? table()
           : highest  ? *highest
                      : highest.emplace(highest_rows(group_, table(), *plan_.top));
  };
  // Waiting for the disk would slow a tracker a hundredfold, so only a final result does.
  auto const write = [&](Table const& what, std::vector<std::string> const& where) {
    write_table(group_, names, what, run_.folder, options.out, where, result.final);
  };
  if (!files.empty()) write(written(), files);
  if (plan_.history && plan_.top != 0U && !options.out.empty())
    add_to_history(names, written(), result, covered);
  auto const named_rows = [&](std::optional<std::uint64_t> top) {
    if (!top) return with_names(group_, names, table());
    return with_names(group_, names, highest_rows(group_, table(), *top));
  };
  if (run_.host.receiver) run_.host.receiver(Result(result, named_rows));
  for (Request const& request : awaiting) {
    if (request.receiver) request.receiver(Result(result, named_rows));
  }
  rows.reset();
  if ((!files.empty() || plan_.history) && plan_.witness) write(driver.witness(), {numbered + ".edges.csv"});
  if (group_.is_root()) events_.publish(std::move(result));
  run_.publisher.wait_for_room(stop_);
}

void ResultWriter::publish_rows(NameTable const& names, Table const& rows) {
  ResultRows named = with_names(group_, names, rows);
  if (!group_.is_root()) return;
  if (rows_ != nullptr) rows_->write(run_.host.on_rows ? named : std::exchange(named, {}));
  if (run_.host.on_rows) run_.host.on_rows(plan_.label, std::move(named));
}

// In round 0, `covered` is where the analysis began.
void ResultWriter::add_to_history(NameTable const& names, Table table, ResultEvent const& result,
                                  Position covered) {
  for (auto const& [name, fact] : result.facts) {
    if (name == plan_.fact_in_history)
      table.push_back({name, std::vector(row_count(table), std::get<double>(fact))});
  }
  if (group_.is_root() && !history_)
    history_.emplace(run_.folder->claim(plan_.label + ".history.csv"), csv_header(table), covered);
  std::string const prefix = HistoryFile::prefix(result.round, result.first, result.last, result.clock);
  stream_rows(group_, names, table, prefix, [&](std::string_view text) { history_.value().write(text); });
  if (history_ && result.final) history_->close();
}

}  // namespace freshet
