#include "io/journal/writer.hpp"

#include <algorithm>
#include <filesystem>

#include <freshet/error.hpp>

namespace freshet::journal {
namespace {

constexpr double kMostUnsynced = 0.1;  // seconds
constexpr std::chrono::milliseconds kBetweenSyncs{15};

}  // namespace

Writer::Writer(std::string folder, Position saved, std::function<void(Position)> on_durable)
    : folder_(std::move(folder)),
      on_durable_(std::move(on_durable)),
      written_(saved),
      durable_(saved),
      thread_([this] { keep_syncing(); }) {}

Writer::~Writer() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
  lock.unlock();
  thread_.join();
}

void Writer::append(Record record) {
  std::unique_lock lock(mutex_);
  auto const is_recent = [](std::optional<Stopwatch> const& since) {
    return !since || since->seconds() < kMostUnsynced;
  };
  changed_.wait(lock, [&] { return !failure_.empty() || (is_recent(syncing_) && is_recent(waiting_)); });
  if (!failure_.empty()) throw Error(failure_);
  try {
    if (!last_is_open_) {
      std::string const path = segment_path(folder_, ++segments_made_);
      segments_.push_back(std::make_shared<Segment>(
          Segment{path, OutputFile(path, OutputFile::Existing::truncate, Access::owner)}));
      last_is_open_ = true;
      std::string start(kMagic);
      put(start, kVersion);
      segments_.back()->file.write(start);
    }
    record.head.durable = durable_;
    record.head.length = record.changes.size();
    write(*segments_.back(), record);
  } catch (Error const& error) {
    failure_ = error.what();
    throw;
  }
  segment_bytes_ += kFrameBytes + record.changes.size();
  segments_.back()->end = written_ = record.head.end.position;
  if (waiting_) return;
  waiting_.emplace();
  changed_.notify_all();
}

void Writer::write(Segment& segment, Record const& record) {
  segment.is_synced = false;
  segment.file.write(frame_of(record));
  segment.file.write(record.changes);
}

void Writer::check() const {
  std::lock_guard const lock(mutex_);
  if (!failure_.empty()) throw Error(failure_);
}

void Writer::end_segment() {
  std::lock_guard const lock(mutex_);
  last_is_open_ = false;
  segment_bytes_ = 0;
}

void Writer::cut(Position saved) {
  std::vector<std::shared_ptr<Segment>> replaced;
  std::unique_lock lock(mutex_);
  for (; segments_.size() > (last_is_open_ ? 1 : 0) && segments_.front()->end <= saved; segments_.pop_front())
    replaced.push_back(segments_.front());
  lock.unlock();
  for (auto const& segment : replaced) std::filesystem::remove(segment->path);
  if (!replaced.empty()) sync_folder(folder_);  // or one with a torn end could come back
}

void Writer::keep_syncing() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return waiting_ || closing_; });
    if (!waiting_) return;
    try {
      sync(lock);
    } catch (std::exception const& error) {
      if (!lock.owns_lock()) lock.lock();
      failure_ = error.what();
      changed_.notify_all();
      return;  // the system may have dropped the bytes, so a later sync would prove nothing
    }
    changed_.notify_all();
    changed_.wait_for(lock, kBetweenSyncs, [&] { return closing_; });
  }
}

void Writer::sync(std::unique_lock<std::mutex>& lock) {
  syncing_ = std::exchange(waiting_, std::nullopt);
  Position const goal = written_;
  std::vector<std::shared_ptr<Segment>> unsynced;
  std::ranges::copy_if(segments_, std::back_inserter(unsynced),
                       [&](auto const& segment) { return !std::exchange(segment->is_synced, true); });
  lock.unlock();
  for (auto const& segment : std::exchange(unsynced, {})) {
    segment->file.sync();
    if (!std::exchange(segment->is_listed, true)) sync_folder(folder_);
  }
  lock.lock();
  syncing_.reset();
  durable_ = goal;
  // So that a reader can tell damage to these records from a tail that was torn.
  if (failure_.empty() && !segments_.empty()) write(*segments_.back(), {{.durable = goal}, {}});
  on_durable_(goal);
}

}  // namespace freshet::journal
