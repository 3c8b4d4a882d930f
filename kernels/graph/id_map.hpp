// A hash table by ids of 64 bits, such as those of the things that a rank knows of and other ranks own.
#pragma once

#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include <freshet/types.hpp>

#include "base/prefetch.hpp"

namespace freshet {

// No two ids have the same hash.
inline std::uint64_t hash_of(VertexId id) { return mix(std::bit_cast<std::uint64_t>(id)); }

// No id has all bits set. The values lie in the table itself, so that a lookup can be prefetched, and a
// value's address lasts until the next id is added or erased.
template <class Value, class Id = VertexId>
class IdMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::optional<Value> find(Id id) const {
    Entry const& entry = entries_[place(id)];
    return entry.id == id ? std::optional(entry.value) : std::nullopt;
  }
  // As find(), without a copy of the value. Null if there is none.
  [[nodiscard]] Value const* address_of(Id id) const {
    Entry const& entry = entries_[place(id)];
    return entry.id == id ? &entry.value : nullptr;
  }
  void prefetch(Id id) const { prefetch_line(&entries_[home(id)]); }

  // Call it only while the table is empty.
  void reserve(std::size_t ids) { entries_.resize(std::bit_ceil(2 * ids)); }
  // The id must not be there yet.
  Value& add(Id id, Value value) {
    if (2 * ++size_ > entries_.size()) {
      for (Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.id != kUnused) entries_[place(entry.id)] = std::move(entry);
      }
    }
    return (entries_[place(id)] = {id, std::move(value)}).value;
  }
  // Adds an empty value if there is none.
  Value& operator[](Id id) {
    Entry& entry = entries_[place(id)];
    return entry.id == id ? entry.value : add(id, {});
  }

  // The id must be there. Later entries move up, so that no search ends early at the gap.
  void erase(Id id) {
    --size_;
    std::size_t gap = place(id);
    for (std::size_t at = wrap(gap + 1); entries_[at].id != kUnused; at = wrap(at + 1)) {
      if (wrap(at - home(entries_[at].id)) >= wrap(at - gap))
        entries_[std::exchange(gap, at)] = std::move(entries_[at]);
    }
    entries_[gap] = {};
  }

 private:
  static constexpr Id kUnused = std::bit_cast<Id>(~std::uint64_t{0});
  struct Entry {
    Id id = kUnused;
    Value value{};
  };

  [[nodiscard]] std::size_t wrap(std::size_t at) const { return at & (entries_.size() - 1); }
  [[nodiscard]] std::size_t home(Id id) const { return wrap(mix(std::bit_cast<std::uint64_t>(id))); }
  [[nodiscard]] std::size_t place(Id id) const {
    std::size_t at = home(id);
    while (entries_[at].id != id && entries_[at].id != kUnused) at = wrap(at + 1);
    return at;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(1);
  std::size_t size_ = 0;
};

}  // namespace freshet
