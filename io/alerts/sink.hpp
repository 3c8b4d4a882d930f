// The destinations of --alerts, each behind one interface.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include <freshet/error.hpp>
#include <freshet/options.hpp>

#include "io/alerts/alert_id.hpp"

namespace freshet {

// A destination cannot take alerts now, and may later. Any other Error is for good.
struct Unavailable : Error {
  explicit Unavailable(std::string const& cause, double wait = 0) : Error(cause), seconds(wait) {}
  double seconds;  // that it has asked to be left alone
};

// For one thread. Its messages give the cause alone, and no secret.
class Sink {
 public:
  virtual ~Sink() = default;

  // Hands over one or more of these lines, from the first on, and returns their bytes. After Unavailable, the
  // next call has the same lines. It waits for some seconds at most, and less once `stop` is true.
  virtual std::size_t send(std::string_view lines, std::atomic<bool> const& stop) = 0;
  // Before the first call: the last alert that it has, if it can tell.
  virtual std::optional<AlertId> last_alert() { return std::nullopt; }
  // Returns when what it has taken would outlast a power cut.
  virtual void settle() {}
};

// How messages name a destination: an address without its user, password, path and query. Throws UsageError
// for one that is wrong.
std::string name_of_destination(std::string const& destination);
// Whether it is a path.
bool is_file_destination(std::string const& destination);
// Waits for nothing, and sends nothing.
std::unique_ptr<Sink> open_sink(std::string const& destination, RunOptions const& options);

// ---- The kinds, but for Kafka.

// A path, or `-`.
std::unique_ptr<Sink> open_file_sink(std::string const& location);
std::string name_of_webhook(std::string const& address);
std::unique_ptr<Sink> open_webhook(std::string const& address);
std::unique_ptr<Sink> open_syslog(std::string const& socket);

}  // namespace freshet
