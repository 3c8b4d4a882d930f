#include "engine/publisher.hpp"

#include <memory>
#include <utility>

namespace freshet {

Publisher::Publisher(Listener listener, Control& control) : listener_(std::move(listener)), control_(control) {
  if (listener_) thread_ = std::thread([this] { deliver(); });
}

void Publisher::publish(Event event) {
  if (!listener_) return;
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
  bool failed = false;
  while (!finishing_) {
    bell_.wait([&] { return finishing_ || newest_ != nullptr; });
    Node* oldest = nullptr;
    for (Node* node = newest_.exchange(nullptr); node != nullptr;) {
      oldest = std::exchange(node, std::exchange(node->next, oldest));
    }
    for (; oldest != nullptr; --undelivered_) {
      std::unique_ptr<Node> const node(std::exchange(oldest, oldest->next));
      try {
        if (!failed) listener_(node->event);
      } catch (std::exception const& error) {
        failed = true;
        control_.cancel(error.what());
      }
    }
    flushed_.ring();
  }
}

}  // namespace freshet
