#include <algorithm>
#include <cctype>

#include "io/kafka/kafka.hpp"

namespace freshet {

// The messages do not repeat it, since a wrong one may hold a password.
KafkaAddress::KafkaAddress(std::string_view location) {
  constexpr std::size_t kLongestTopic = 249;
  location.remove_prefix(kKafka.size());
  if (location.find_first_of("@?") != std::string_view::npos)
    throw UsageError("kafka:// takes no user, password or options; put them in the file of --kafka-config");
  std::size_t const slash = std::min(location.find('/'), location.size());
  brokers = location.substr(0, slash);
  topic = location.substr(std::min(slash + 1, location.size()));
  auto const is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (brokers.empty() || topic.empty() || topic.size() > kLongestTopic ||
      !std::ranges::all_of(topic, is_allowed)) {
    throw UsageError(
        "write kafka://BROKERS/TOPIC, as in kafka://one:9092,two:9092/flows; a topic's name has up to 249 "
        "letters, digits, dots, _ and -");
  }
}

}  // namespace freshet
