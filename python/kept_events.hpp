// A run's events, from the listener's thread until Python takes them. Those that it never takes are bounded.
#pragma once

#include <deque>
#include <mutex>
#include <utility>

#include <freshet/events.hpp>

namespace freshet::python {

class KeptEvents {
 public:
  // Lines of JSON, and how many older ones there was no room for.
  using Taken = std::pair<std::string, std::uint64_t>;

  void hear(Event const& event) {
    if (std::holds_alternative<AlertEvent>(event)) {
      add(alerts_, to_json(event), kMostBytesOfAlerts);
    } else if (std::holds_alternative<NoticeEvent>(event) || std::holds_alternative<StartEvent>(event) ||
               std::holds_alternative<TroubleEvent>(event)) {
      add(news_, to_json(event), kMostBytesOfNews);
    }
  }

  Taken take_alerts() { return take(alerts_); }
  // The start, notices, restarts and errors.
  Taken take_news() { return take(news_); }

 private:
  static constexpr std::size_t kMostBytesOfAlerts = std::size_t{1} << 29;
  static constexpr std::size_t kMostBytesOfNews = 1 << 20;

  struct Lines {
    std::deque<std::string> kept;
    std::size_t bytes = 0;
    std::uint64_t dropped = 0;
  };

  void add(Lines& lines, std::string line, std::size_t most) {
    line.shrink_to_fit();
    std::lock_guard const lock(mutex_);
    lines.bytes += lines.kept.emplace_back(std::move(line)).size();
    for (; lines.bytes > most; ++lines.dropped) {
      lines.bytes -= lines.kept.front().size();
      lines.kept.pop_front();
    }
  }

  Taken take(Lines& lines) {
    std::unique_lock lock(mutex_);
    Lines const taken = std::exchange(lines, {});
    lock.unlock();
    std::string text;
    text.reserve(taken.bytes);
    for (std::string const& line : taken.kept) text += line;
    return {std::move(text), taken.dropped};
  }

  std::mutex mutex_;
  Lines alerts_;
  Lines news_;
};

}  // namespace freshet::python
