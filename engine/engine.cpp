#include <future>

#include <freshet/engine.hpp>
#include <freshet/team.hpp>

#include "comm/mpi_transport.hpp"
#include "engine/run.hpp"

namespace freshet {

struct Engine::State {
  Group group;
  RunOptions options;
  Host host;
  Inbox inbox;
  Requests requests;
  std::optional<Run> run;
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

  void have_done(Request::Kind kind, std::string const& text) {
    inbox.flush();
    auto const answer = std::make_shared<std::promise<Request::Answer>>();
    requests.push({kind, text, [answer](Request::Answer const& given) { answer->set_value(given); }});
    Request::Answer const given = answer->get_future().get();
    if (given.kind == Request::Answer::Kind::too_late) throw Error(given.text);
    if (given.kind != Request::Answer::Kind::done) throw UsageError(given.text);
  }

  bool push(Op op, std::string_view source, std::string_view target, EdgeData const& data) {
    if (!host.pushes) throw UsageError("this engine takes no pushes; set Host::pushes");
    return inbox.push(op, source, target, data.weight, data.time);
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
  return state_->push(Op::insert, source, target, data);
}

bool Engine::remove(std::string_view source, std::string_view target, std::optional<double> time) {
  return state_->push(Op::remove, source, target, {.time = time});
}

bool Engine::flush() { return state_->inbox.flush(); }

void Engine::add_analysis(std::string const& spec) { state_->have_done(Request::Kind::add, spec); }

void Engine::remove_analysis(std::string const& label) { state_->have_done(Request::Kind::remove, label); }

Summary Engine::finish() {
  if (!state_->outcome.valid()) throw UsageError("finish() was called twice");
  state_->inbox.close();
  state_->outcome.wait();
  state_->run.reset();
  return state_->outcome.get();
}

}  // namespace freshet
