#include "engine/output/result_writer.hpp"

#include <list>

#include <fmt/format.h>

#include "comm/ask_names.hpp"
#include "engine/output/tables.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kLeaders = 10;

}  // namespace

// The event follows the files, so that whoever reads it finds them.
void ResultWriter::publish(ResultEvent result, Position covered) {
  publish_alerts(result, covered);
  RunOptions const& options = run_.options;
  std::string const numbered = fmt::format("{}.{}", plan_.label, result.round);
  std::vector<std::string> files;
  if (!options.out.empty() && plan_.top != 0U) {
    if (options.keep_rounds) files.push_back(numbered + ".csv");
    if (result.final) files.push_back(plan_.label + ".csv");
  }
  std::optional<Table> rows;
  auto const table = [&]() -> Table const& { return rows ? *rows : rows.emplace(driver_.table()); };
  if (result.final) result.leaders = leaders_of(group_, run_.store.names, table(), kLeaders);
  if (!files.empty() && plan_.top) write(highest_rows(group_, table(), *plan_.top), files, result.final);
  if (!files.empty() && !plan_.top) write(table(), files, result.final);
  auto const named_rows = [&](std::optional<std::uint64_t> top) {
    if (!top) return with_names(group_, run_.store.names, table());
    return with_names(group_, run_.store.names, highest_rows(group_, table(), *top));
  };
  if (run_.host.receiver) run_.host.receiver(Result(result, named_rows));
  rows.reset();
  if (!files.empty() && plan_.witness) write(driver_.witness(), {numbered + ".edges.csv"}, result.final);
  run_.publisher.publish(std::move(result));
}

void ResultWriter::publish_alerts(ResultEvent const& result, Position covered) {
  if (!plan_.analysis->has_alerts()) return;
  std::vector<Alert> const alerts = group_.gather_at_root(driver_.alerts());
  if (!group_.any(!alerts.empty())) return;
  std::vector<VertexId> vertices;
  for (Alert const& alert : alerts)
    vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
  std::vector<std::string> const names = ask_names(group_, run_.store.names, vertices);
  double const latency = run_.control.now() - (result.round == 0 ? 0 : run_.arrivals.due(covered + 1));
  for (std::size_t i = 0; i < alerts.size(); ++i) {
    bool const reaches = alerts[i].reaches;
    run_.publisher.publish(AlertEvent{plan_.label, names[2 * i], reaches,
                                      reaches ? std::optional(names[2 * i + 1]) : std::nullopt,
                                      result.round == 0, result.last, latency});
  }
}

// Waiting for the disk would slow a tracker a hundredfold, so only a final result does.
void ResultWriter::write(Table const& table, std::vector<std::string> const& files, bool final) {
  std::list<WholeFile> open;
  if (group_.is_root()) {
    for (std::string const& file : files) open.emplace_back(run_.folder->claim(file));
  }
  stream_csv(group_, run_.store.names, table, [&](std::string_view text) {
    for (WholeFile const& file : open) file.write(text);
  });
  for (WholeFile& file : open) {
    if (final) file.sync();
    file.commit();
  }
}

}  // namespace freshet
