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
void ResultWriter::publish(Driver& driver, NameTable const& names, ResultEvent result, Position covered) {
  publish_alerts(driver, names, result, covered);
  RunOptions const& options = run_.options;
  std::string const numbered = fmt::format("{}.{}", plan_.label, result.round);
  std::vector<std::string> files;
  if (!options.out.empty() && plan_.top != 0U) {
    if (options.keep_rounds) files.push_back(numbered + ".csv");
    if (result.final) files.push_back(plan_.label + ".csv");
  }
  std::optional<Table> rows;
  auto const table = [&]() -> Table const& { return rows ? *rows : rows.emplace(driver.table()); };
  if (result.final) result.leaders = leaders_of(group_, names, table(), kLeaders);
  if (!files.empty() && plan_.top)
    write(names, highest_rows(group_, table(), *plan_.top), files, result.final);
  if (!files.empty() && !plan_.top) write(names, table(), files, result.final);
  auto const named_rows = [&](std::optional<std::uint64_t> top) {
    if (!top) return with_names(group_, names, table());
    return with_names(group_, names, highest_rows(group_, table(), *top));
  };
  if (run_.host.receiver) run_.host.receiver(Result(result, named_rows));
  rows.reset();
  if (!files.empty() && plan_.witness)
    write(names, driver.witness(), {numbered + ".edges.csv"}, result.final);
  if (group_.is_root()) events_.publish(std::move(result));
  run_.publisher.wait_for_room(stop_);
}

void ResultWriter::publish_alerts(Driver& driver, NameTable const& names, ResultEvent const& result,
                                  Position covered) {
  if (!plan_.analysis->has_alerts()) return;
  std::vector<Alert> const alerts = group_.gather_at_root(driver.alerts());
  std::vector<VertexId> vertices;
  for (Alert const& alert : alerts)
    vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
  std::vector<std::string> spelled;
  if (group_.any(!alerts.empty())) spelled = ask_names(group_, names, vertices);
  if (alerts.empty() && !run_.options.drop_isolated) return;

  double const latency = run_.control.now() - (result.round == 0 ? made_at_ : run_.arrivals.due(covered + 1));
  AlertEvent const loss{plan_.label, {}, false, std::nullopt, result.round == 0, result.last, latency};
  std::vector<AlertEvent> events(alerts.size(), loss);
  for (std::size_t i = 0; i < alerts.size(); ++i) {
    events[i].vertex = std::move(spelled[2 * i]);
    events[i].reaches = alerts[i].reaches;
    if (alerts[i].reaches) events[i].via = std::move(spelled[2 * i + 1]);
  }
  if (run_.options.drop_isolated) alerted_.follow(events, loss);
  for (AlertEvent& event : events) {
    run_.publisher.wait_for_room(stop_);
    run_.publisher.publish(std::move(event));
  }
}

// Waiting for the disk would slow a tracker a hundredfold, so only a final result does.
void ResultWriter::write(NameTable const& names, Table const& table, std::vector<std::string> const& files,
                         bool final) {
  std::list<WholeFile> open;
  if (group_.is_root()) {
    for (std::string const& file : files) open.emplace_back(run_.folder->claim(file));
  }
  stream_csv(group_, names, table, [&](std::string_view text) {
    for (WholeFile const& file : open) file.write(text);
  });
  for (WholeFile& file : open) {
    if (final) file.sync();
    file.commit();
  }
}

}  // namespace freshet
