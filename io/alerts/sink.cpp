#include "io/alerts/sink.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "io/kafka/kafka.hpp"

namespace freshet {
namespace {

constexpr std::string_view kSyslog = "syslog:";

bool is_webhook(std::string const& destination) {
  return boost::istarts_with(destination, "http://") || boost::istarts_with(destination, "https://");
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
