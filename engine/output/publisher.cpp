#include "engine/output/publisher.hpp"

#include <memory>
#include <utility>

#include <fmt/format.h>

namespace freshet {
namespace {

// Beside the event itself.
std::size_t heap_bytes_of(AlertEvent const& alert) {
  std::size_t bytes = alert.vertex.size() + (alert.via ? alert.via->size() : 0) +
                      bytes_of(alert.details.fields) + alert.details.words.size();
  constexpr std::size_t kEachHop = sizeof(std::string) + sizeof(alert.times.front()) + sizeof(double);
  for (std::string const& name : alert.path) bytes += kEachHop + name.size();
  return bytes;
}

std::size_t heap_bytes_of(Event const& event) {
  if (auto const* const result = std::get_if<ResultEvent>(&event)) return bytes_of(result->facts);
  if (auto const* const alert = std::get_if<AlertEvent>(&event)) return heap_bytes_of(*alert);
  auto const* const notice = std::get_if<NoticeEvent>(&event);
  return notice != nullptr ? notice->message.size() : 0;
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

Publisher::Publisher(std::vector<Subscriber> subscribers, Control& control)
    : subscribers_(std::move(subscribers)), control_(control) {
  if (!subscribers_.empty())
    thread_ = std::thread([this] {
      control_.adopt_thread();
      deliver();
    });
}

void Publisher::publish(Event event) {
  std::vector<Event> alone;
  alone.push_back(std::move(event));
  publish_batch(std::move(alone));
}

void Publisher::publish_batch(std::vector<Event> events) {
  if (subscribers_.empty()) return;
  std::size_t bytes = sizeof(Node) + events.capacity() * sizeof(Event);
  for (Event const& event : events) bytes += heap_bytes_of(event);
  enqueue(new Node{std::move(events), bytes});
}

std::vector<Event> Publisher::spare_batch() {
  std::lock_guard const lock(among_spares_);
  if (spares_.empty()) return {};
  std::vector<Event> batch = std::move(spares_.back());
  spares_.pop_back();
  return batch;
}

void Publisher::then(std::function<void()> call) {
  if (subscribers_.empty()) return call();
  enqueue(new Node{{}, sizeof(Node), std::move(call)});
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
  offered_bytes_ += sizeof(Node) + sizeof(Event) + heap_bytes_of(event);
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
      deliver(*node);
      queued_bytes_ -= node->bytes;
    }
    flushed_.ring();
  }
}

void Publisher::deliver(Node& node) {
  for (Event const& event : node.events) {
    if (left_out_ > 0 && (!is_full() || std::holds_alternative<Summary>(event))) {
      tell(NoticeEvent{
          fmt::format("the reader of events is slow, and {} notices and checkpoint events were left out",
                      left_out_.exchange(0))});
    }
    tell(event);
  }
  for_subscribers([](Subscriber const& each) {
    if (each.after_events) each.after_events();
  });
  try {
    if (node.then) node.then();
  } catch (std::exception const& error) {
    control_.cancel(error.what());
  }
  std::lock_guard const lock(among_spares_);
  node.events.size() == kBatch ? spares_.push_back(std::move(node.events)) : spares_.clear();
}

void Publisher::tell(Event const& event) {
  for_subscribers([&](Subscriber const& each) {
    if (each.listener) each.listener(event);
  });
}

template <class Call>
void Publisher::for_subscribers(Call const& call) {
  for (Subscriber& subscriber : subscribers_) {
    try {
      call(subscriber);
    } catch (std::exception const& error) {
      subscriber = {};
      control_.cancel(dynamic_cast<std::bad_alloc const*>(&error) != nullptr ? "out of memory"
                                                                             : error.what());
    }
  }
}

}  // namespace freshet
