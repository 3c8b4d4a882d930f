// Carries events from any thread of rank 0 to the listener, so that slow output holds up nobody.
#pragma once

#include <atomic>
#include <thread>

#include "engine/control.hpp"
#include "engine/events.hpp"

namespace freshet {

class Publisher {
 public:
  // Without a listener, as on the other ranks, events go nowhere. One that throws cancels the run.
  Publisher(Listener listener, Control& control);
  ~Publisher() { finish(); }

  // Takes no lock.
  void publish(Event event);
  // Returns once everything published so far has been delivered.
  void flush();

 private:
  struct Node {
    Event event;
    Node* next;
  };

  void deliver();
  void finish();

  Listener listener_;
  Control& control_;
  std::atomic<Node*> newest_ = nullptr;
  std::atomic<std::uint64_t> undelivered_ = 0;
  std::atomic<bool> finishing_ = false;
  Doorbell bell_;
  Doorbell flushed_;
  std::thread thread_;
};

}  // namespace freshet
