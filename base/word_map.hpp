// A hash table by 64-bit keys, whose values lie in the table itself, so that a lookup can be prefetched.
#pragma once

#include <utility>
#include <vector>

#include <freshet/types.hpp>

#include "base/prefetch.hpp"

namespace freshet {

// No key has all bits set. A value's address lasts until the next key is added or erased.
template <class Value>
class WordMap {
 public:
  [[nodiscard]] Value const* find(std::uint64_t key) const {
    Entry const& entry = entries_[place(key)];
    return entry.key == key ? &entry.value : nullptr;
  }
  void prefetch(std::uint64_t key) const { prefetch_line(&entries_[home(key)]); }

  // Adds an empty value if there is none.
  Value& operator[](std::uint64_t key) {
    if (Entry& entry = entries_[place(key)]; entry.key == key) return entry.value;
    if (2 * ++size_ > entries_.size()) {
      for (Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
        if (entry.key != kUnused) entries_[place(entry.key)] = std::move(entry);
      }
    }
    Entry& entry = entries_[place(key)];
    entry.key = key;
    return entry.value;
  }

  // For a key that is there. Later entries move up, so that no search ends early at the gap.
  void erase(std::uint64_t key) {
    --size_;
    std::size_t gap = place(key);
    for (std::size_t at = wrap(gap + 1); entries_[at].key != kUnused; at = wrap(at + 1)) {
      if (wrap(at - home(entries_[at].key)) >= wrap(at - gap))
        entries_[std::exchange(gap, at)] = std::move(entries_[at]);
    }
    entries_[gap] = {};
  }

 private:
  static constexpr std::uint64_t kUnused = ~std::uint64_t{0};
  struct Entry {
    std::uint64_t key = kUnused;
    Value value{};
  };

  [[nodiscard]] std::size_t wrap(std::size_t at) const { return at & (entries_.size() - 1); }
  [[nodiscard]] std::size_t home(std::uint64_t key) const { return wrap(mix(key)); }
  [[nodiscard]] std::size_t place(std::uint64_t key) const {
    std::size_t at = home(key);
    while (entries_[at].key != key && entries_[at].key != kUnused) at = wrap(at + 1);
    return at;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(1);
  std::size_t size_ = 0;
};

}  // namespace freshet
