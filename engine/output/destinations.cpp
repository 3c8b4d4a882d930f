#include "engine/output/destinations.hpp"

#include <filesystem>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "io/output/folder.hpp"

namespace freshet {
namespace {

constexpr std::string_view kDestinationCursor = "to-";

std::string whole_path(std::string const& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
}

// The name of its cursor, which gives no secret away.
std::string reader_for(std::string const& destination) {
  return fmt::format("{}{:x}", kDestinationCursor,
                     digest_of(is_file_destination(destination) ? whole_path(destination) : destination));
}

// Two addresses on one server would have the same.
std::vector<std::string> names_of(std::vector<std::string> const& destinations) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (std::string const& destination : destinations) {
    std::string const name = name_of_destination(destination);
    names.push_back(++uses[name] == 1 ? name : fmt::format("{} ({})", name, uses[name]));
  }
  return names;
}

std::string count_of_alerts(std::uint64_t count) {
  return fmt::format("{} alert{}", count, count == 1 ? "" : "s");
}

}  // namespace

void check_destinations(RunOptions const& options) {
  constexpr std::uint64_t kLargestSpool = 1'000'000'000;
  if (options.spool_limit < 1 || options.spool_limit > kLargestSpool)
    throw UsageError(fmt::format("--spool-limit must be from 1 to {}", kLargestSpool));
  std::vector<std::string> others = options.streams;
  others.insert(others.end(), {options.graph, options.kafka_config, options.http_token_file});
  if (!options.out.empty()) others.push_back(OutputFolder::events_path(options.out));
  std::set<std::string> readers;
  for (std::string const& destination : options.alerts) {
    std::string const name = name_of_destination(destination);
    if (!readers.insert(reader_for(destination)).second)
      throw UsageError(fmt::format("--alerts has {} twice", name));
    auto const is_same = [&](std::string const& other) {
      return destination != "-" && !other.empty() && reader_for(other) == reader_for(destination);
    };
    if (std::ranges::any_of(others, is_same))
      throw UsageError(fmt::format("--alerts cannot be {}, which the run uses for something else", name));
  }
}

RunOptions without_secrets(RunOptions options) {
  std::vector<std::string> longest_first = options.alerts;
  std::ranges::sort(longest_first, std::greater(), &std::string::size);
  for (std::string const& destination : longest_first) {
    if (destination == "-") continue;
    for (auto* const words : {&options.alerts, &options.arguments}) {
      for (std::string& word : *words)
        boost::replace_all(word, destination, name_of_destination(destination));
    }
  }
  return options;
}

Destinations::Destinations(RunOptions const& options, Spool& spool, Control& control, Publisher& publisher)
    : options_(options), spool_(spool), control_(control), publisher_(publisher) {
  for (std::string const& destination : options.alerts) {
    std::error_code said_later;
    if (!options.out.empty() && whole_path(destination).starts_with(whole_path(options.out + "/.")))
      std::filesystem::create_directories(options.out, said_later);
    sinks_.push_back(open_sink(destination, options));
  }
}

// One that is new takes over from those that are gone, since it may be the same with another token. A file
// itself says best how far it has come.
std::vector<std::string> Destinations::find_cursors() {
  std::map<std::string, Spool::Offset> const before = spool_.cursors();
  std::map<std::string, Spool::Offset> gone = before;
  std::erase_if(gone, [](auto const& cursor) { return !cursor.first.starts_with(kDestinationCursor); });
  for (std::string const& destination : options_.alerts) gone.erase(reader_for(destination));
  Spool::Offset inherited = gone.empty() ? spool_.opened_at() : spool_.end();
  for (auto const& [reader, cursor] : gone) inherited = std::min(inherited, cursor);

  std::vector<DestinationState> states;
  bool has_heir = false;
  for (std::string const& name : names_of(options_.alerts)) {
    std::string const reader = reader_for(options_.alerts[states.size()]);
    std::optional<AlertId> const last = sinks_[states.size()]->last_alert();
    has_heir |= !before.contains(reader);
    DestinationState& state = states.emplace_back(DestinationState{name});
    state.cursor = before.contains(reader) ? before.at(reader) : inherited;
    spool_.read_all(0, [&](Spool::Entry const& entry, Spool::Offset end) {
      if (entry.id == last) state.cursor = end, state.waiting = 0;
      if (entry.is_for_destinations && end > state.cursor) ++state.waiting;
    });
    spool_.set_cursor(reader, state.cursor);
  }
  std::vector<std::string> notices;
  if (!gone.empty() && !has_heir) notices = set_aside(inherited);
  for (auto const& [reader, cursor] : gone) spool_.set_cursor(reader, std::nullopt);

  control_.destinations.start(std::move(states), spool_.end(), options_.spool_limit * 1'000'000);
  return notices;
}

void Destinations::start() {
  for (std::size_t i = 0; i < sinks_.size(); ++i)
    senders_.emplace_back(std::move(sinks_[i]), spool_, reader_for(options_.alerts[i]), i, control_,
                          publisher_);
}

std::vector<std::string> Destinations::set_aside(Spool::Offset from) {
  std::string const path = options_.checkpoint + "/undelivered.jsonl";
  std::optional<OutputFile> file;
  std::uint64_t count = 0;
  spool_.read_all(from, [&](Spool::Entry const& entry, Spool::Offset /*end*/) {
    if (!entry.is_for_destinations) return;
    if (count++ == 0) file.emplace(path, OutputFile::Existing::append, Access::owner);
    file.value().write(entry.event);
  });
  if (!file) return {};
  file->sync();
  return {fmt::format("{} may not have reached a destination that this run is not given; see {}",
                      count_of_alerts(count), path)};
}

void Destinations::wait(FunctionRef<bool()> is_hurried) {
  constexpr double kWithoutProgress = 30;
  constexpr double kInHurry = 2;
  Stopwatch const since_start;
  Stopwatch since_progress;
  for (std::uint64_t before = 0; !senders_.empty();
       std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    std::uint64_t waiting = 0;
    for (DestinationState const& state : control_.destinations.all())
      waiting += state.health == DestinationState::Health::failed ? 0 : state.waiting;
    if (std::exchange(before, waiting) != waiting && !control_.is_told_to_stop()) since_progress.lap();
    if (waiting == 0 || since_progress.seconds() > kWithoutProgress ||
        (is_hurried() && since_start.seconds() > kInHurry))
      break;
  }
  for (Sender& sender : senders_) sender.tell_to_stop();
  senders_.clear();
}

Destinations::~Destinations() {
  wait([] { return true; });
}

void Destinations::finish(bool is_suspended) {
  wait([&] {
    return control_.cancelled() || (spool_.is_lasting() && (is_suspended || control_.is_told_to_stop()));
  });
  if (spool_.is_lasting()) spool_.sync();
  std::vector<DestinationState> states = control_.destinations.all();
  std::ranges::stable_sort(states, std::greater(), &DestinationState::health);
  for (DestinationState const& state : states) {
    bool const has_failed = state.health == DestinationState::Health::failed;
    if (state.waiting == 0 && !has_failed) continue;
    std::string const message =
        fmt::format("cannot send alerts to {}: {}; {} not reached it, {}", state.name,
                    state.error.empty() ? "it is too slow" : state.error,
                    count_of_alerts(state.waiting) + (state.waiting == 1 ? " has" : " have"),
                    spool_.is_lasting() ? "which --resume sends" : "which only --checkpoint would have kept");
    if (has_failed || !is_suspended) throw Error(message);
    publisher_.publish(NoticeEvent{message});
  }
}

}  // namespace freshet
