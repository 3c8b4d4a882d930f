#include "engine/output/sender.hpp"

#include <csignal>

#include <fmt/format.h>

namespace freshet {

using Health = DestinationState::Health;

Sender::Sender(std::unique_ptr<Sink> sink, Spool& spool, std::string reader, std::size_t index,
               Control& control, Publisher& publisher)
    : sink_(std::move(sink)),
      spool_(spool),
      reader_(std::move(reader)),
      index_(index),
      control_(control),
      publisher_(publisher),
      cursor_(spool.cursors().at(reader_)),
      thread_([this] { run(); }) {}

void Sender::tell_to_stop() {
  stop_ = true;
  bell_.ring();
  spool_.wake_readers();
}

// A fault that will not pass stops the run, so that it saves what it has.
void Sender::run() try {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);  // a host program may not ignore it

  for (Pending pending; !stop_; pending.lines.clear(), pending.ends.clear()) {
    if (!spool_.wait_for_more(cursor_, 1, stop_)) continue;
    Spool::Offset const end = spool_.read(cursor_, [&](Spool::Entry const& entry, Spool::Offset after) {
      if (entry.is_for_destinations) pending.ends.emplace_back((pending.lines += entry.event).size(), after);
    });
    if (pending.ends.empty()) advance(end, 0);
    if (!pending.ends.empty()) pending.ends.back().second = end, deliver(pending);
  }
  sink_->settle();
} catch (std::exception const& error) {
  control_.destinations.update(index_, [&](DestinationState& state) {
    state.health = Health::failed;
    state.error = error.what();
    ++state.failures;
  });
  control_.tell_to_stop();
}

void Sender::deliver(Pending const& pending) {
  auto next = pending.ends.begin();
  for (std::size_t sent = 0; sent < pending.lines.size() && !stop_;) {
    sent += send_patiently(std::string_view(pending.lines).substr(sent));
    auto const unsent =
        std::find_if(next, pending.ends.end(), [&](auto const& end) { return end.first > sent; });
    if (unsent > next) advance(std::prev(unsent)->second, unsent - next);
    next = unsent;
  }
}

// Returns 0 only when it is to stop.
std::size_t Sender::send_patiently(std::string_view lines) {
  constexpr double kLongestBackOff = 5;
  constexpr double kLongestAsked = 20;
  for (double back_off = 0.05; !stop_; back_off = std::min(2 * back_off, kLongestBackOff)) {
    try {
      return sink_->send(lines, stop_);
    } catch (Unavailable const& outage) {
      if (stop_) break;
      tell_of(control_.destinations.update(index_, [&](DestinationState& state) {
        state.health = Health::down;
        state.error = outage.what();
        ++state.failures;
      }));
      bell_.wait([&] { return stop_.load(); }, std::clamp(outage.seconds, back_off, kLongestAsked));
    }
  }
  return 0;
}

void Sender::advance(Spool::Offset cursor, std::uint64_t alerts) {
  constexpr double kSlow = 5;  // seconds behind
  if (spool_.has_seam(cursor_, cursor)) sink_->settle();
  Spool::Offset const end = spool_.end();
  spool_.set_cursor(reader_, cursor_ = cursor);
  tell_of(control_.destinations.update(index_, [&](DestinationState& state) {
    bool const is_late = state.waiting > alerts && probe_ > 0 && since_probe_.seconds() > kSlow;
    state.cursor = cursor;
    state.waiting -= alerts;
    state.sent += alerts;
    state.error.clear();
    if (is_late || cursor >= probe_ || state.health == Health::down)
      state.health = is_late ? Health::slow : Health::ok;
    if (state.waiting == 0) probe_ = 0, state.health = Health::ok;
    if (state.waiting > 0 && cursor >= probe_) probe_ = end, since_probe_.lap();
  }));
}

// Once for each spell of trouble, and a destination that comes and goes gets one notice in ten minutes.
void Sender::tell_of(DestinationState const& state) {
  constexpr double kBetweenNotices = 600;
  if (state.waiting == 0 && since_telling_ && since_telling_->seconds() > kBetweenNotices)
    has_told_ = has_told_of_full_spool_ = false;
  if (state.health != Health::ok && !std::exchange(has_told_, true)) {
    since_telling_.emplace();
    publisher_.offer(NoticeEvent{
        fmt::format("{} {}; its alerts wait on disk, and are sent as soon as it takes them", state.name,
                    state.health == Health::down ? "is down: " + state.error : "is slow")});
  }
  if (has_told_ && control_.destinations.is_spool_full() && !std::exchange(has_told_of_full_spool_, true)) {
    publisher_.offer(NoticeEvent{
        fmt::format("the spool of alerts is full (--spool-limit), so ingest waits for {}", state.name)});
  }
}

}  // namespace freshet
