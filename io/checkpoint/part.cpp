#include "io/checkpoint/part.hpp"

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

// As insertions that give the same edge again under the same --repeat, if all count as events.
template <class Put>
void for_each_insertion(EdgeValues const& values, Insertions const& all, Repeat repeat, Put const& put_one) {
  Insertions::Weighed const only{values.time, values.weight};
  std::span<Insertions::Weighed const> const weights =
      all.weights().empty() ? std::span(&only, 1) : all.weights();
  // With this weight an insertion only gives the edge a time.
  double const neutral = adds_up(repeat) ? 0 : weights.back().weight;
  for (double const time : all.times().empty() ? std::span(&values.time, 1) : all.times()) {
    if (!std::ranges::binary_search(weights, time, {}, &Insertions::Weighed::time)) put_one(neutral, time);
  }
  for (auto const [time, weight] : weights) put_one(weight, time);
}

}  // namespace

std::optional<Seal> write_part(std::string path, Snapshot& snapshot, Repeat repeat,
                               std::atomic<bool> const& abandoned) {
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
    ValuedRow const edges = snapshot.read(v);
    if (!edges.empty() || !store.options.drop_isolated) start_row(v);
    for (ValuedHalf const& edge : edges) {
      for_each_insertion(edge.values, snapshot.insertions(v, edge.neighbour), repeat,
                         [&](double weight, double time) {
                           if (block.size() >= kFullBlock) start_row(v);
                           put_edge(block, store.names.name(edge.neighbour), weight, time);
                         });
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
    block.changes.push_back({source, name, is_edge ? Op::insert : Op::vertex, is_edge});
    block.weights.push_back((flags & kHasWeight) != 0 ? file_.take<double>() : 1);
    block.times.push_back((flags & kHasTime) != 0 ? file_.take<double>() : kNoTime);
  }
  return true;
}

}  // namespace freshet
