// A producer or consumer of librdkafka, for one topic and one thread. No message that it gives has a value of
// the user's configuration.
#pragma once

#include <vector>

#include <librdkafka/rdkafka.h>

#include "io/kafka/kafka.hpp"

namespace freshet {

class KafkaClient {
 public:
  using Properties = std::vector<std::pair<std::string, std::string>>;

  // The file `config` overrides `defaults`, and `fixed` overrides that. Throws Error.
  KafkaClient(rd_kafka_type_t type, KafkaAddress address, std::string const& config,
              Properties const& defaults, Properties const& fixed);
  KafkaClient(KafkaClient const&) = delete;
  ~KafkaClient();

  [[nodiscard]] rd_kafka_t* handle() const { return handle_; }
  // Null until its partitions have been counted.
  [[nodiscard]] rd_kafka_topic_t* topic() const { return topic_; }
  [[nodiscard]] std::string const& topic_name() const { return address_.topic; }

  // Asks a broker how many partitions the topic has. Throws Unavailable if none answers within a moment, and
  // Error if the topic is missing or forbidden.
  int count_partitions();
  // Takes the library's news, waiting that long for some. Throws Error for a fault that will not pass.
  void poll(int milliseconds = 0);
  // Why no broker can be reached, as far as is known.
  [[nodiscard]] std::string describe_outage() const;

  // A producer's, since they were last reset: the messages that a broker has answered for, and the first
  // failure among them.
  std::size_t reported = 0;
  rd_kafka_resp_err_t failure = RD_KAFKA_RESP_ERR_NO_ERROR;
  bool has_lost_brokers = false;  // likewise

 private:
  KafkaAddress address_;
  rd_kafka_t* handle_ = nullptr;
  rd_kafka_topic_t* topic_ = nullptr;
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  bool is_rejected_ = false;
  int misses_ = 0;  // in a row
};

}  // namespace freshet
