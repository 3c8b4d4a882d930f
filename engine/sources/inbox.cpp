#include "engine/sources/inbox.hpp"

#include <cmath>
#include <forward_list>

#include <boost/container/small_vector.hpp>

#include "base/stopwatch.hpp"
#include "engine/control/control.hpp"
#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/output/csv.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostWaitingChanges = 1 << 15;
constexpr std::size_t kMostWaitingText = 1 << 22;

// As CSV: the source, the target, the weight and the time.
std::string as_line(ChangeBlock const& block, std::size_t i) {
  std::string line;
  for (PackedName const end : {block.changes[i].source, block.changes[i].target}) {
    append_cell(line, block.texts.unpack(end).spelling());
    line += ',';
  }
  append_cell(line, block.weights[i]);
  line += ',';
  if (!block.times.empty() && block.times[i] != kNoTime) append_cell(line, block.times[i]);
  return line;
}

}  // namespace

class Inbox::Reader final : public Source {
 public:
  Reader(Inbox& inbox, Group& group) : inbox_(inbox), group_(group) {}

  [[nodiscard]] SourceTraits traits() const override { return {.live = true}; }
  [[nodiscard]] std::optional<Reading> reading() const override { return std::nullopt; }

  void read(Piece& piece) override {
    piece.clear();
    std::unique_lock lock(inbox_.mutex_);
    inbox_.filled_.wait_for(lock, patience(),
                            [&] { return !inbox_.block_.changes.empty() || inbox_.closed_; });
    std::swap(piece.block, inbox_.block_);
    piece.last = inbox_.closed_;
    lock.unlock();
    inbox_.emptied_.notify_all();
    level(piece.block);
    for (std::size_t i = 0; piece.limits.are_set() && i < piece.block.weights.size(); ++i)
      doubt_weights(piece, i, i + 1, 0, [&] { return as_line(piece.block, i); });

    if (!group_.any(!piece.block.changes.empty())) return;
    quiet_.lap();
    lock.lock();
    inbox_.ordered_ += piece.block.changes.size();
    inbox_.emptied_.notify_all();
  }

 private:
  // A rank that waits for a push holds up those that have one, so it waits a small share of the time for
  // which all have been quiet.
  [[nodiscard]] std::chrono::duration<double> patience() const {
    return std::chrono::duration<double>(std::clamp(quiet_.seconds() / 16, 1e-4, 1e-2));
  }

  Inbox& inbox_;
  Group& group_;
  Stopwatch quiet_;
};

bool Inbox::has_room() const {
  return closed_ ||
         (block_.changes.size() < kMostWaitingChanges && block_.texts.bytes.size() < kMostWaitingText);
}

bool Inbox::wait_for_room(double seconds) {
  std::unique_lock lock(mutex_);
  return emptied_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return has_room(); });
}

bool Inbox::push(std::span<PushedChange const> changes) {
  boost::container::small_vector<Name, 2> names;
  names.reserve(2 * changes.size());
  std::forward_list<std::string> respelled;
  std::string room;
  auto const name_of = [&](std::string_view given, std::string_view set) {
    Name const name = parse_name(given);
    if (!name.is_text() && !speller_.has_two_sets()) return name;
    std::string_view const spelled = speller_.spell(given, room, set);
    return spelled == given ? name : parse_name(respelled.emplace_front(spelled));
  };
  for (PushedChange const& change : changes) {
    names.push_back(name_of(change.source, "src"));
    names.push_back(name_of(change.target, "dst"));
    if (change.op != Op::insert && change.op != Op::remove)
      throw UsageError("a pushed change inserts or removes");
    if (!std::isfinite(change.data.weight)) throw Error("a weight must be a finite number");
    if (!std::isfinite(change.data.time.value_or(0))) throw Error("a time must be a finite number");
  }

  std::unique_lock lock(mutex_);
  if (!has_room()) Control::wait_for_ingest([&] { emptied_.wait(lock, [&] { return has_room(); }); });
  if (closed_) return false;
  if (block_.changes.empty()) filled_.notify_one();
  for (std::size_t i = 0; i < changes.size(); ++i) {
    add_change(block_,
               {block_.texts.pack(names[2 * i]), block_.texts.pack(names[2 * i + 1]), changes[i].op,
                changes[i].op == Op::insert && changes[i].data.time},
               changes[i].data.weight, changes[i].data.time.value_or(kNoTime));
  }
  pushed_ += changes.size();
  return true;
}

bool Inbox::flush() {
  std::unique_lock lock(mutex_);
  std::uint64_t const wanted = pushed_;
  Control::wait_for_ingest([&] { emptied_.wait(lock, [&] { return abandoned_ || ordered_ >= wanted; }); });
  return ordered_ >= wanted;
}

void Inbox::close() {
  std::lock_guard const lock(mutex_);
  closed_ = true;
  filled_.notify_one();
  emptied_.notify_all();
}

void Inbox::abandon() {
  std::lock_guard const lock(mutex_);
  closed_ = abandoned_ = true;
  emptied_.notify_all();
}

std::unique_ptr<Source> Inbox::source(Group& group, std::string_view name_rule) {
  speller_ = Speller(name_rule);
  return std::make_unique<Reader>(*this, group);
}

}  // namespace freshet
