#include "io/formats/known_logs.hpp"

#include <algorithm>

#include "io/formats/columns.hpp"

namespace freshet {
namespace {

// A row has this word in that column.
struct Marked {
  std::string_view column;
  std::string_view word;
};

// Columns go by their bare names. A header is of the first log whose mark, source and target it has.
struct KnownLog {
  std::string_view mark;
  std::string_view source = "srcaddr";
  std::string_view target = "dstaddr";
  std::string_view time{};
  std::string_view duration{};
  // The rest is as in a Reading.
  std::string_view unset{};
  std::array<std::string_view, 3> summary{};
  bool has_local_times = false;
  Marked reply{};
  Marked other{};
};

constexpr std::array<std::string_view, 3> kNfdumpSummary{"Summary", "flows,", "No match"};

constexpr std::array kKnownLogs{
    // Zeek
    KnownLog{.mark = "idorigh",
             .source = "idorigh",
             .target = "idresph",
             .time = "ts",
             .duration = "duration",
             .unset = "-"},
    // Suricata names the ends of an alert's packet, and those of a file's way, whose flow has another line.
    KnownLog{.mark = "eventtype",
             .source = "srcip",
             .target = "destip",
             .time = "timestamp",
             .reply = {"direction", "to_client"},
             .other = {"eventtype", "fileinfo"}},
    // Amazon VPC, with its default fields and with others
    KnownLog{.mark = "logstatus", .time = "end", .unset = "-"},
    KnownLog{.mark = "end", .time = "end", .unset = "-"},
    // nfdump, up to 1.6 and from 1.7
    KnownLog{.mark = "sa",
             .source = "sa",
             .target = "da",
             .time = "te",
             .summary = kNfdumpSummary,
             .has_local_times = true},
    KnownLog{.mark = "firstseen",
             .time = "firstseen",
             .duration = "duration",
             .summary = kNfdumpSummary,
             .has_local_times = true},
    // Wireshark
    KnownLog{.mark = "protocol", .source = "source", .target = "destination"},
    // goflow2, in versions 2 and 1
    KnownLog{.mark = "timeflowendns", .time = "timeflowendns"},
    KnownLog{.mark = "timereceivedns", .time = "timereceivedns"},
    KnownLog{.mark = "timeflowend", .time = "timeflowend"},
    // Argus has its own records of management among the flows.
    KnownLog{.mark = "starttime",
             .time = "starttime",
             .duration = "dur",
             .has_local_times = true,
             .other = {"proto", "man"}},
    KnownLog{.mark = "lasttime", .time = "lasttime", .has_local_times = true, .other = {"proto", "man"}}};

}  // namespace

bool apply_known_logs(Reading& reading, FunctionRef<bool(std::string_view role)> is_chosen) {
  Columns& columns = reading.columns;
  auto const place = [&](std::string_view bare) { return place_among(columns.names, bare); };
  auto const* const log = std::ranges::find_if(kKnownLogs, [&](KnownLog const& one) {
    return std::max({place(one.mark), place(one.source), place(one.target)}) != Columns::kNone;
  });
  if (log == kKnownLogs.end()) return false;

  // Only a line of JSON can have a key that the first lines lack.
  auto const place_or_later = [&](std::string_view name) {
    if (!name.empty() && reading.format == "jsonl" && place(name) == Columns::kNone)
      columns.names.emplace_back(name);
    return place(name);
  };
  if (!is_chosen("src")) columns.source = place(log->source);
  if (!is_chosen("dst")) columns.target = place(log->target);
  if (!is_chosen("time") && place(log->time) != Columns::kNone) {
    columns.time = place(log->time);
    columns.day = Columns::kNone;
    columns.time_is_unclear = false;
    if (!is_chosen("duration")) columns.duration = place_or_later(log->duration);
  }
  if (!is_chosen("src") && !is_chosen("dst")) columns.reply = place_or_later(log->reply.column);
  auto const asks_for_others = [&](std::string const& test) {
    return test.find(log->other.word) != std::string::npos;
  };
  if (std::ranges::none_of(reading.where, asks_for_others)) columns.other = place(log->other.column);
  reading.is_known_log = reading.says_directed = true;
  reading.unset = log->unset;
  if (!log->summary[0].empty()) reading.summary.assign(log->summary.begin(), log->summary.end());
  reading.has_other_events = true;
  reading.has_local_times = log->has_local_times;
  reading.reply_word = log->reply.word;
  reading.other_word = log->other.word;
  return true;
}

}  // namespace freshet
