// Carries events from any thread of rank 0 to the listeners, so that slow output holds up nobody.
#pragma once

#include <atomic>
#include <thread>

#include <freshet/events.hpp>

#include "engine/control.hpp"

namespace freshet {

class Publisher {
 public:
  // Without listeners, as on the other ranks, events go nowhere. One that throws cancels the run and hears
  // no more, but the others do.
  Publisher(std::vector<Listener> listeners, Control& control);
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
  void tell(Listener& listener, Event const& event);
  void finish();

  std::vector<Listener> listeners_;
  Control& control_;
  std::atomic<Node*> newest_ = nullptr;
  std::atomic<std::uint64_t> undelivered_ = 0;
  std::atomic<bool> finishing_ = false;
  Doorbell bell_;
  Doorbell flushed_;
  std::thread thread_;
};

}  // namespace freshet
