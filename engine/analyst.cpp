#include "engine/analyst.hpp"

#include <list>

#include <fmt/format.h>

#include "comm/ask.hpp"
#include "engine/tables.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kLeaders = 10;
// The next round may be as slow, and nobody can ask meanwhile. So the rows are shelved, if that adds little.
constexpr double kSlowRound = 0.02;

}  // namespace

Analyst::Analyst(Surroundings const& around, AnalysisPlan plan, Group group, Driver::Options options)
    : around_(around),
      plan_(std::move(plan)),
      group_(std::move(group)),
      seat_(around.control.take_seat()),
      covered_(around.store.progress.finished()) {
  options.cancelled = &around.control.cancelled();
  options.on_notice = [this](std::string const& message) {
    around_.publisher.publish(NoticeEvent{fmt::format("{}: {}", plan_.label, message)});
  };
  driver_ = std::make_unique<Driver>(plan_, around.store, group_, options);
}

void Analyst::start() {
  thread_ = std::thread([this] {
    try {
      if (around_.control.wait_for_start(seat_)) group_.together([&] { run(); });
    } catch (SharedFailure const& failure) {
      // Not the analysis's fault: its files cannot be written, or the run was ending already.
      around_.control.cancel(group_.any(around_.control.cancelled()) ? "" : failure.what());
    }
    halo_seconds_ = driver_->halo_seconds();
    driver_.reset();  // a tracker lets go of the log
    plan_.analysis.reset();
    around_.control.leave(seat_);
  });
}

void Analyst::join() {
  if (thread_.joinable()) thread_.join();
}

void Analyst::ask_for_latest() {
  ++shelf_.asks;
  seat_.bell.ring();
  seat_.end_bell.ring();
}

// Every rank finishes the same batches and hears the same asks, so each wakes by itself and none polls
// MPI while idle.
void Analyst::run() {
  struct Call {
    bool cancelled;
    bool has_work;
    std::uint64_t asks;
  };
  auto const merge = [](Call const& a, Call const& b) {
    return Call{a.cancelled || b.cancelled, a.has_work && b.has_work, std::max(a.asks, b.asks)};
  };
  for (;;) {
    bool const has_work = round_ == 0 || wait_for_changes();
    Call const all = group_.reduce(Call{around_.control.cancelled(), has_work, shelf_.asks}, merge);
    if (all.cancelled) return around_.control.cancel();
    if (all.asks > std::exchange(asks_heard_, all.asks)) shelve(true);
    if (all.has_work && !run_round()) return;
  }
}

// False if it was woken by an ask alone.
bool Analyst::wait_for_changes() {
  Control& control = around_.control;
  Progress const& progress = around_.store.progress;
  auto const is_asked = [&] { return shelf_.asks > asks_heard_; };
  auto const is_over = [&] { return control.cancelled() || control.end() == progress.finished(); };
  auto const has_work = [&] { return progress.finished() > covered_ || is_over(); };
  double const early = last_start_ + plan_.every - control.now();
  if (early > 0 && seat_.end_bell.wait([&] { return is_over() || is_asked(); }, early)) return is_over();
  seat_.bell.wait([&] { return has_work() || is_asked(); });
  return has_work();
}

// Returns whether there is to be another.
bool Analyst::run_round() {
  Control& control = around_.control;
  auto const trouble = [&](TroubleEvent::Kind kind, std::string message) {
    around_.publisher.publish(
        TroubleEvent{kind, plan_.label, around_.store.progress.finished(), std::move(message)});
  };
  double const start = control.now();
  unshelved_.reset();
  std::optional<Outcome> outcome;
  try {
    outcome = driver_->run_round();
  } catch (SharedFailure const& failure) {
    failed_ = !group_.any(control.cancelled());
    failed_ ? trouble(TroubleEvent::Kind::error, failure.what()) : control.cancel();
    return false;
  }
  double const seconds = control.now() - start;
  compute_seconds_ += seconds;
  if (!outcome) {
    trouble(
        TroubleEvent::Kind::restart,
        fmt::format("fell more than {} changes behind (--log-limit), and works on copies until it catches up",
                    around_.options.log_limit));
    return true;
  }

  bool const final = group_.any(control.end() == outcome->first);
  shelf_.rounds = round_ + 1;
  publish({plan_.label, plan_.kind, outcome->mode, round_, outcome->first, outcome->last, final, start,
           seconds, std::move(outcome->facts)});
  if (!around_.options.http.empty()) {
    unshelved_ = {round_, outcome->first, outcome->last};
    bool const slow = group_.any(seconds > std::max(kSlowRound, 4 * shelving_seconds_));
    if (slow || final || round_ == 0 || outcome->mode == Mode::copy) shelve(false);
  }
  driver_->rest();
  ++round_;
  last_start_ = start;
  covered_ = outcome->first;
  control.cover(seat_, covered_);
  return !final;
}

