#include "io/kafka/client.hpp"

#include <array>
#include <span>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "io/transport/decoder.hpp"

namespace freshet {
namespace {

using Configuration = std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)>;

rd_kafka_conf_res_t set_property(Configuration const& conf, std::string const& key,
                                 std::string const& value) {
  std::array<char, 512> unheard{};  // it quotes the value
  return rd_kafka_conf_set(conf.get(), key.c_str(), value.c_str(), unheard.data(), unheard.size());
}

// Sets the lines `key=value` of a file, and returns the values. A wrong line may be a piece of a secret.
std::vector<std::string> set_properties_in(std::string const& path, Configuration const& conf) try {
  constexpr std::size_t kLongestLine = 1 << 16;
  std::vector<std::string> values;
  auto const lines = lines_of(decoded(std::make_unique<File>(path)), kLongestLine);
  int number = 0;
  for (Chunk chunk; !chunk.last;) {
    for (chunk = lines->next(); !chunk.text.empty();) {
      std::string line = boost::trim_copy(std::string(take_line(chunk.text)));
      if (++number == 1) boost::erase_first(line, "\xef\xbb\xbf");
      if (line.empty() || line[0] == '#' || line[0] == '!') continue;
      std::size_t const equals = line.find('=');
      if (equals == std::string::npos) throw Error(fmt::format("line {} is not PROPERTY=VALUE", number));
      std::string const key = boost::trim_copy(line.substr(0, equals));
      auto const result =
          set_property(conf, key, values.emplace_back(boost::trim_copy(line.substr(equals + 1))));
      if (result == RD_KAFKA_CONF_UNKNOWN)
        throw Error(fmt::format("line {} names no property of librdkafka", number));
      if (result != RD_KAFKA_CONF_OK)
        throw Error(fmt::format(
            "line {} has a value that librdkafka does not take, or a property of Java's client", number));
    }
  }
  return values;
} catch (Error const& error) {
  throw Error(fmt::format("{}: {}", path, error.what()));
}

}  // namespace

KafkaClient::KafkaClient(rd_kafka_type_t type, KafkaAddress address, std::string const& config,
                         Properties const& defaults, Properties const& fixed)
    : address_(std::move(address)) {
  Configuration conf(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  set_property(conf, "client.id", "freshet");
  set_property(conf, "reconnect.backoff.max.ms", "2000");
  for (auto const& [key, value] : defaults) set_property(conf, key, value);
  std::vector<std::string> values =
      config.empty() ? std::vector<std::string>() : set_properties_in(config, conf);
  for (auto const& [key, value] : fixed) set_property(conf, key, value);
  set_property(conf, "bootstrap.servers", address_.brokers);
  set_property(conf, "allow.auto.create.topics", "false");

  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  rd_kafka_conf_set_error_cb(conf.get(),
                             [](rd_kafka_t* /*handle*/, int code, char const* /*reason*/, void* opaque) {
                               auto& self = *static_cast<KafkaClient*>(opaque);
                               self.is_rejected_ |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
                               self.has_lost_brokers |= code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
                               if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
                                 self.last_error_ = static_cast<rd_kafka_resp_err_t>(code);
                             });
  if (type == RD_KAFKA_PRODUCER) {
    rd_kafka_conf_set_dr_msg_cb(conf.get(),
                                [](rd_kafka_t* /*handle*/, rd_kafka_message_t const* message, void* opaque) {
                                  auto& self = *static_cast<KafkaClient*>(opaque);
                                  ++self.reported;
                                  if (self.failure == RD_KAFKA_RESP_ERR_NO_ERROR) self.failure = message->err;
                                });
  }

  std::array<char, 4096> reason{};
  handle_ = rd_kafka_new(type, conf.get(), reason.data(), reason.size());
  if (handle_ == nullptr) {
    std::string said = reason.data();
    std::ranges::sort(values, std::greater(), &std::string::size);
    for (std::string const& value : values) boost::replace_all(said, value, "...");
    throw Error(fmt::format("librdkafka refuses its configuration: {}", said));
  }
  std::ignore = conf.release();
}

KafkaClient::~KafkaClient() {
  if (topic_ != nullptr) rd_kafka_topic_destroy(topic_);
  rd_kafka_destroy(handle_);
}

void KafkaClient::poll(int milliseconds) {
  rd_kafka_poll(handle_, milliseconds);
  if (is_rejected_) throw Error("the broker rejects the credentials of --kafka-config");
  if (rd_kafka_resp_err_t const fatal = rd_kafka_fatal_error(handle_, nullptr, 0))
    throw Error(rd_kafka_err2str(fatal));
}

std::string KafkaClient::describe_outage() const {
  if (last_error_ == RD_KAFKA_RESP_ERR_NO_ERROR) return "no broker answers";
  return fmt::format("no broker answers ({})", rd_kafka_err2str(last_error_));
}

// It first looks among all topics, since a broker may make one that it is asked for by name.
int KafkaClient::count_partitions() {
  constexpr int kMilliseconds = 2000;
  rd_kafka_metadata_t const* found = nullptr;
  rd_kafka_resp_err_t const code =
      rd_kafka_metadata(handle_, topic_ == nullptr ? 1 : 0, topic_, &found, kMilliseconds);
  std::unique_ptr<rd_kafka_metadata_t const, void (*)(rd_kafka_metadata_t const*)> const owner(
      found, rd_kafka_metadata_destroy);
  poll();
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw Unavailable(describe_outage());
  for (rd_kafka_metadata_topic_t const& each : std::span(found->topics, found->topic_cnt)) {
    if (each.topic != address_.topic || each.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) continue;
    if (each.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw Error(rd_kafka_err2str(each.err));
    if (each.err != RD_KAFKA_RESP_ERR_NO_ERROR) throw Unavailable(rd_kafka_err2str(each.err));
    if (topic_ == nullptr) topic_ = rd_kafka_topic_new(handle_, each.topic, nullptr);
    if (topic_ == nullptr)
      throw Error(
          fmt::format("librdkafka refuses its configuration: {}", rd_kafka_err2str(rd_kafka_last_error())));
    misses_ = 0;
    return each.partition_cnt;
  }
  // A broker that has just started may not know it yet.
  if (topic_ != nullptr && ++misses_ < 3) throw Unavailable("no broker knows the topic");
  throw Error(fmt::format("the topic {} does not exist, or is hidden from this user", address_.topic));
}

}  // namespace freshet
