#include "partition/repeats.hpp"

namespace freshet {

Repeats::Key::Key(Half const& half)
    : row_(half.row.code),
      neighbour_(half.neighbour.code),
      row_bytes_(static_cast<std::uint32_t>(half.row.text.size())),
      side_(half.side),
      texts_(std::string(half.row.text).append(half.neighbour.text)) {}

Repeats::Key::operator Half() const {
  std::string_view const texts = texts_;
  return {{row_, texts.substr(0, row_bytes_)}, {neighbour_, texts.substr(row_bytes_)}, side_};
}

RepeatedHalf& Repeats::prepare(Half const& half) {
  Shard& shard = shard_of(half);
  std::lock_guard const lock(shard.mutex);
  auto const entry = shard.lists.try_emplace(Key(half), RepeatedHalf{.guard = &shard.mutex}).first;
  if (saving_) shard.before.try_emplace(entry->first, entry->second);
  return entry->second;
}

void Repeats::erase(Half const& half) {
  Lists& lists = shard_of(half).lists;
  lists.erase(lists.find(half));
}

void Repeats::end_saving() {
  saving_ = false;
  for (Shard& shard : shards_) {
    std::lock_guard const lock(shard.mutex);
    shard.before = Lists();
  }
}

Insertions Repeats::now(Half const& half) const {
  Shard& shard = shard_of(half);
  std::lock_guard const lock(shard.mutex);
  auto const entry = shard.lists.find(half);
  return entry == shard.lists.end() ? Insertions() : entry->second.insertions;
}

Insertions Repeats::saved(Half const& half) const {
  Shard& shard = shard_of(half);
  std::lock_guard const lock(shard.mutex);
  for (Lists const* const lists : {&shard.before, &shard.lists}) {
    if (auto const entry = lists->find(half); entry != lists->end()) return entry->second.insertions;
  }
  return {};
}

}  // namespace freshet
