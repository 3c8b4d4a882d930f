// The Insertions of the halves that have been inserted again, where a weight or a reader depends on each.
//
// It goes by names, so renumbering does not concern it, and the writer has a short cut in the half's row. Its
// shards have a lock each, which is held for the change or the copy of one half's lists.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <unordered_map>

#include <freshet/pages.hpp>

#include "partition/insertions.hpp"

namespace freshet {

// NOLINTNEXTLINE(bugprone-exception-escape): as for ExactSum
struct RepeatedHalf {
  Insertions insertions{};
  std::mutex* guard = nullptr;  // its shard's
};

class Repeats {
 public:
  struct Half {
    Name row;
    Name neighbour;
    Side side;
  };

  // ---- For the lane that has the half's row.

  // Calls `edit(insertions)`, which returns whether they are worth keeping. `known` is what the last call for
  // that half returned, and `name()` gives the Half.
  template <class Naming, class Edit>
  RepeatedHalf* change(RepeatedHalf* known, Naming const& name, Edit const& edit) {
    if (known == nullptr || saving_) known = &prepare(name());
    auto lock = saving_ || has_readers ? std::unique_lock(*known->guard) : std::unique_lock<std::mutex>();
    if (edit(known->insertions)) return known;
    if (!lock) lock = std::unique_lock(*known->guard);
    return erase(name()), nullptr;
  }

  // ---- For the first writer, between two batches.

  bool has_readers = false;  // that call now()
  void start_saving() { saving_ = true; }
  void end_saving();

  // ---- For any thread. Both give empty lists for a half that has none.

  [[nodiscard]] Insertions now(Half const& half) const;
  // During a save: what it had at the start.
  [[nodiscard]] Insertions saved(Half const& half) const;

 private:
  // A Half that holds its own texts.
  class Key {
   public:
    explicit Key(Half const& half);
    operator Half() const;

   private:
    std::uint64_t row_;
    std::uint64_t neighbour_;
    std::uint32_t row_bytes_;
    Side side_;
    std::string texts_;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(Half const& half) const { return mix(half.row.hash()) ^ half.neighbour.hash(); }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(Half const& a, Half const& b) const {
      return a.row == b.row && a.neighbour == b.neighbour && a.side == b.side;
    }
  };
  using Lists = std::unordered_map<Key, RepeatedHalf, Hash, Equal>;
  struct alignas(kCacheLine) Shard {
    std::mutex mutex;
    Lists lists;
    Lists before;  // of the halves that have changed during a save
  };
  static constexpr int kShardBits = 8;

  RepeatedHalf& prepare(Half const& half);
  // With its shard locked.
  void erase(Half const& half);
  [[nodiscard]] Shard& shard_of(Half const& half) const { return shards_[Hash()(half) >> (64 - kShardBits)]; }

  mutable std::array<Shard, 1 << kShardBits> shards_;
  bool saving_ = false;
};

}  // namespace freshet
