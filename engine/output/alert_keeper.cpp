#include "engine/output/alert_keeper.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "engine/output/alert_json.hpp"

namespace freshet {
namespace {

// The spool's notes, and its cursor for events.jsonl and the listeners.
constexpr char const* kBirth = "birth";
constexpr char const* kMark = "mark";
constexpr char const* kEventBytes = "events";
constexpr char const* kAnalyses = "analyses";
constexpr char const* kListeners = "listeners";

// In order.
std::vector<AlertId> alerts_in_events(std::string const& path, std::uint64_t from) {
  std::vector<AlertId> ids;
  std::ifstream file(path);
  file.seekg(static_cast<std::streamoff>(from));
  for (std::string line; std::getline(file, line);) {
    if (auto const id = AlertId::in_event(line)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

AlertKeeper::AlertKeeper(RunOptions const& options, Host const& host, std::optional<Position> saved,
                         Control& control)
    : host_(host),
      control_(control),
      events_path_(options.out.empty() ? "" : OutputFolder::events_path(options.out)),
      spool_(options.checkpoint, options.spool_limit * 1'000'000),
      saved_(saved),
      birth_(static_cast<std::int64_t>(parse_count(spool_.note(kBirth))
                                           .value_or(std::chrono::system_clock::now().time_since_epoch() /
                                                     std::chrono::milliseconds(1)))) {
  if (!options.resume) return;
  spool_.read_all(0, [&](Spool::Entry const& entry, Spool::Offset /*end*/) {
    if (entry.id.position > saved.value_or(Position{})) known_.push_back(entry.id);
  });
  std::ranges::sort(known_);
  if (!known_.empty()) shown_ = known_.back().position;
  std::istringstream list(saved ? spool_.note(kAnalyses) : "");
  for (std::string from, text; list >> from >> text;) {
    watched_.push_back({boost::algorithm::unhex(text), Position{parse_count(from).value_or(0)}});
    shown_ = std::max(shown_, watched_.back().from);
  }
}

std::vector<AlertKeeper::Watched> AlertKeeper::unfinished() const {
  std::vector<Watched> all = watched_;
  Position const marked{parse_count(spool_.note(kMark)).value_or(0)};
  for (Watched& each : all) each.from = std::max({each.from, marked, saved_.value()});
  return all;
}

void AlertKeeper::start(Position position, Publisher& publisher, OutputFolder const* folder) {
  folder_ = folder;
  watched_.clear();
  marked_ = position;
  if (!spool_.is_lasting() || spool_.end() == 0) return;
  spool_.set_note(kMark, std::to_string(number(position)));
  if (spool_.dropped_bytes() > 0) {
    publisher.publish(
        NoticeEvent{fmt::format("the last {} bytes of the spool of alerts are damaged, as by a power cut, "
                                "and are dropped; exact alerts "
                                "past the checkpoint are made again",
                                spool_.dropped_bytes())});
  }
  retell(publisher);
}

// The resume gives initial alerts of its own, and those past its position if their changes come again.
void AlertKeeper::retell(Publisher& publisher) {
  std::vector<Event> batch;
  bool has_begun = false;
  spool_.read_all(spool_.cursors()[kListeners], [&](Spool::Entry const& entry, Spool::Offset /*end*/) {
    AlertEvent alert = alert_from(entry);
    if (alert.initial || alert.position > marked()) return;
    if (!std::exchange(has_begun, true)) {
      publisher.then(
          [this, ids = alerts_in_events(events_path_, parse_count(spool_.note(kEventBytes)).value_or(0))] {
            retold_ = ids;
          });
    }
    batch.emplace_back(std::move(alert));
    if (batch.size() < Publisher::kBatch) return;
    publisher.wait_for_room(control_.cancelled());
    publisher.publish_batch(std::exchange(batch, {}));
  });
  if (!has_begun) return;
  publisher.publish_batch(std::move(batch));
  publisher.then([this] {
    retold_.reset();
    has_untold_ = true;
    note_told();
  });
}

void AlertKeeper::watch(std::vector<std::string> const& texts, Position position) {
  std::erase_if(watched_, [&](Watched const& each) { return std::ranges::count(texts, each.text) == 0; });
  for (std::string const& text : texts) {
    if (std::ranges::count(watched_, text, &Watched::text) == 0) watched_.push_back({text, position});
  }
  std::string list;
  for (auto const& [text, from, began] : watched_)
    list += fmt::format("{} {} ", number(from), boost::algorithm::hex(text));
  if (list == spool_.note(kAnalyses)) return;
  spool_.set_note(kAnalyses, list);
  spool_.sync();
}

void AlertKeeper::hear(Event const& event) {
  if (auto const* const start = std::get_if<StartEvent>(&event)) {
    has_untold_ = false;  // those so far are for retell()
    if (saved_) resumed_ = {start->labels.begin(), start->labels.end()};
  }
  if (auto const* const notice = std::get_if<NoticeEvent>(&event)) resumed_.erase(notice->removed);
}

// One that is known comes again after a crash has lost its change. The run's events then need it too.
AlertKeeper::Fate AlertKeeper::take(AlertEvent const& alert, std::string_view line) {
  AlertId const id = id_of(alert);
  if (retold_) return {.is_for_events_file = !std::ranges::binary_search(*retold_, id), .is_recent = false};
  if (alert.initial ? resumed_.contains(alert.analysis) : std::ranges::binary_search(known_, id))
    return {.is_recent = false};
  bool const is_for_destinations = !alert.initial && !alert.is_about_target;
  if (!is_for_destinations && !spool_.is_lasting()) return {};
  words_.clear();
  if (spool_.is_lasting()) append_quoted(alert.details.words, words_);
  batch_.add({id, is_for_destinations, words_, line});
  offered_ += is_for_destinations ? 1 : 0;
  return {};
}

void AlertKeeper::write() {
  if (batch_.is_empty()) return;
  if (spool_.count() == 0) {
    spool_.set_note(kBirth, std::to_string(birth_));
    if (spool_.is_lasting()) spool_.set_cursor(kListeners, spool_.end());
  }
  control_.destinations.offer(std::exchange(offered_, 0), spool_.end() + batch_.bytes());
  spool_.append(batch_);
  has_untold_ = spool_.is_lasting();
}

// A listener that has failed has cancelled the run.
bool AlertKeeper::is_heard() const {
  return !control_.cancelled() && (host_.has_lost_output == nullptr || !*host_.has_lost_output);
}

void AlertKeeper::note_told() {
  if (!retold_ && std::exchange(has_untold_, false) && is_heard())
    spool_.set_cursor(kListeners, spool_.end());
}

// The note only saves a resume some time, so while no alerts come it is seldom written.
void AlertKeeper::mark(Position position) {
  constexpr std::uint64_t kBetweenNotes = 1'000'000;
  if (control_.cancelled()) return;
  if (!known_.empty() && known_.back().position < position) known_ = std::vector<AlertId>();
  if (spool_.end() > 0 && is_heard() &&
      (spool_.count() > noted_.second || position - noted_.first > kBetweenNotes)) {
    noted_ = {position, spool_.count()};
    spool_.set_note(kMark, std::to_string(number(position)));
    if (spool_.has_seam(spool_.cursors()[kListeners], spool_.end()))
      spool_.set_cursor(kListeners, spool_.end());
    std::error_code no_file;
    if (std::uintmax_t const bytes = std::filesystem::file_size(events_path_, no_file); !no_file)
      spool_.set_note(kEventBytes, std::to_string(bytes));
  }
  marked_ = position;
}

void AlertKeeper::sync() {
  if (spool_.end() == 0) return;
  spool_.sync();
  if (folder_ != nullptr) folder_->sync_events();
}

}  // namespace freshet
