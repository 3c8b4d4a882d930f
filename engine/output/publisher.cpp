#include "engine/output/publisher.hpp"

#include <memory>
#include <utility>

#include <fmt/format.h>

namespace freshet {
namespace {

// Beside the event itself.
std::size_t heap_bytes_of(Event const& event) {
  if (auto const* const result = std::get_if<ResultEvent>(&event)) return bytes_of(result->facts);
  if (auto const* const notice = std::get_if<NoticeEvent>(&event)) return notice->message.size();
  auto const* const alert = std::get_if<AlertEvent>(&event);
  if (alert == nullptr) return 0;
  std::size_t bytes = alert->vertex.size() + (alert->via ? alert->via->size() : 0) +
                      bytes_of(alert->details.fields) + alert->details.words.size();
  constexpr std::size_t kEachHop = sizeof(std::string) + sizeof(alert->times.front());
  for (std::string const& name : alert->path) bytes += kEachHop + name.size();
  return bytes;
}

}  // namespace

std::size_t bytes_of(Facts const& facts) {
  std::size_t bytes = facts.size() * sizeof(Facts::value_type);
  for (auto const& [key, fact] : facts) {
    if (auto const* const names = std::get_if<std::vector<std::string>>(&fact)) {
      for (std::string const& name : *names) bytes += sizeof(std::string) + name.size();
    }
  }
  return bytes;
}

Publisher::Publisher(std::vector<Listener> listeners, Control& control)
    : listeners_(std::move(listeners)), control_(control) {
  if (!listeners_.empty())
    thread_ = std::thread([this] {
      control_.adopt_thread();
      deliver();
    });
}

void Publisher::publish(Event event) {
  if (listeners_.empty()) return;
  std::size_t const bytes = sizeof(Node) + heap_bytes_of(event);
  enqueue(new Node{std::move(event), bytes});
}

void Publisher::then(std::function<void()> call) {
  if (listeners_.empty()) return call();
  enqueue(new Node{NoticeEvent{}, sizeof(Node), nullptr, std::move(call)});
}

void Publisher::enqueue(Node* node) {
  node->next = newest_.load(std::memory_order_relaxed);
  queued_bytes_ += node->bytes;
  while (!newest_.compare_exchange_weak(node->next, node)) {
  }
  bell_.ring();
}

void Publisher::offer(Event event) {
  if (!is_full()) offered_bytes_ = 0;
  if (offered_bytes_ > kFull) return void(++left_out_);
  offered_bytes_ += sizeof(Node) + heap_bytes_of(event);
  publish(std::move(event));
}

void Publisher::wait_for_room(std::atomic<bool> const& stop) const {
  while (is_full() && !stop) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void Publisher::flush() {
  flushed_.wait([&] { return queued_bytes_ == 0; });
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
    while (oldest != nullptr) {
      std::unique_ptr<Node> const node(std::exchange(oldest, oldest->next));
      if (left_out_ > 0 && (!is_full() || std::holds_alternative<Summary>(node->event))) {
        tell(NoticeEvent{
            fmt::format("the reader of events is slow, and {} notices and checkpoint events were left out",
                        left_out_.exchange(0))});
      }
      node->in_place_of_event ? node->in_place_of_event() : tell(node->event);
      queued_bytes_ -= node->bytes;
    }
    flushed_.ring();
  }
}

void Publisher::tell(Event const& event) {
  for (Listener& listener : listeners_) {
    try {
      if (listener) listener(event);
    } catch (std::exception const& error) {
      listener = nullptr;
      control_.cancel(dynamic_cast<std::bad_alloc const*>(&error) != nullptr ? "out of memory"
                                                                             : error.what());
    }
  }
}

}  // namespace freshet
