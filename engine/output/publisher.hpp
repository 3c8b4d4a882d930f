// Carries events from any thread of rank 0 to the listeners, so that ingest never writes output.
//
// The queue has a bound. When it is full, analyses wait for room, and ingest leaves out events of its own.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include <freshet/events.hpp>

#include "engine/control/control.hpp"

namespace freshet {

// About the memory that it takes.
std::size_t bytes_of(Facts const& facts);

class Publisher {
 public:
  // Without listeners, as on the other ranks, events go nowhere. One that throws cancels the run and hears
  // no more, but the others do.
  struct Subscriber {
    Listener listener;
    std::function<void()> after_events;  // see Host
  };
  Publisher(std::vector<Subscriber> subscribers, Control& control);
  ~Publisher() { finish(); }

  // These take no lock, and never wait.
  void publish(Event event);
  [[nodiscard]] bool is_full() const { return queued_bytes_.load(std::memory_order_relaxed) > kFull; }
  // For an event of which there can be any number, from a thread that may not wait. If the queue is far past
  // full, it is only counted, for a notice.
  void offer(Event event);

  // For an analysis with many alerts. A batch has up to kBatch events.
  static constexpr std::size_t kBatch = 256;
  void publish_batch(std::vector<Event> events);
  // Gives an empty batch, or a full one that has been delivered, to write over. Memory that one thread
  // allocates and another frees costs as much as all else in an alert.
  std::vector<Event> spare_batch();

  // Calls that once everything published so far has been delivered. If it throws, the run is cancelled.
  void then(std::function<void()> call);

  // Returns when the queue is not full, or `stop` is true.
  void wait_for_room(std::atomic<bool> const& stop) const;
  // Returns once everything published so far has been delivered.
  void flush();

 private:
  static constexpr std::size_t kFull = 8 << 20;

  struct Node {
    std::vector<Event> events;
    std::size_t bytes;
    std::function<void()> then{};
    Node* next = nullptr;
  };

  void enqueue(Node* node);
  void deliver();
  void deliver(Node& node);
  void tell(Event const& event);
  template <class Call>
  void for_subscribers(Call const& call);
  void finish();

  std::vector<Subscriber> subscribers_;
  Control& control_;
  std::atomic<Node*> newest_ = nullptr;
  std::atomic<std::size_t> queued_bytes_ = 0;
  std::atomic<std::size_t> offered_bytes_ = 0;  // since the queue was last not full
  std::atomic<std::uint64_t> left_out_ = 0;
  std::atomic<bool> finishing_ = false;
  std::mutex among_spares_;
  std::vector<std::vector<Event>> spares_;  // only while full batches keep coming
  Doorbell bell_;
  Doorbell flushed_;
  std::thread thread_;
};

}  // namespace freshet
