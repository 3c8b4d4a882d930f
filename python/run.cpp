#include "run.hpp"

#include <cmath>

namespace freshet::python {
namespace {

constexpr std::chrono::duration<double> kBetweenLooks{0.05};  // for a signal
constexpr std::size_t kRowsAtOnce = 8192;

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
}

template <class Call>
auto without_gil(Call const& call) {
  pybind11::gil_scoped_release const unlocked;
  return call();
}

KeptResult keep(Result const& result) { return {to_json(result.event()), result.rows()}; }

template <class Value>
Value const* find_fact(ResultEvent const& event, std::string_view name) {
  auto const found = std::ranges::find(event.facts, name, &Facts::value_type::first);
  return found == event.facts.end() ? nullptr : std::get_if<Value>(&found->second);
}

// With the columns of LABEL.history.csv.
ResultRows history_rows(Result const& result) {
  ResultEvent const& event = result.event();
  auto const* const top = find_fact<std::int64_t>(event, "top");
  ResultRows rows = top != nullptr ? result.top(*top) : result.rows();
  std::size_t const count =
      std::visit([](auto const& cells) { return cells.size(); }, rows.columns.at(0).cells);
  auto const same = [&](std::uint64_t value) { return std::vector(count, static_cast<std::int64_t>(value)); };
  rows.columns.insert(rows.columns.begin(),
                      {{"round", same(event.round)},
                       {"first", same(number(event.first))},
                       {"last", same(number(event.last))},
                       {"clock", std::vector(count, event.clock.value_or(std::nan("")))}});
  if (event.kind == "katz")
    rows.columns.push_back({"alpha", std::vector(count, *find_fact<double>(event, "alpha"))});
  return rows;
}

// One row for each round, also for one without any.
ResultRows round_row(ResultEvent const& event) {
  auto const* const step = find_fact<double>(event, "step_start");
  return {{{"round", std::vector{static_cast<std::int64_t>(event.round)}},
           {"first", std::vector{static_cast<std::int64_t>(number(event.first))}},
           {"step_start", std::vector{step != nullptr ? *step : std::nan("")}}}};
}

}  // namespace

Run::Run(MPI_Comm communicator, RunOptions const& options) {
  Host host;
  host.listener = [this](Event const& event) { events_.hear(event); };
  host.keeps_times = host.keeps_history = true;
  host.receiver = [this, has_folder = !options.out.empty()](Result const& result) {
    if (!has_folder && find_fact<bool>(result.event(), "history") != nullptr) {
      rows_.add(result.event().analysis + ".history", history_rows(result));
      rows_.add(result.event().analysis + ".rounds", round_row(result.event()));
    }
    if (!result.event().final) return;
    auto kept = std::make_shared<KeptResult>(keep(result));
    std::lock_guard const lock(finals_mutex_);
    finals_[result.event().analysis] = std::move(kept);
  };
  host.on_rows = [this](std::string const& label, ResultRows rows) { rows_.add(label, std::move(rows)); };
  without_gil([&] { engine_.emplace(communicator, options, std::move(host)); });
}

// No thread of the engine's ever wants the GIL, so it does no harm to hold it here.
Run::~Run() {
  if (engine_) engine_->cancel("the engine was dropped before close()");
}

Engine& Run::engine() {
  if (is_forked()) throw UsageError("an engine stays with its process; make another in this child");
  if (!engine_) throw UsageError("the engine is closed");
  return *engine_;
}

bool Run::wait_for(std::function<bool()> call) {
  std::erase_if(interrupted_, [](auto const& earlier) {
    return earlier.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  std::future<bool> outcome = std::async(std::launch::async, std::move(call));
  try {
    while (without_gil([&] { return outcome.wait_for(kBetweenLooks); }) != std::future_status::ready)
      check_signals();
  } catch (...) {
    interrupted_.push_back(std::move(outcome));
    throw;
  }
  return outcome.get();
}

bool Run::wait_for_start() {
  return wait_for([&running = engine()] { return running.wait_for_start(); });
}

bool Run::push(Op op, Names const& sources, Names const& targets,
               std::optional<Numbers<double>> const& weights, std::optional<Numbers<double>> const& times,
               std::size_t rows) {
  Engine& running = engine();
  std::vector<PushedChange> changes;
  std::vector<Names::Digits> digits(2 * std::min(rows, kRowsAtOnce));
  std::size_t pushed = 0;
  auto const push_for_a_while = [&] {
    auto const until = std::chrono::steady_clock::now() + kBetweenLooks;
    while (pushed < rows && std::chrono::steady_clock::now() < until &&
           running.wait_for_room(kBetweenLooks.count())) {
      changes.resize(std::min(rows - pushed, kRowsAtOnce));
      for (std::size_t i = 0; i < changes.size(); ++i, ++pushed) {
        changes[i] = {
            sources.at(pushed, digits[2 * i]),
            targets.at(pushed, digits[2 * i + 1]),
            op,
            {weights ? (*weights)[pushed] : 1, times ? std::optional((*times)[pushed]) : std::nullopt}};
      }
      if (!running.push(changes)) return false;
    }
    return true;
  };
  while (without_gil(push_for_a_while)) {
    if (pushed == rows) return true;
    check_signals();
  }
  return false;
}

std::shared_ptr<KeptResult> Run::wait_for_result(std::string const& label) {
  auto kept = std::make_shared<KeptResult>();
  bool const came = wait_for([&running = engine(), label, kept] {
    return running.wait_for_result(label, [kept](Result const& result) { *kept = keep(result); });
  });
  return came ? kept : nullptr;
}

bool Run::wait_for_alerts() {
  return wait_for([&running = engine()] { return running.wait_for_alerts(); });
}

void Run::add_analysis(std::string const& spec) {
  wait_for([&running = engine(), spec] { return running.add_analysis(spec), true; });
}

void Run::remove_analysis(std::string const& label) {
  wait_for([&running = engine(), label] { return running.remove_analysis(label), true; });
  for (char const* const suffix : {"", ".history", ".rounds"}) rows_.forget(label + suffix);
}

std::string Run::finish() {
  auto const summary = std::make_shared<std::string>();
  try {
    wait_for([&running = engine(), summary] { return *summary = to_json(running.finish()), true; });
  } catch (...) {
    cancel();
    throw;
  }
  cancel();
  return *summary;
}

void Run::cancel() {
  if (is_forked()) return;
  without_gil([&] {
    if (engine_) engine_->cancel("the run was cancelled");
    interrupted_.clear();
    engine_.reset();
  });
}

std::shared_ptr<KeptResult> Run::kept_rows(std::string const& label, bool takes) {
  std::optional<ResultRows> rows = without_gil([&] { return rows_.read(label, takes); });
  return rows ? std::make_shared<KeptResult>(KeptResult{{}, std::move(*rows)}) : nullptr;
}

std::shared_ptr<KeptResult> Run::final_result(std::string const& label) {
  std::lock_guard const lock(finals_mutex_);
  auto const found = finals_.find(label);
  return found == finals_.end() ? nullptr : found->second;
}

}  // namespace freshet::python
