#include <nlohmann/json.hpp>

#include <freshet/events.hpp>

#include "engine/output/alert_json.hpp"
#include "engine/output/json_line.hpp"
#include "io/json.hpp"

namespace freshet {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(std::optional<T> const& value) {
  return value ? Json(*value) : Json();
}

void describe(StartEvent const& event, Json& json) {
  json["event"] = "start";
  json["version"] = version();
  json["ranks"] = event.ranks;
  json["position"] = number(event.position);
  json["directory"] = event.directory;
  json.update(json_of(event.options));
  for (char const* const never_null : {"format", "graph_format", "columns", "graph_columns"}) {
    if (json[never_null].is_null()) json[never_null] = "";
  }
  json["directed"] = event.directed;
  if (!event.http.empty()) json["http"] = event.http;
  json["labels"] = event.labels;
  json["least_weight"] = or_null(event.least_weight);
  json["has_times"] = event.has_times;
  json["arguments"] = event.options.arguments;
  json["sources"] = Json::array();
  for (Reading const& source : event.sources) json["sources"].push_back(json_of(source));
  for (auto const [position, after] : event.clock_resets)
    json["clock_resets"].push_back({{"position", number(position)}, {"after", after}});
}

void describe(IngestEvent const& event, Json& json) {
  json["event"] = "ingest";
  json["time"] = event.time;
  json["position"] = number(event.position);
  json["lag"] = event.lag;
  json["longest_lag"] = event.longest_lag;
  json["bytes"] = event.bytes;
  json["clock"] = or_null(event.clock);
}

void describe(ResultEvent const& event, Json& json) {
  json["event"] = "result";
  json["analysis"] = event.analysis;
  json["kind"] = event.kind;
  json["mode"] = name_of(event.mode);
  json["round"] = event.round;
  json["first"] = number(event.first);
  json["last"] = number(event.last);
  json["clock"] = or_null(event.clock);
  json["final"] = event.final;
  json["start"] = event.start;
  json["seconds"] = event.seconds;
  for (auto const& fact : event.facts)
    std::visit([&](auto const& value) { json[fact.first] = value; }, fact.second);
  if (event.leaders.header.empty()) return;
  json["leaders"]["header"] = event.leaders.header;
  json["leaders"]["rows"] = event.leaders.rows;
}

void describe(TroubleEvent const& event, Json& json) {
  json["event"] = event.kind == TroubleEvent::Kind::restart ? "restart" : "error";
  json["analysis"] = event.analysis;
  json["position"] = number(event.position);
  json["message"] = event.message;
  if (!event.missed) return;
  json["first"] = number(event.missed->first);
  json["last"] = number(event.missed->second);
}

void describe(CheckpointEvent const& event, Json& json) {
  json["event"] = "checkpoint";
  json["time"] = event.time;
  json["position"] = number(event.position);
  json["bytes"] = event.bytes;
  json["seconds"] = event.seconds;
  json["save_seconds"] = event.save_seconds;
  json["clock"] = or_null(event.clock);
}

void describe(NoticeEvent const& event, Json& json) {
  json["event"] = event.source ? "source" : "notice";
  if (event.source) return json.update(json_of(*event.source));
  json["message"] = event.message;
  if (!event.added.empty()) json["added"] = event.added;
  if (!event.removed.empty()) json["removed"] = event.removed;
  if (event.repeat) json["repeat"] = spelling_of(*event.repeat);
}

void describe(Summary const& summary, Json& json) {
  auto const extremes = [&](std::string const& name, auto const& spread) {
    json["least_" + name] = spread.least;
    json["most_" + name] = spread.most;
  };
  json["event"] = "summary";
  json["changes"] = number(summary.position);
  json["clock"] = or_null(summary.clock);
  json["stopped"] = summary.stopped;
  json["inserted"] = summary.counts.inserted;
  json["deleted"] = summary.counts.deleted;
  json["expired"] = summary.counts.expired;
  json["repeated"] = summary.counts.repeated;
  json["absent"] = summary.counts.absent;
  json["loops"] = summary.counts.loops;
  json["ticks"] = summary.counts.ticks;
  json["late"] = summary.counts.late;
  json["bad_lines"] = summary.bad_lines;
  json["vertices"] = summary.vertices.sum;
  json["edges"] = summary.edges.sum;
  json["load_seconds"] = summary.load_seconds;
  json["ingest_seconds"] = summary.ingest_seconds;
  json["longest_batch_seconds"] = summary.longest_batch_seconds;
  json["longest_lag"] = summary.longest_lag;
  json["run_seconds"] = summary.run_seconds;
  json["longest_pause"] = summary.longest_pause;
  json["peak_bytes"] = summary.peak_bytes.sum;
  json["sent_bytes"] = summary.sent_bytes.sum;
  json["sent_messages"] = summary.sent_messages.sum;
  json["failed_analyses"] = summary.failed_analyses;
  if (!summary.doubt.empty()) json["doubt"] = summary.doubt;
  extremes("edges", summary.edges);
  extremes("ghosts", summary.ghosts);
  extremes("bytes", summary.peak_bytes);
  extremes("sent_bytes", summary.sent_bytes);
  extremes("sent_messages", summary.sent_messages);
  extremes("parse_seconds", summary.parse_seconds);
  extremes("route_seconds", summary.route_seconds);
  extremes("apply_seconds", summary.apply_seconds);
  extremes("sweep_seconds", summary.sweep_seconds);
  extremes("halo_seconds", summary.halo_seconds);
}

}  // namespace

char const* version() { return FRESHET_VERSION; }

void append_json(Event const& event, std::string& lines) {
  std::visit(
      [&]<class Which>(Which const& which) {
        if constexpr (std::is_same_v<Which, AlertEvent>) {
          append_alert(which, lines);
        } else {
          Json json = Json::object();
          describe(which, json);
          lines += line_of(json);
        }
      },
      event);
}

std::string to_json(Event const& event) {
  std::string line;
  append_json(event, line);
  return line;
}

}  // namespace freshet
