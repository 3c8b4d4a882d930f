// A hash table by ids of one or two words, such as those of the things that a rank knows of and other ranks
// own.
#pragma once

#include <array>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include <freshet/pages.hpp>
#include <freshet/types.hpp>

#include "base/prefetch.hpp"

namespace freshet {

// No two ids have the same hash.
inline std::uint64_t hash_of(VertexId id) { return mix(std::bit_cast<std::uint64_t>(id)); }

// No id has all bits set. The values lie in the table itself, so that a lookup can be prefetched, and a
// value's address lasts until the next id is added or erased.
template <class Value, class Id = VertexId, template <class> class Allocator = std::allocator>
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
  void prefetch(Id id) const {
    Entry const& entry = entries_[home(id)];
    prefetch_line(&entry);
    if constexpr (sizeof entry > kCacheLine / 2) prefetch_line(&entry + 1);
  }

  // Makes room for so many in all. Ids that come in another table's order need that, or they crowd together.
  void reserve(std::size_t ids) {
    if (2 * ids <= entries_.size()) return;
    for (Entry& entry : std::exchange(entries_, Entries(std::bit_ceil(2 * ids)))) {
      if (entry.id != kUnused) entries_[place(entry.id)] = std::move(entry);
    }
  }
  // The id must not be there yet.
  Value& add(Id id, Value value) {
    if (2 * ++size_ > entries_.size()) reserve(size_);
    return (entries_[place(id)] = {id, std::move(value)}).value;
  }
  void add_all(std::vector<std::pair<Id, Value>> more) {
    reserve(size_ + more.size());
    for (auto& [id, value] : more) add(id, std::move(value));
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

  // Calls `visit(id, value)` for each, in no order.
  template <class Visit>
  void for_each(Visit const& visit) const {
    for (Entry const& entry : entries_) {
      if (entry.id != kUnused) visit(entry.id, entry.value);
    }
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(Id) / 8>;
  static constexpr Id kUnused = [] {
    Words words{};
    words.fill(~std::uint64_t{0});
    return std::bit_cast<Id>(words);
  }();
  struct Entry {
    Id id = kUnused;
    Value value{};
  };
  using Entries = std::vector<Entry, Allocator<Entry>>;

  [[nodiscard]] std::size_t wrap(std::size_t at) const { return at & (entries_.size() - 1); }
  [[nodiscard]] std::size_t home(Id id) const {
    std::uint64_t hash = 0;
    for (std::uint64_t const word : std::bit_cast<Words>(id)) hash = mix(hash ^ word);
    return wrap(hash);
  }
  [[nodiscard]] std::size_t place(Id id) const {
    std::size_t at = home(id);
    while (entries_[at].id != id && entries_[at].id != kUnused) at = wrap(at + 1);
    return at;
  }

  Entries entries_ = Entries(1);
  std::size_t size_ = 0;
};

}  // namespace freshet
