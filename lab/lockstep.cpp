#include "lab/lockstep.hpp"

#include <utility>

namespace freshet::lab {

// Sends copy at once, so only a receiver ever waits.
class Lockstep::Wire final : public Transport {
 public:
  Wire(Lockstep& all, int me) : all_(all), me_(me) {}

  [[nodiscard]] Rank rank() const override { return Rank{me_}; }
  [[nodiscard]] int size() const override { return static_cast<int>(all_.seats_.size()); }
  std::unique_ptr<Transport> duplicate() override { throw Error("a rank in the lab has only one thread"); }

  void send_note(Rank to, ByteSpan note) override {
    seat(to).notes[me_].emplace_back(note.begin(), note.end());
  }
  void send_bulk(Rank to, ByteSpan data) override {
    seat(to).bulk[me_].emplace_back(data.begin(), data.end());
  }
  void expect_bulk(Rank from, std::span<std::byte> room) override { expected_.emplace_back(from, room); }

  void receive_note(Rank from, std::vector<std::byte>& note) override {
    complete();
    note = all_.take(me_, seat(rank()).notes[number(from)]);
  }
  void complete() override {
    for (auto const& [from, room] : std::exchange(expected_, {})) {
      std::ranges::copy(all_.take(me_, seat(rank()).bulk[number(from)]), room.begin());
    }
  }

 private:
  Seat& seat(Rank of) { return all_.seats_[number(of)]; }

  Lockstep& all_;
  int me_;
  std::vector<std::pair<Rank, std::span<std::byte>>> expected_;
};

Lockstep::Lockstep(int ranks) : seats_(ranks) {
  for (Seat& seat : seats_) {
    seat.notes.resize(ranks);
    seat.bulk.resize(ranks);
  }
  for (int me = 1; me < ranks; ++me) {
    threads_.emplace_back([this, me] {
      for (await_baton(me); work_ != nullptr; pass_baton(me)) work_as(me);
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
  for (Seat& seat : seats_) {
    seat.working = true;
    for (Queue& queue : seat.notes) queue.clear();
    for (Queue& queue : seat.bulk) queue.clear();
  }
  work_as(0);
  pass_baton(0);
  work_ = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Lockstep::work_as(int me) {
  try {
    Group group(std::make_unique<Wire>(*this, me));
    (*work_)(group);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  seats_[me].working = false;
}

std::vector<std::byte> Lockstep::take(int me, Queue& queue) {
  constexpr std::size_t kMostMessages = 100'000;
  if (++messages_ > kMostMessages) stuck_ = "the ranks go on talking, and never finish";
  if (queue.empty() && stuck_ == nullptr) {
    seats_[me].awaited = &queue;
    pass_baton(me);
    seats_[me].awaited = nullptr;
  }
  if (stuck_ != nullptr) throw Error(stuck_);
  std::vector<std::byte> message = std::move(queue.front());
  queue.pop_front();
  return message;
}

void Lockstep::pass_baton(int me) {
  hand_to(next_after(me));
  await_baton(me);
}

// The next rank that can go on; or else one that never will, to fail it; or else the caller.
int Lockstep::next_after(int me) {
  int const ranks = static_cast<int>(seats_.size());
  for (int step = 1; step <= ranks; ++step) {
    Seat const& seat = seats_[(me + step) % ranks];
    if (seat.working && (seat.awaited == nullptr || !seat.awaited->empty())) return (me + step) % ranks;
  }
  auto const waiting = std::ranges::find(seats_, true, &Seat::working);
  if (waiting == seats_.end()) return 0;
  if (stuck_ == nullptr)
    stuck_ = "the ranks deadlocked: one waits in a collective that another never entered";
  return static_cast<int>(waiting - seats_.begin());
}

void Lockstep::hand_to(int rank) {
  baton_.store(rank, std::memory_order_release);  // pairs with await_baton(): all that this rank did
  seats_[rank].bell.ring();
}

void Lockstep::await_baton(int me) {
  seats_[me].bell.wait([&] { return baton_.load(std::memory_order_acquire) == me; });
}

}  // namespace freshet::lab
