// Requests about analyses, on their way to ingest's thread, which sees to them between batches.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include <freshet/engine.hpp>

namespace freshet {

struct Request {
  enum class Kind { add, remove, nothing, result, alerts };
  struct Answer {
    enum class Kind { done, refused, unknown, failed, too_late };
    Kind kind = Kind::too_late;
    std::string text =
        "the run has ended, or has no more to read";  // the label if it is done, or else the reason
    Position position{};
  };

  Kind kind = Kind::add;
  std::string text{};  // as after -a, or a label
  std::function<void(Answer const&)> answer{};
  std::function<void(Result const&)> receiver{};
  Position position{};  // that its round must cover

  [[nodiscard]] bool wants_round() const { return kind == Kind::result || kind == Kind::alerts; }
};

class Requests {
 public:
  // From any thread. It is answered once, from that or another.
  void push(Request request) {
    std::lock_guard const lock(mutex_);
    if (closed_) return request.answer(last_word_);
    waiting_.push_back(std::move(request));
    has_any_ = true;
  }

  [[nodiscard]] bool has_any() const { return has_any_; }
  // If it has any.
  [[nodiscard]] bool next_wants_round() {
    std::lock_guard const lock(mutex_);
    return waiting_.front().wants_round();
  }
  Request pop() {
    std::lock_guard const lock(mutex_);
    Request first = std::move(waiting_.front());
    waiting_.pop_front();
    has_any_ = !waiting_.empty();
    return first;
  }
  // Gives this answer to those that wait, and to all that come.
  void close(Request::Answer const& answer = {}) {
    std::lock_guard const lock(mutex_);
    last_word_ = answer;
    closed_ = true;
    has_any_ = false;
    for (Request const& request : std::exchange(waiting_, {})) request.answer(last_word_);
  }

 private:
  std::mutex mutex_;
  std::deque<Request> waiting_;
  std::atomic<bool> has_any_ = false;
  bool closed_ = false;
  Request::Answer last_word_;
};

}  // namespace freshet
