#include "io/alerts/spool.hpp"

#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

namespace freshet {
namespace {

constexpr std::string_view kSpoolName = "freshet-alerts.";
constexpr std::string_view kSpoolStart = "=version\t1\n";
constexpr char const* kCount = "count";  // of the alerts before a segment's own
constexpr char kCursor = '@';

// A line's first character.
constexpr char kToSend = '+';
constexpr char kToKeep = '-';
constexpr char kRepeated = '~';
constexpr char kNote = '=';

std::optional<Spool::Entry> entry_in(std::string_view line) {
  std::size_t const words = line.find('\t') + 1;
  std::size_t const event = line.find('\t', words) + 1;
  std::optional<AlertId> const id = AlertId::at_start_of(line.substr(1));
  if (line[0] == kNote || event == 0 || !id) return std::nullopt;
  return Spool::Entry{*id, line[0] == kToSend, line.substr(words, event - 1 - words), line.substr(event)};
}

// Visits the whole lines among the next bytes, each with its line end, for as long as `visit` is true.
// Returns the place after them.
std::uint64_t read_lines(File const& file, std::uint64_t from, std::uint64_t size,
                         FunctionRef<bool(std::string_view line, std::uint64_t end)> visit) {
  std::string bytes;
  for (std::uint64_t most = 1 << 18; bytes.find('\n') == std::string::npos && from + bytes.size() < size;
       most *= 2) {
    bytes.resize(std::min(most, size - from));
    file.read_at(from, bytes);
  }
  std::string_view rest = bytes;
  while (std::size_t const length = rest.find('\n') + 1) {
    if (!visit(rest.substr(0, length), from + length)) break;
    rest.remove_prefix(length);
    from += length;
  }
  return from;
}

std::uint64_t read_all_lines(File const& file, std::uint64_t size,
                             FunctionRef<bool(std::string_view line, std::uint64_t end)> visit) {
  std::uint64_t from = 0;
  for (std::uint64_t next = 0; (next = read_lines(file, from, size, visit)) > from;) from = next;
  return from;
}

}  // namespace

void Spool::Batch::add(Entry const& entry) {
  lines_ += entry.is_for_destinations ? kToSend : kToKeep;
  entry.id.append_to(lines_);
  ((lines_ += '\t').append(entry.words) += '\t').append(entry.event);
  ++count_;
  furthest_ = std::max(furthest_, entry.id.position);
}

Spool::Spool(std::string folder, std::uint64_t most_bytes)
    : folder_(std::move(folder)), segment_bytes_(std::max<std::uint64_t>(16 << 20, most_bytes / 128)) {
  if (!is_lasting()) {
    released_ = Position{UINT64_MAX};
    return;
  }
  std::map<Offset, std::string> paths;
  for (auto const& file : std::filesystem::directory_iterator(folder_)) {
    std::string const name = file.path().filename();
    if (!name.starts_with(kSpoolName)) continue;
    if (auto const start = parse_count(name.substr(kSpoolName.size()))) paths[*start] = file.path();
  }
  for (auto const& [start, path] : paths) {
    try {
      segments_.push_back(std::make_shared<Segment>(Segment{path, start, File(path)}));
      scan(*segments_.back(), segments_.size() == paths.size());
    } catch (Error const& error) {
      throw Error(fmt::format("{}: {}", path, error.what()));
    }
  }
  end_ = opened_at_ = wanted_ = end_of_last();
}

// A segment is synced before the next is made, so only the last can be torn.
void Spool::scan(Segment& segment, bool is_last) {
  notes_.clear();
  std::uint64_t own = 0;
  std::uint64_t const size = segment.file.size();
  segment.size = read_all_lines(segment.file, size, [&](std::string_view line, std::uint64_t end) {
    if (end == line.size()) return line == kSpoolStart;
    if (line.find('\0') != std::string_view::npos) return false;
    if (std::size_t const tab = line.find('\t'); line[0] == kNote && tab != std::string_view::npos) {
      put_note(std::string(line.substr(1, tab - 1)),
               std::string(line.substr(tab + 1, line.size() - tab - 2)));
      return true;
    }
    std::optional<Entry> const entry = entry_in(line);
    if (entry && line[0] != kRepeated)
      ++own, segment.furthest = std::max(segment.furthest, entry->id.position);
    return entry.has_value();
  });
  if (segment.size == 0) throw Error("it is damaged at its start, or is of a later Freshet");
  if (segment.size < size && !is_last) {
    throw Error(
        fmt::format("it is damaged at byte {}; to give up the alerts in it, remove it", segment.size));
  }
  count_ = own + parse_count(notes_[kCount]).value_or(0);
  auto const stop = [&](std::string_view /*line*/, std::uint64_t /*end*/) {
    return dropped_bytes_ = size - segment.size, false;
  };
  read_lines(segment.file, segment.size, size, stop);
}

std::uint64_t Spool::count() const {
  std::lock_guard const lock(mutex_);
  return count_;
}

void Spool::append(Batch& batch) {
  std::unique_lock lock(mutex_);
  write(batch.lines_);
  segments_.back()->furthest = std::max(segments_.back()->furthest, std::exchange(batch.furthest_, {}));
  count_ += std::exchange(batch.count_, 0);
  wanted_ = end_of_last();
  lock.unlock();
  grown_.notify_all();
  batch.lines_.clear();
}

std::string Spool::note(std::string const& key) const {
  std::lock_guard const lock(mutex_);
  return notes_.contains(key) ? notes_.at(key) : "";
}

void Spool::put_note(std::string const& key, std::string const& value) {
  value.empty() ? void(notes_.erase(key)) : void(notes_[key] = value);
}

void Spool::set_note(std::string const& key, std::string const& value) {
  std::lock_guard const lock(mutex_);
  if (auto const known = notes_.find(key); known == notes_.end() ? value.empty() : known->second == value)
    return;
  if (is_lasting()) write(fmt::format("={}\t{}\n", key, value));
  put_note(key, value);
  trim();
}

std::map<std::string, Spool::Offset> Spool::cursors() const {
  std::lock_guard const lock(mutex_);
  std::map<std::string, Offset> all;
  for (auto const& [key, value] : notes_) {
    if (key[0] == kCursor) all[key.substr(1)] = parse_count(value).value_or(0);
  }
  return all;
}

void Spool::set_cursor(std::string const& reader, std::optional<Offset> offset) {
  set_note(kCursor + reader, offset ? std::to_string(*offset) : "");
}

void Spool::write(std::string_view lines) try {
  if (!failure_.empty()) throw Error(failure_);
  open_last();
  if (!last_ || segments_.back()->size > head_bytes_ + segment_bytes_) start_segment();
  last_->write(lines);
  segments_.back()->size += lines.size();
  end_ = end_of_last();
} catch (std::exception const& error) {
  failure_ = error.what();
  throw Error(failure_);
}

void Spool::open_last() {
  if (last_ || segments_.empty()) return;
  std::filesystem::resize_file(segments_.back()->path, segments_.back()->size);
  last_ = std::make_shared<OutputFile>(segments_.back()->path, OutputFile::Existing::append);
}

// A lasting one starts with all notes and the recent alerts, so that older ones can go.
void Spool::start_segment() {
  Offset const start = end_of_last();
  std::string path = fmt::format("{}/{}{}", folder_, kSpoolName, start);
  std::string head;
  if (is_lasting()) {
    if (last_) last_->sync();
    notes_[kCount] = std::to_string(count_);
    head = kSpoolStart;
    for (auto const& [key, value] : notes_) head += fmt::format("={}\t{}\n", key, value);
    for (std::string const& line : recent_lines()) (head += kRepeated).append(line, 1);
    WholeFile file(path, Access::owner);
    file.write(head);
    file.sync();
    file.commit();
    sync_folder(folder_);
  } else {
    path = make_temporary_file();
  }
  last_ = std::make_shared<OutputFile>(path, OutputFile::Existing::append);
  segments_.push_back(std::make_shared<Segment>(Segment{path, start, File(path), head_bytes_ = head.size()}));
  if (!is_lasting()) std::filesystem::remove(path);
  end_ = wanted_ = end_of_last();
  grown_.notify_all();
}

std::deque<std::string> Spool::recent_lines() const {
  std::deque<std::string> lines;
  if (segments_.empty()) return lines;
  read_all_lines(segments_.back()->file, segments_.back()->size,
                 [&](std::string_view line, std::uint64_t /*end*/) {
                   if (line[0] != kNote) lines.emplace_back(line);
                   if (lines.size() > kRecent) lines.pop_front();
                   return true;
                 });
  return lines;
}

void Spool::read_recent(Visit visit) const {
  std::lock_guard const lock(mutex_);
  for (std::string const& line : recent_lines()) visit(entry_in(line).value(), 0);
}

Spool::Offset Spool::read(Offset from, Visit visit) const {
  std::unique_lock lock(mutex_);
  auto const next =
      std::ranges::find_if(segments_, [&](auto const& each) { return each->start + each->size > from; });
  if (next == segments_.end()) return from;
  std::shared_ptr<Segment const> const segment = *next;
  std::uint64_t const size = segment->size;
  lock.unlock();
  auto const take = [&](std::string_view line, std::uint64_t end) {
    if (auto const entry = line[0] == kRepeated ? std::nullopt : entry_in(line))
      visit(*entry, segment->start + end);
    return true;
  };
  return segment->start + read_lines(segment->file, from - std::min(from, segment->start), size, take);
}

void Spool::read_all(Offset from, Visit visit) const {
  for (Offset next = 0; (next = read(from, visit)) > from;) from = next;
}

bool Spool::wait_for_more(Offset from, double seconds, std::atomic<bool> const& stop) const {
  std::unique_lock lock(mutex_);
  grown_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return wanted_ > from || stop; });
  return wanted_ > from;
}

