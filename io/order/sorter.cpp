#include "io/order/sorter.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <fcntl.h>
#include <unistd.h>

#include <freshet/error.hpp>

#include "io/formats/format.hpp"

namespace freshet {
namespace {

constexpr std::size_t kRunBytes = 1 << 24;
constexpr std::size_t kLongestRecord = 2 * (kLongestName + TextPool::kHeader) + 64;

std::uint64_t in_order(double key) {
  auto const bits = std::bit_cast<std::uint64_t>(key + 0.0);
  return bits >> 63 == 0 ? bits | std::uint64_t{1} << 63 : ~bits;
}

std::string temporary_folder() {
  char const* const folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_to_sort() {
  throw_errno("cannot sort the lines by time in " + temporary_folder() +
              " (set TMPDIR to a folder with more space, or give --order file)");
}

}  // namespace

// The texts of its names follow it, as in a TextPool, and its change's index has their length.
struct ChangeSorter::Record {
  std::uint64_t key;
  double weight;
  double time;
  Change change;

  static Record at(char const* bytes) {
    Record record;
    std::memcpy(&record, bytes, sizeof record);
    return record;
  }
  [[nodiscard]] std::size_t size() const { return sizeof(Record) + change.index; }
};

void ChangeSorter::add(double key, ChangeBlock const& block, std::size_t i) {
  if (records_.size() + kLongestRecord > kRunBytes) spill();
  std::size_t const start = records_.size();
  Record record{in_order(key), block.weights.empty() ? 1 : block.weights[i],
                block.times.empty() ? kNoTime : block.times[i], block.changes[i]};
  records_.resize(start + sizeof record);
  for (PackedName* const name : {&record.change.source, &record.change.target}) {
    if (!name->is_text()) continue;
    std::string_view const text = block.texts.unpack(*name).text;
    name->word = kTextTag | (records_.size() - start - sizeof record);
    records_.insert(records_.end(), text.data() - TextPool::kHeader, text.data() + text.size());
  }
  record.change.index = static_cast<std::uint32_t>(records_.size() - start - sizeof record);
  std::memcpy(&records_[start], &record, sizeof record);
  order_.push_back(Ordinal{record.key} << 64 | start);
}

std::vector<char> ChangeSorter::sort_records() {
  boost::sort::pdqsort_branchless(order_.begin(), order_.end());
  std::vector<char> sorted;
  sorted.reserve(records_.size());
  for (Ordinal const place : order_) {
    char const* const record = &records_[static_cast<std::uint64_t>(place)];
    sorted.insert(sorted.end(), record, record + Record::at(record).size());
  }
  records_.clear();
  order_.clear();
  return sorted;
}

// The file has no name, so it goes however the process ends.
void ChangeSorter::spill() {
  if (!file_) {
    std::string path = temporary_folder() + "/freshet-sort-XXXXXX";
    if (file_.emplace(::mkostemp(path.data(), O_CLOEXEC)).number() < 0) fail_to_sort();
    ::unlink(path.c_str());
  }
  std::vector<char> const sorted = sort_records();
  runs_.push_back({file_bytes_, file_bytes_ + sorted.size()});
  for (std::span<char const> rest = sorted; !rest.empty();) {
    ssize_t const written = ::write(file_->number(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) fail_to_sort();
    rest = rest.subspan(std::max<ssize_t>(written, 0));
  }
  file_bytes_ += sorted.size();
}

void ChangeSorter::finish() {
  runs_.push_back({.bytes = sort_records()});
  if (file_) records_ = decltype(records_)(), order_ = decltype(order_)();
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    if (load(runs_[i])) heap_.push_back(Ordinal{Record::at(runs_[i].bytes.data()).key} << 64 | i);
  }
  std::ranges::make_heap(heap_, std::greater());
  if (heap_.empty()) runs_.clear();
}

// Has the run's next record whole in memory. False if there is none.
bool ChangeSorter::load(Run& run) {
  if (run.next < run.end && run.bytes.size() - run.at < kLongestRecord) {
    run.bytes.erase(run.bytes.begin(),
                    run.bytes.begin() + static_cast<std::ptrdiff_t>(std::exchange(run.at, 0)));
    std::size_t const kept = run.bytes.size();
    std::size_t const wanted = std::min(
        std::clamp<std::size_t>(kRunBytes / 2 / runs_.size(), kLongestRecord, 1 << 18), run.end - run.next);
    run.bytes.resize(kept + wanted);
    if (::pread(file_.value().number(), &run.bytes[kept], wanted, static_cast<off_t>(run.next)) !=
        static_cast<ssize_t>(wanted))
      fail_to_sort();
    run.next += wanted;
  }
  return run.at < run.bytes.size();
}

void ChangeSorter::take(std::size_t most, ChangeBlock& block) {
  for (; most > 0 && !heap_.empty(); --most) {
    std::ranges::pop_heap(heap_, std::greater());
    auto const index = static_cast<std::uint64_t>(heap_.back());
    Run& run = runs_[index];
    char const* const bytes = &run.bytes[run.at];
    Record record = Record::at(bytes);
    run.at += record.size();
    for (PackedName* const name : {&record.change.source, &record.change.target})
      name->word += name->is_text() ? block.texts.bytes.size() : 0;
    block.texts.bytes.insert(block.texts.bytes.end(), bytes + sizeof record, bytes + record.size());
    record.change.index = 0;
    add_change(block, record.change, record.weight, record.time);
    if (load(run)) {
      heap_.back() = Ordinal{Record::at(&run.bytes[run.at]).key} << 64 | index;
      std::ranges::push_heap(heap_, std::greater());
    } else {
      heap_.pop_back();
    }
  }
  level(block);
  if (!heap_.empty()) return;
  runs_.clear();
  file_.reset();
  file_bytes_ = 0;
}

}  // namespace freshet
