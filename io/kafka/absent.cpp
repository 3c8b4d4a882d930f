// For a build without librdkafka.
#include "io/kafka/kafka.hpp"

namespace freshet {
namespace {

[[noreturn]] void refuse_kafka() {
  throw UsageError(
      "this Freshet was built without librdkafka, which kafka:// needs; install librdkafka-dev, and build it "
      "again");
}

}  // namespace

std::unique_ptr<Sink> open_topic_sink(KafkaAddress const& /*address*/, std::string const& /*config*/) {
  refuse_kafka();
}

std::unique_ptr<Lines> lines_of_topic(KafkaAddress const& /*address*/, std::string const& /*config*/,
                                      bool /*peeks*/) {
  refuse_kafka();
}

}  // namespace freshet
