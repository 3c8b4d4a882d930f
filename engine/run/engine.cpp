#include <future>
#include <mutex>

#include <freshet/engine.hpp>
#include <freshet/team.hpp>

#include "comm/mpi_transport.hpp"
#include "engine/run/run.hpp"

namespace freshet {

struct Engine::State {
  Group group;
  RunOptions options;
  Host host;
  Inbox inbox;
  Requests requests;
  std::optional<Run> run;
  std::mutex run_mutex;  // between cancel() and finish()
  std::future<Summary> outcome;

  // On the thread that becomes the rank's writer.
  Summary go() {
    Summary summary{};
    try {
      group.together([&] { summary = run.value().go(); });
    } catch (...) {
      close();
      throw;
    }
    close();
    return summary;
  }

  void close() {
    inbox.abandon();
    requests.close();
  }

  // False if it comes too late.
  bool ask(Request request) {
    using enum Request::Answer::Kind;
    inbox.flush();
    auto const answer = std::make_shared<std::promise<Request::Answer>>();
    request.answer = [answer](Request::Answer const& given) { answer->set_value(given); };
    requests.push(std::move(request));
    Request::Answer const given = answer->get_future().get();
    if (given.kind == failed) throw Error(given.text);
    if (given.kind == refused || given.kind == unknown) throw UsageError(given.text);
    return given.kind == done;
  }

  void have_done(Request::Kind kind, std::string const& text) {
    if (!ask({kind, text})) throw Error(Request::Answer().text);
  }
};

Engine::Engine(MPI_Comm communicator, RunOptions options, Host host)
    : state_(new State{Group(mpi_group(communicator)), std::move(options), std::move(host)}) {
  State& state = *state_;
  state.group.together([&] {
    if (!KokkosRuntime::is_running()) throw UsageError("initialise Kokkos before making an engine");
    if (state.host.pushes) state.options.streams.emplace_back(kPushed);
    state.run.emplace(state.group, state.options, state.host, state.inbox, state.requests);
  });
  try {
    state.outcome = std::async(std::launch::async, &State::go, &state);
  } catch (std::exception const&) {
    state.group.together([] { throw; });  // the other ranks have started, and must hear of it
  }
}

Engine::~Engine() {
  if (!state_->outcome.valid() || !state_->run) return;
  state_->run->cancel("an engine was destroyed before finish()");
  state_->outcome.wait();
}

bool Engine::insert(std::string_view source, std::string_view target, EdgeData const& data) {
  return push(std::array{PushedChange{source, target, Op::insert, data}});
}

bool Engine::remove(std::string_view source, std::string_view target, std::optional<double> time) {
  return push(std::array{PushedChange{source, target, Op::remove, {.time = time}}});
}

bool Engine::push(std::span<PushedChange const> changes) {
  if (!state_->host.pushes) throw UsageError("this engine takes no pushes; set Host::pushes");
  return state_->inbox.push(changes);
}

bool Engine::wait_for_room(double seconds) { return state_->inbox.wait_for_room(seconds); }

bool Engine::flush() { return state_->inbox.flush(); }

void Engine::add_analysis(std::string const& spec) { state_->have_done(Request::Kind::add, spec); }

void Engine::remove_analysis(std::string const& label) { state_->have_done(Request::Kind::remove, label); }

bool Engine::wait_for_start() { return state_->ask({Request::Kind::nothing}); }

bool Engine::wait_for_result(std::string const& label, std::function<void(Result const&)> receiver) {
  return state_->ask({.kind = Request::Kind::result, .text = label, .receiver = std::move(receiver)});
}

bool Engine::wait_for_alerts() { return state_->ask({Request::Kind::alerts}); }

void Engine::cancel(std::string const& reason) {
  std::lock_guard const lock(state_->run_mutex);
  if (state_->run) state_->run->cancel(reason);
}

Summary Engine::finish() {
  if (!state_->outcome.valid()) throw UsageError("finish() was called twice");
  state_->inbox.close();
  state_->outcome.wait();
  std::lock_guard const lock(state_->run_mutex);
  state_->run.reset();
  return state_->outcome.get();
}

}  // namespace freshet
