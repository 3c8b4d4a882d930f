// A thread that carries alerts from the spool to one destination, in order, and tries again while that is
// down.
#pragma once

#include <thread>

#include "engine/output/publisher.hpp"
#include "io/alerts/sink.hpp"
#include "io/alerts/spool.hpp"

namespace freshet {

class Sender {
 public:
  // `reader` names its cursor, which the spool has. `index` is its place among the control's destinations.
  Sender(std::unique_ptr<Sink> sink, Spool& spool, std::string reader, std::size_t index, Control& control,
         Publisher& publisher);
  ~Sender() { tell_to_stop(), thread_.join(); }

  void tell_to_stop();

 private:
  struct Pending {
    std::string lines;
    std::vector<std::pair<std::size_t, Spool::Offset>> ends;  // of each alert: in there, and in the spool
  };

  void run();
  void deliver(Pending const& pending);
  std::size_t send_patiently(std::string_view lines);
  void advance(Spool::Offset cursor, std::uint64_t alerts);
  void tell_of(DestinationState const& state);

  std::unique_ptr<Sink> sink_;
  Spool& spool_;
  std::string reader_;
  std::size_t index_;
  Control& control_;
  Publisher& publisher_;
  Spool::Offset cursor_;
  Spool::Offset probe_ = 0;  // the spool's end at some time, by which it tells how far it is behind
  Stopwatch since_probe_;
  bool has_told_ = false;  // of the trouble that lasts
  bool has_told_of_full_spool_ = false;
  std::optional<Stopwatch> since_telling_;
  std::atomic<bool> stop_ = false;
  Doorbell bell_;
  std::thread thread_;
};

}  // namespace freshet
