#include <cmath>

#include <nlohmann/json.hpp>

#include <freshet/events.hpp>

#include "engine/output/json_line.hpp"
#include "engine/output/reading_json.hpp"

namespace freshet {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(std::optional<T> const& value) {
  return value ? Json(*value) : Json();
}

Json or_null(std::string const& text) { return text.empty() ? Json() : Json(text); }

Json whole_if_it_is(std::optional<double> value) {
  constexpr double kMostWhole = 0x1p53;
  if (!value || std::abs(*value) > kMostWhole || std::trunc(*value) != *value) return or_null(value);
  return static_cast<std::int64_t>(*value);
}

void describe(StartEvent const& event, Json& json) {
  RunOptions const& options = event.options;
  json["event"] = "start";
  json["version"] = version();
  json["ranks"] = event.ranks;
  json["threads"] = options.threads;
  json["writers"] = options.writers;
  json["directed"] = event.directed;
  json["position"] = number(event.position);
  json["directory"] = event.directory;
  json["graph"] = or_null(options.graph);
  json["stream"] = options.streams;
  json["format"] = options.format;
  json["graph_format"] = options.graph_format;
  json["columns"] = options.columns;
  json["graph_columns"] = options.graph_columns;
  json["window"] = or_null(options.window);
  json["max_time_jump"] = or_null(options.max_time_jump);
  json["on_bad_line"] = options.skip_bad_lines == true ? "skip" : "stop";
  json["batch"] = options.batch;
  json["rate"] = or_null(options.rate);
  json["limit"] = or_null(options.limit);
  json["sync"] = options.sync;
  json["analyze"] = options.analyses;
  json["labels"] = event.labels;
  json["log_limit"] = options.log_limit;
  json["when_behind"] = options.when_behind == WhenBehind::wait ? "wait" : "skip";
  json["out"] = or_null(options.out);
  json["keep_rounds"] = options.keep_rounds;
  json["trace"] = options.trace;
  json["checkpoint"] = or_null(options.checkpoint);
  json["checkpoint_every"] = options.checkpoint_every;
  json["resume"] = options.resume;
  json["max_time"] = or_null(options.max_time);
  json["http"] = or_null(event.http);
  json["http_host"] = options.http_hosts;
  json["reset_clock_after"] = or_null(options.reset_clock_after);
  json["drop_isolated"] = options.drop_isolated == true;
  json["journal"] = options.journal == true;
  json["tick"] = or_null(options.tick);
  json["brief"] = options.brief;
  json["http_token_file"] = or_null(options.http_token_file);
  json["repeat"] = spelling_of(options.repeat.value_or(Repeat::last));
  json["least_weight"] = or_null(event.least_weight);
  json["step"] = or_null(options.step);
  json["keep_times"] = options.keep_times;
  json["comments"] = or_null(options.comments);
  json["time_unit"] = or_null(options.time_unit);
  json["time_format"] = or_null(options.time_format);
  json["where"] = options.where;
  json["arguments"] = options.arguments;
  json["sources"] = Json::array();
  for (Reading const& source : event.sources) json["sources"].push_back(json_of(source));
  if (event.clock_history.jumps_skipped_until) json["reads_as_released"] = true;
  for (auto const [position, after] : event.clock_history.resets)
    json["clock_resets"].push_back({{"position", number(position)}, {"after", after}});
  if (auto const until = event.clock_history.jumps_skipped_until; until && options.max_time_jump)
    json["jumps_skipped_until"] = number(*until);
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

void describe(AlertEvent const& event, Json& json) {
  json["event"] = "alert";
  json["analysis"] = event.analysis;
  json["vertex"] = event.vertex;
  if (event.kind == AlertKind::reach) {
    json["reaches"] = event.reaches;
    json["via"] = or_null(event.via);
  } else if (event.kind == AlertKind::degree) {
    json["above"] = event.reaches;
    json["degree"] = whole_if_it_is(event.degree);
  }
  json["initial"] = event.initial;
  json["position"] = number(event.position);
  json["latency"] = event.latency;
  json["clock"] = or_null(event.clock);
  if (event.path.empty()) return;
  json["path"] = event.path;
  json["times"] = Json::array();
  for (std::optional<double> const& time : event.times) json["times"].push_back(or_null(time));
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

std::string to_json(Event const& event) {
  constexpr std::size_t kFieldsOfAlert = 12;
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(kFieldsOfAlert);  // growing would copy every field
  std::visit([&](auto const& which) { describe(which, json); }, event);
  return line_of(json);
}

}  // namespace freshet
