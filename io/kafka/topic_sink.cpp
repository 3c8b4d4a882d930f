// Alerts as messages of a topic. All go to its first partition, so that they keep their order.
#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "io/kafka/client.hpp"

namespace freshet {
namespace {

// The library itself tries again without end. So lines that are under way stay there, however often send() is
// called for them.
class TopicSink final : public Sink {
 public:
  TopicSink(KafkaAddress const& address, std::string const& config)
      : client_(RD_KAFKA_PRODUCER, address, config, {{"linger.ms", "1"}, {"enable.idempotence", "true"}},
                {{"message.timeout.ms", "0"},
                 {"acks", "all"},
                 {"max.in.flight", "1"},
                 {"delivery.report.only.error", "false"}}) {}
  ~TopicSink() override {
    rd_kafka_purge(client_.handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  }

  std::size_t send(std::string_view lines, std::atomic<bool> const& stop) override {
    constexpr double kSeconds = 5;
    if (client_.topic() == nullptr) client_.count_partitions();
    if (messages_ == 0) produce(lines);
    for (Stopwatch const watch; client_.reported < messages_; client_.poll(kPatienceMs)) {
      if (stop || watch.seconds() > kSeconds) throw Unavailable(client_.describe_outage());
    }
    if (client_.failure != RD_KAFKA_RESP_ERR_NO_ERROR) throw Error(rd_kafka_err2str(client_.failure));
    client_.reported = messages_ = 0;
    return std::exchange(bytes_, 0);
  }

 private:
  void produce(std::string_view lines) {
    for (; !lines.empty(); ++messages_) {
      std::string_view const line = take_line(lines);
      if (rd_kafka_produce(client_.topic(), 0, RD_KAFKA_MSG_F_COPY, const_cast<char*>(line.data()),
                           line.size(), nullptr, 0, nullptr) != 0) {
        if (messages_ > 0) return;
        throw Error(rd_kafka_err2str(rd_kafka_last_error()));
      }
      bytes_ += line.size() + 1;
    }
  }

  KafkaClient client_;
  std::size_t messages_ = 0;  // under way
  std::size_t bytes_ = 0;     // of their lines
};

}  // namespace

std::unique_ptr<Sink> open_topic_sink(KafkaAddress const& address, std::string const& config) {
  return std::make_unique<TopicSink>(address, config);
}

}  // namespace freshet
