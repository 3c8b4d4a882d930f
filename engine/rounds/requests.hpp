// Requests to add or remove an analysis, on their way to ingest's thread, which sees to them between batches.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include <freshet/types.hpp>

namespace freshet {

struct Request {
  enum class Kind { add, remove };
  struct Answer {
    enum class Kind { done, refused, unknown, too_late };
    Kind kind = Kind::too_late;
    std::string text =
        "the run has ended, or has no more to read";  // the label if it is done, or else the reason
    Position position{};
  };

  Kind kind = Kind::add;
  std::string text;  // as after -a, or a label
  std::function<void(Answer const&)> answer;
};

class Requests {
 public:
  // From any thread. It is answered once, from that or another.
  void push(Request request) {
    std::lock_guard const lock(mutex_);
    if (closed_) return request.answer({});
    waiting_.push_back(std::move(request));
    has_any_ = true;
  }

  [[nodiscard]] bool has_any() const { return has_any_; }
  // If it has any.
  Request pop() {
    std::lock_guard const lock(mutex_);
    Request first = std::move(waiting_.front());
    waiting_.pop_front();
    has_any_ = !waiting_.empty();
    return first;
  }
  // Answers that they come too late.
  void close() {
    std::lock_guard const lock(mutex_);
    closed_ = true;
    has_any_ = false;
    for (Request const& request : std::exchange(waiting_, {})) request.answer({});
  }

 private:
  std::mutex mutex_;
  std::deque<Request> waiting_;
  std::atomic<bool> has_any_ = false;
  bool closed_ = false;
};

}  // namespace freshet
