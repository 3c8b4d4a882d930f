#include "engine/output/publisher.hpp"

#include <memory>
#include <utility>

namespace freshet {

Publisher::Publisher(std::vector<Listener> listeners, Control& control)
    : listeners_(std::move(listeners)), control_(control) {
  if (!listeners_.empty()) thread_ = std::thread([this] { deliver(); });
}

void Publisher::publish(Event event) {
  if (listeners_.empty()) return;
  auto* const node = new Node{std::move(event), newest_.load(std::memory_order_relaxed)};
  ++undelivered_;
  while (!newest_.compare_exchange_weak(node->next, node)) {
  }
  bell_.ring();
}

void Publisher::flush() {
  flushed_.wait([&] { return undelivered_ == 0; });
}

void Publisher::finish() {
  flush();
  finishing_ = true;
  bell_.ring();
  if (thread_.joinable()) thread_.join();
}

void Publisher::deliver() {
  while (!finishing_) {
    bell_.wait([&] { return finishing_ || newest_ != nullptr; });
    Node* oldest = nullptr;
    for (Node* node = newest_.exchange(nullptr); node != nullptr;) {
      oldest = std::exchange(node, std::exchange(node->next, oldest));
    }
    for (; oldest != nullptr; --undelivered_) {
      std::unique_ptr<Node> const node(std::exchange(oldest, oldest->next));
      for (Listener& listener : listeners_) tell(listener, node->event);
    }
    flushed_.ring();
  }
}

void Publisher::tell(Listener& listener, Event const& event) {
  try {
    if (listener) listener(event);
  } catch (std::exception const& error) {
    listener = nullptr;
    control_.cancel(dynamic_cast<std::bad_alloc const*>(&error) != nullptr ? "out of memory" : error.what());
  }
}

}  // namespace freshet