// The event follows the files, so that whoever reads it finds them.
void Analyst::publish(ResultEvent result) {
  publish_alerts(result);
  RunOptions const& options = around_.options;
  std::string const numbered = fmt::format("{}.{}", plan_.label, result.round);
  std::vector<std::string> files;
  if (!options.out.empty() && plan_.top != 0U) {
    if (options.keep_rounds) files.push_back(numbered + ".csv");
    if (result.final) files.push_back(plan_.label + ".csv");
  }
  std::optional<Table> rows;
  auto const table = [&]() -> Table const& { return rows ? *rows : rows.emplace(driver_->table()); };
  if (result.final) result.leaders = leaders_of(group_, around_.store.names, table(), kLeaders);
  if (!files.empty() && plan_.top) write(highest_rows(group_, table(), *plan_.top), files, result.final);
  if (!files.empty() && !plan_.top) write(table(), files, result.final);
  if (around_.host.receiver) around_.host.receiver(Result(result, group_, around_.store.names, table));
  rows.reset();
  if (!files.empty() && plan_.witness) write(driver_->witness(), {numbered + ".edges.csv"}, result.final);
  around_.publisher.publish(std::move(result));
}

void Analyst::shelve(bool at_rest) {
  Stopwatch const watch;
  std::optional<Shelf::Result> result = std::exchange(unshelved_, std::nullopt);
  if (!result) return;
  std::optional<Table> rows = at_rest ? driver_->table_after_rest() : driver_->table();
  if (!rows) return;
  // Of a list of edges only some are kept, or it would be a standing copy of the graph.
  result->table = is_by_vertex(*rows) ? std::move(*rows) : highest_rows(group_, *rows, kMostRowsAsked);
  shelf_.put(std::make_shared<Shelf::Result const>(std::move(*result)));
  shelving_seconds_ = watch.seconds();
}

void Analyst::publish_alerts(ResultEvent const& result) {
  if (!plan_.analysis->has_alerts()) return;
  std::vector<Alert> const alerts = group_.gather_at_root(driver_->alerts());
  if (!group_.any(!alerts.empty())) return;
  std::vector<VertexId> vertices;
  for (Alert const& alert : alerts)
    vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
  std::vector<std::string> const names = ask_names(group_, around_.store.names, vertices);
  double const latency = around_.control.now() - (result.round == 0 ? 0 : around_.arrivals.due(covered_ + 1));
  for (std::size_t i = 0; i < alerts.size(); ++i) {
    bool const reaches = alerts[i].reaches;
    around_.publisher.publish(AlertEvent{plan_.label, names[2 * i], reaches,
                                         reaches ? std::optional(names[2 * i + 1]) : std::nullopt,
                                         result.round == 0, result.last, latency});
  }
}

// Waiting for the disk would slow a tracker a hundredfold, so only a final result does.
void Analyst::write(Table const& table, std::vector<std::string> const& files, bool final) {
  std::list<WholeFile> open;
  if (group_.is_root()) {
    for (std::string const& file : files) open.emplace_back(around_.folder->claim(file));
  }
  stream_csv(group_, around_.store.names, table, [&](std::string_view text) {
    for (WholeFile const& file : open) file.write(text);
  });
  for (WholeFile& file : open) {
    if (final) file.sync();
    file.commit();
  }
}

}  // namespace freshet
