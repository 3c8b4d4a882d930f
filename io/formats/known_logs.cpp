#include "io/formats/known_logs.hpp"

#include <algorithm>

#include "io/formats/columns.hpp"

namespace freshet {
namespace {

// Columns go by their bare names. A header is of a log if it has the mark, the source and the target.
struct KnownLog {
  std::string_view mark;
  std::string_view source{};
  std::string_view target{};
  std::string_view time{};
  std::string_view duration{};
  std::string_view unset{};  // these three as in a Reading
  std::array<std::string_view, 2> summary{};
  bool has_other_events = false;
};

constexpr std::array kKnownLogs{
    // Zeek
    KnownLog{"idorigh", "idorigh", "idresph", "ts", "duration", "-"},
    // Argus
    KnownLog{"srcaddr", "srcaddr", "dstaddr", "starttime", "dur"},
    // Amazon VPC
    KnownLog{"logstatus", "srcaddr", "dstaddr", "end", "", "-"},
    // nfdump
    KnownLog{.mark = "sa", .source = "sa", .target = "da", .time = "te", .summary = {"Summary", "flows,"}},
    // Suricata, whose statistics are among its flows
    KnownLog{.mark = "eventtype", .has_other_events = true}};

}  // namespace

void apply_known_logs(Reading& reading, bool time_is_chosen) {
  Columns& columns = reading.columns;
  auto const place = [&](std::string_view bare) { return place_among(columns.names, bare); };
  auto const lacks = [&](std::string_view bare) { return !bare.empty() && place(bare) == Columns::kNone; };
  for (KnownLog const& log : kKnownLogs) {
    if (lacks(log.mark) || lacks(log.source) || lacks(log.target)) continue;
    if (columns.source == Columns::kNone) columns.source = place(log.source);
    if (columns.target == Columns::kNone) columns.target = place(log.target);
    if (!log.unset.empty()) reading.unset = log.unset;
    if (!log.summary[0].empty()) reading.summary.assign(log.summary.begin(), log.summary.end());
    reading.has_other_events |= log.has_other_events;
    if (time_is_chosen || place(log.time) == Columns::kNone) continue;
    columns.time = place(log.time);
    if (!columns.ends_always) columns.duration = place(log.duration);
  }
}

}  // namespace freshet
