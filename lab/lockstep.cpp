#include "lab/lockstep.hpp"

#include <utility>

#include "comm/collectives.hpp"

namespace freshet::lab {

// Sends copy at once, so only a receiver ever waits.
class Lockstep::LocalTransport final : public Transport {
 public:
  LocalTransport(Lockstep& all, int me) : all_(all), me_(me) {}

  [[nodiscard]] Rank rank() const override { return Rank{me_}; }
  [[nodiscard]] int size() const override { return static_cast<int>(all_.states_.size()); }
  std::unique_ptr<Transport> duplicate() override { throw Error("a rank in the lab has only one thread"); }

  void send(Rank to, ByteSpan message) override {
    state(to).messages[me_].emplace_back(message.begin(), message.end());
  }
  void receive(Rank from, std::vector<std::byte>& message) override {
    message = all_.take(me_, state(rank()).messages[number(from)]);
  }
  void complete() override {}

  void all_to_all(PerRank<ByteSpan> const& outgoing, PerRank<std::span<std::byte>> const& incoming) override {
    for (Rank const to : RankRange{size()}) send(to, outgoing[to]);
    for (Rank const from : RankRange{size()})
      std::ranges::copy(all_.take(me_, state(rank()).messages[number(from)]), incoming[from].begin());
  }
  void all_gather(std::span<std::byte> joined, std::span<std::size_t const> starts) override {
    auto const part = [&](int of) { return joined.first(starts[of + 1]).subspan(starts[of]); };
    PerRank<ByteSpan> outgoing(size());
    PerRank<std::span<std::byte>> incoming(size());
    for (Rank const other : RankRange{size()})
      outgoing[other] = part(me_), incoming[other] = part(number(other));
    all_to_all(outgoing, incoming);
  }

 private:
  RankState& state(Rank of) { return all_.states_[number(of)]; }

  Lockstep& all_;
  int me_;
};

Lockstep::Lockstep(int ranks) : states_(ranks) {
  for (RankState& state : states_) state.messages.resize(ranks);
  for (int me = 1; me < ranks; ++me) {
    threads_.emplace_back([this, me] {
      for (await_turn(me); work_ != nullptr; yield_turn(me)) work_as(me);
    });
  }
}

Lockstep::~Lockstep() {
  int rank = 0;
  for (std::thread& thread : threads_) {
    hand_to(++rank);
    thread.join();
  }
}

void Lockstep::run(FunctionRef<void(Group&)> work) {
  work_ = &work;
  messages_ = 0;
  stuck_ = nullptr;
  for (RankState& state : states_) {
    state.working = true;
    for (Queue& queue : state.messages) queue.clear();
  }
  work_as(0);
  yield_turn(0);
  work_ = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Lockstep::work_as(int me) {
  try {
    Group group(std::make_unique<Collectives>(std::make_unique<LocalTransport>(*this, me)));
    (*work_)(group);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  states_[me].working = false;
}

std::vector<std::byte> Lockstep::take(int me, Queue& queue) {
  constexpr std::size_t kMostMessages = 100'000;
  if (++messages_ > kMostMessages) stuck_ = "the ranks go on talking, and never finish";
  if (queue.empty() && stuck_ == nullptr) {
    states_[me].awaited = &queue;
    yield_turn(me);
    states_[me].awaited = nullptr;
  }
  if (stuck_ != nullptr) throw Error(stuck_);
  std::vector<std::byte> message = std::move(queue.front());
  queue.pop_front();
  return message;
}

void Lockstep::yield_turn(int me) {
  hand_to(next_after(me));
  await_turn(me);
}

// The next rank that can go on; or else one that never will, to fail it; or else the caller.
int Lockstep::next_after(int me) {
  int const ranks = static_cast<int>(states_.size());
  for (int step = 1; step <= ranks; ++step) {
    RankState const& state = states_[(me + step) % ranks];
    if (state.working && (state.awaited == nullptr || !state.awaited->empty())) return (me + step) % ranks;
  }
  auto const waiting = std::ranges::find(states_, true, &RankState::working);
  if (waiting == states_.end()) return 0;
  if (stuck_ == nullptr)
    stuck_ = "the ranks deadlocked: one waits in a collective that another never entered";
  return static_cast<int>(waiting - states_.begin());
}

void Lockstep::hand_to(int rank) {
  running_.store(rank, std::memory_order_release);  // pairs with await_turn(): all that this rank did
  states_[rank].bell.ring();
}

void Lockstep::await_turn(int me) {
  states_[me].bell.wait([&] { return running_.load(std::memory_order_acquire) == me; });
}

}  // namespace freshet::lab
