// Kafka, as a source of lines and as a destination of alerts. A build without librdkafka has absent.cpp in
// place of the files that call it.
#pragma once

#include "io/alerts/sink.hpp"
#include "io/source.hpp"
#include "io/transport/lines.hpp"

namespace freshet {

struct KafkaAddress {
  // From kafka://BROKERS/TOPIC. Throws UsageError.
  explicit KafkaAddress(std::string_view location);

  std::string brokers;
  std::string topic;
};

// `config` is the file of --kafka-config, or empty. Neither waits for a broker.
std::unique_ptr<Sink> open_topic_sink(KafkaAddress const& address, std::string const& config);
// All partitions, and it never ends. If it `peeks`, its first chunk waits some seconds for what the topic
// has.
std::unique_ptr<Lines> lines_of_topic(KafkaAddress const& address, std::string const& config, bool peeks);

}  // namespace freshet
