// What a rank calls the things that it knows of and that other ranks own.
#pragma once

#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include <freshet/types.hpp>

namespace freshet {

// No two ids have the same.
inline std::uint64_t hash_of(VertexId id) { return mix(std::bit_cast<std::uint64_t>(id)); }

// A hash table that only grows.
template <class Local>
class IdMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] std::optional<Local> find(VertexId id) const {
    Entry const& entry = entries_[place(id)];
    return entry.id == id ? std::optional(entry.local) : std::nullopt;
  }

  // While it is empty.
  void reserve(std::size_t ids) { entries_.resize(std::bit_ceil(2 * ids)); }
  // For an id that is not there yet.
  void add(VertexId id, Local local) {
    if (2 * ++size_ > entries_.size()) {
      for (Entry const& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.id != kUnused) entries_[place(entry.id)] = entry;
      }
    }
    entries_[place(id)] = {id, local};
  }

 private:
  static constexpr VertexId kUnused{{-1}, Rank{-1}};
  struct Entry {
    VertexId id = kUnused;
    Local local{};
  };

  [[nodiscard]] std::size_t place(VertexId id) const {
    std::size_t const mask = entries_.size() - 1;
    std::size_t at = hash_of(id) & mask;
    while (entries_[at].id != id && entries_[at].id != kUnused) at = (at + 1) & mask;
    return at;
  }

  std::vector<Entry> entries_{Entry{}};
  std::size_t size_ = 0;
};

}  // namespace freshet
