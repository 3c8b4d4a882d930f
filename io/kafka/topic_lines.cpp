// The messages of a topic as lines. It joins no group and commits nothing: its offsets are the checkpoint's.
//
// A thread of its own turns messages into text ahead of ingest. The library stops fetching for up to a second
// whenever its own queue has been full. So that queue is longer than one answer, and the backlog bridges the
// rest.
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "io/kafka/backlog.hpp"
#include "io/kafka/client.hpp"

namespace freshet {
namespace {

class TopicLines final : public Lines {
 public:
  TopicLines(KafkaAddress const& address, std::string const& config, bool peeks)
      : client_(
            RD_KAFKA_CONSUMER, address, config,
            {{"auto.offset.reset", "error"}, {"fetch.wait.max.ms", "50"}, {"queued.min.messages", "1000000"}},
            {{"enable.auto.commit", "false"},
             {"enable.auto.offset.store", "false"},
             {"enable.partition.eof", "true"}}),
        peeks_(peeks) {}

  ~TopicLines() override {
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    lock.unlock();
    if (thread_.joinable()) thread_.join();
    for (std::int32_t partition = 0; partition < partitions_; ++partition)
      rd_kafka_consume_stop(client_.topic(), partition);
    rd_kafka_queue_destroy(queue_);
  }

  void go_on_from(Offsets const& offsets) override {
    for (auto const& [key, offset] : offsets) {
      if (key.first == client_.topic_name()) starts_[key.second] = offset;
    }
  }

  Chunk next() override {
    constexpr int kForPeekingMs = 4000;
    if (!thread_.joinable()) thread_ = std::thread([this] { keep_fetching(); });
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock,
                      std::chrono::milliseconds(std::exchange(peeks_, false) ? kForPeekingMs : kPatienceMs),
                      [&] { return backlog_.is_ready() || !failure_.empty(); });
    if (!backlog_.is_ready() && !failure_.empty()) throw Error(failure_);
    text_.clear();
    backlog_.take(text_, width_, untaken_);
    told_ = std::exchange(notice_, {});
    changed_.notify_all();
    return {.text = text_, .notice = told_};
  }

  void set_width(std::size_t bytes) override { width_ = bytes; }

  Offsets offsets_after(std::uint64_t lines) override {
    Offsets moved;
    for (; !untaken_.empty(); untaken_.pop_front()) {
      Run& run = untaken_.front();
      std::uint64_t const taken = std::min(run.lines, lines - lines_taken_);
      lines_taken_ += taken;
      run.lines -= taken;
      if (run.is_one_message && run.lines > 0) {
        run.start.lines += taken;
      } else {
        run.start = {run.start.next + (run.is_one_message ? 1 : static_cast<std::int64_t>(taken))};
      }
      moved[{client_.topic_name(), run.partition}] = run.start;
      if (run.lines > 0) break;
    }
    return moved;
  }

 private:
  using Run = TopicBacklog::Run;
  using Stretch = TopicBacklog::Stretch;
  struct Fetched {
    std::vector<Stretch> stretches;
    std::size_t bytes = 0;
    std::string notice;
  };

  void keep_fetching() {
    std::unique_lock lock(mutex_);
    for (; !closing_ && failure_.empty();
         changed_.wait(lock, [&] { return closing_ || !backlog_.is_full(); })) {
      lock.unlock();
      Fetched fetched;
      std::string failure;
      try {
        fetch(fetched);
        mark_ends(fetched);
      } catch (Unavailable const& outage) {
        fetched.notice = fmt::format("{}, and the run waits for one", outage.what());
        std::this_thread::sleep_for(std::chrono::milliseconds(kPatienceMs));
      } catch (std::exception const& error) {
        failure = error.what();
      }
      lock.lock();
      backlog_.expect(partitions_);
      for (Stretch& stretch : fetched.stretches) backlog_.add(std::move(stretch));
      if (!fetched.notice.empty()) notice_ = fetched.notice;
      if (!(failure_ = failure).empty()) backlog_.close();
      changed_.notify_all();
    }
  }

  // The library says that a partition has ended only after another fetch. Its last answer tells sooner.
  void mark_ends(Fetched& fetched) const {
    std::map<std::int32_t, Stretch*> lasts;
    for (Stretch& stretch : fetched.stretches) lasts[stretch.run.partition] = &stretch;
    for (auto const& [partition, stretch] : lasts) {
      Run const& run = stretch->run;
      std::int64_t low = 0;
      std::int64_t high = 0;
      rd_kafka_get_watermark_offsets(client_.handle(), client_.topic_name().c_str(), partition, &low, &high);
      stretch->is_at_end |=
          run.start.next + (run.is_one_message ? 1 : static_cast<std::int64_t>(run.lines)) == high;
    }
  }