void Spool::wake_readers() const {
  std::lock_guard const lock(mutex_);
  grown_.notify_all();
}

bool Spool::has_seam(Offset from, Offset to) const {
  std::lock_guard const lock(mutex_);
  return std::ranges::any_of(segments_,
                             [&](auto const& each) { return from < each->start && each->start <= to; });
}

void Spool::sync() {
  std::unique_lock lock(mutex_);
  if (!failure_.empty()) throw Error(failure_);
  open_last();
  std::shared_ptr<OutputFile const> const file = last_;
  lock.unlock();
  if (file) file->sync();
}

void Spool::release_until(Position saved) {
  std::lock_guard const lock(mutex_);
  released_ = saved;
  trim();
}

void Spool::trim() {
  auto const is_passed = [&](auto const& note) {
    return note.first[0] != kCursor || parse_count(note.second) >= segments_[1]->start;
  };
  for (;
       segments_.size() > 1 && segments_[0]->furthest <= released_ && std::ranges::all_of(notes_, is_passed);
       segments_.pop_front()) {
    if (is_lasting()) std::filesystem::remove(segments_[0]->path);
  }
}

void Spool::roll_back() {
  std::lock_guard const lock(mutex_);
  if (!last_) return;
  failure_ = "the alerts have been taken back";
  for (; !segments_.empty() && segments_.back()->start >= opened_at_; segments_.pop_back())
    std::filesystem::remove(segments_.back()->path);
  if (!segments_.empty())
    std::filesystem::resize_file(segments_.back()->path,
                                 segments_.back()->size = opened_at_ - segments_.back()->start);
  end_ = end_of_last();
}

}  // namespace freshet
