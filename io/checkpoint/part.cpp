#include "io/checkpoint/part.hpp"

#include "partition/repeats.hpp"
#include "partition/snapshot.hpp"

namespace freshet {
namespace {

constexpr std::size_t kFullBlock = 1 << 18;

// An entry starts with a byte of these. One that is no edge is a vertex, which the next edges are from.
enum Flag : std::uint8_t { kIsEdge = 1, kHasWeight = 2, kHasTime = 4 };

void put_entry(std::string& block, int flags, Name name) {
  put(block, static_cast<std::uint8_t>(flags));
  put(block, name.is_text() ? kTextTag | name.text.size() : name.code);
  block += name.text;
}

void put_edge(std::string& block, Name target, double weight, double time) {
  put_entry(block, kIsEdge | (weight != 1 ? kHasWeight : 0) | (time != kNoTime ? kHasTime : 0), target);
  if (weight != 1) put(block, weight);
  if (time != kNoTime) put(block, time);
}

// As insertions that give the same edge again, under the same --repeat.
void put_insertions(std::string& block, Store const& store, Owned v, Snapshot::Edge const& edge) {
  Name const target = store.names.name(edge.target);
  auto const [weight, time, first] = edge.values;
  Repeats::Insertions const all =
      store.repeats ? store.repeats->saved({store.names.name(v), target, Side::out}) : Repeats::Insertions();
  // With this weight an insertion only gives the edge a time.
  double const neutral = store.options.repeat == Repeat::sum ? 0
                         : all.empty()                       ? weight
                                                             : all.rbegin()->second;
  if (first != time) put_edge(block, target, neutral, first);
  if (all.empty()) return put_edge(block, target, weight, time);
  for (auto const& [its_time, its_weight] : all) put_edge(block, target, its_weight, its_time);
  if (!all.contains(time)) put_edge(block, target, neutral, time);
}

}  // namespace

std::optional<Seal> write_part(std::string path, Snapshot& snapshot, std::atomic<bool> const& abandoned) {
  Store const& store = snapshot.store();
  BlockWriter file(std::move(path));
  std::string block;
  auto const start_row = [&](Owned v) {
    if (block.size() >= kFullBlock) {
      file.write(block);
      block.clear();
    }
    put_entry(block, 0, store.names.name(v));
  };
  for (Owned const v : snapshot.owned()) {
    if (abandoned.load(std::memory_order_relaxed)) return std::nullopt;
    std::vector<Snapshot::Edge> const& edges = snapshot.read(v);
    if (!edges.empty() || !store.options.drop_isolated) start_row(v);
    for (Snapshot::Edge const& edge : edges) {
      if (block.size() >= kFullBlock) start_row(v);
      put_insertions(block, store, v, edge);
    }
  }
  snapshot.close();
  file.write(block);
  return file.commit();
}

bool PartReader::read(ChangeBlock& block) {
  if (!file_.next_block()) {
    if (file_.seal() != expected_) file_.refuse("it is cut off, or belongs to another checkpoint");
    return false;
  }
  for (PackedName source; file_.has_more_in_block();) {
    auto const flags = file_.take<std::uint8_t>();
    PackedName name{file_.take<std::uint64_t>()};
    if (name.is_text()) name = block.texts.pack(file_.take_bytes(name.word - kTextTag));
    bool const is_edge = (flags & kIsEdge) != 0;
    if (!is_edge) source = name;
    block.changes.push_back({source, name, is_edge ? Op::insert : Op::vertex});
    block.weights.push_back((flags & kHasWeight) != 0 ? file_.take<double>() : 1);
    block.times.push_back((flags & kHasTime) != 0 ? file_.take<double>() : kNoTime);
  }
  return true;
}

}  // namespace freshet