  void fetch(Fetched& fetched) {
    constexpr double kBetweenCounts = 10;  // seconds
    client_.poll();
    if (partitions_ == 0 || std::exchange(client_.has_lost_brokers, false) ||
        since_counting_.seconds() > kBetweenCounts) {
      since_counting_.lap();
      start_partitions(client_.count_partitions());
    }
    using Message = std::unique_ptr<rd_kafka_message_t, void (*)(rd_kafka_message_t*)>;
    if (Message const first{rd_kafka_consume_queue(queue_, kPatienceMs), rd_kafka_message_destroy})
      take(*first, fetched);
    for (std::array<rd_kafka_message_t*, 256> some{}; fetched.bytes > 0 && fetched.bytes < kChunkBytes / 2;) {
      std::vector<Message> owned;
      ssize_t const count = rd_kafka_consume_batch_queue(queue_, 0, some.data(), some.size());
      if (count <= 0) return;
      owned.reserve(count);
      for (rd_kafka_message_t* const message : std::span(some).first(count))
        owned.emplace_back(message, rd_kafka_message_destroy);
      for (Message const& message : owned) take(*message, fetched);
    }
  }

  void start_partitions(int count) {
    if (!starts_.empty() && starts_.rbegin()->first >= count) {
      throw Error(
          fmt::format("the checkpoint has read partition {}, which the topic lacks; was it made anew?",
                      starts_.rbegin()->first));
    }
    for (; partitions_ < count; ++partitions_) {
      std::int64_t const start =
          starts_.contains(partitions_) ? starts_[partitions_].next : RD_KAFKA_OFFSET_BEGINNING;
      if (rd_kafka_consume_start_queue(client_.topic(), partitions_, start, queue_) != 0)
        throw Error(rd_kafka_err2str(rd_kafka_last_error()));
    }
  }

  void take(rd_kafka_message_t const& message, Fetched& fetched) {
    if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF)
      return fetched.stretches.push_back({.run = {message.partition, {message.offset}}, .is_at_end = true});
    if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR) return take_fault(message, fetched);
    std::string_view text(static_cast<char const*>(message.payload), message.len);
    Run run{message.partition, {message.offset}};
    if (auto const start = starts_.find(run.partition);
        start != starts_.end() && start->second.next == message.offset)
      run.start = start->second;
    for (std::uint64_t line = 0; line < run.start.lines; ++line) take_line(text);
    std::string_view const first = take_line(text);
    run.is_one_message = run.start.lines > 0 || !text.empty();
    std::int64_t const timestamp = rd_kafka_message_timestamp(&message, nullptr);
    auto const is_continued = [&](Stretch const& last) {
      return last.timestamp == timestamp && !last.run.is_one_message && last.run.partition == run.partition &&
             last.run.start.next + static_cast<std::int64_t>(last.run.lines) == message.offset;
    };
    if (run.is_one_message || fetched.stretches.empty() || !is_continued(fetched.stretches.back()))
      fetched.stretches.push_back({run, timestamp});
    Stretch& stretch = fetched.stretches.back();
    for (std::string_view line = first;; line = take_line(text)) {
      stretch.text.append(line) += '\n';
      ++stretch.run.lines;
      if (text.empty()) break;
    }
    fetched.bytes += message.len + 1;
  }

  // The library tries again after the others.
  static void take_fault(rd_kafka_message_t const& message, Fetched& fetched) {
    std::string const cause =
        fmt::format("partition {}: {}", message.partition, rd_kafka_err2str(message.err));
    switch (message.err) {
      case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
      case RD_KAFKA_RESP_ERR_OFFSET_OUT_OF_RANGE:
        throw Error(fmt::format(
            "partition {} lacks the offset from which the run is to go on: retention has removed unread "
            "messages, or the topic was made anew; to go on without them, put auto.offset.reset=earliest in "
            "the file of --kafka-config",
            message.partition));
      case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
      case RD_KAFKA_RESP_ERR__BAD_MSG:
      case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
        throw Error(cause);
      default:
        fetched.notice = cause + "; it is tried again";
    }
  }

  KafkaClient client_;
  rd_kafka_queue_t* queue_ = rd_kafka_queue_new(client_.handle());
  std::map<std::int32_t, Offset> starts_;

  // The fetching thread's.
  std::int32_t partitions_ = 0;
  Stopwatch since_counting_;

  // The reader's.
  bool peeks_;
  std::size_t width_ = kChunkBytes;
  std::string text_;
  std::string told_;
  std::deque<Run> untaken_;
  std::uint64_t lines_taken_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  TopicBacklog backlog_;
  std::string notice_;
  bool closing_ = false;
  std::string failure_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Lines> lines_of_topic(KafkaAddress const& address, std::string const& config, bool peeks) {
  return std::make_unique<TopicLines>(address, config, peeks);
}

}  // namespace freshet
