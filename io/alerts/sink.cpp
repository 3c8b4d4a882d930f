#include "io/alerts/sink.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <freshet/keys.hpp>

#include "io/kafka/kafka.hpp"

namespace freshet {
namespace {

constexpr std::string_view kSyslog = "syslog:";

bool is_webhook(std::string const& destination) {
  return boost::istarts_with(destination, "http://") || boost::istarts_with(destination, "https://");
}

// As in `localhost:8080/alerts`.
bool has_port(std::string_view destination) {
  std::string_view const server = destination.substr(0, destination.find('/'));
  std::size_t const colon = server.rfind(':');
  return colon != std::string_view::npos && parse_count(server.substr(colon + 1));
}

}  // namespace

bool is_file_destination(std::string const& destination) {
  return destination != "-" && !destination.starts_with(kSyslog) &&
         destination.find("://") == std::string::npos && !boost::istarts_with(destination, "http:") &&
         !boost::istarts_with(destination, "https:");
}

std::string name_of_destination(std::string const& destination) {
  if (destination == "-") return "standard output";
  if (is_webhook(destination)) return name_of_webhook(destination);
  if (destination.starts_with(kKafka)) return KafkaAddress(destination), destination;
  if (is_file_destination(destination) && has_port(destination))
    throw UsageError(
        "an address of --alerts needs http:// or kafka:// before it; for a file of such a name, put ./ "
        "there");
  bool const is_syslog = destination.starts_with(kSyslog) && !destination.starts_with("syslog://");
  if (is_syslog || (!destination.empty() && is_file_destination(destination))) return destination;
  throw UsageError(
      "--alerts takes a file, -, an http:// or https:// address, syslog:, syslog:SOCKET or "
      "kafka://BROKERS/TOPIC");
}

std::unique_ptr<Sink> open_sink(std::string const& destination, RunOptions const& options) {
  if (is_webhook(destination)) return open_webhook(destination);
  if (destination.starts_with(kKafka))
    return open_topic_sink(KafkaAddress(destination), options.kafka_config);
  if (!destination.starts_with(kSyslog)) return open_file_sink(destination);
  return open_syslog(destination == kSyslog ? "/dev/log" : destination.substr(kSyslog.size()));
}

}  // namespace freshet
