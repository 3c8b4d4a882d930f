// Reads the store's rows while the writer changes them, without a lock.
//
// One call sees a half that is there throughout exactly once, and a changing one at most once. Two calls may
// disagree, and so may the two halves of an edge. The reader pins an epoch, which keeps the writer from
// freeing the arrays that it scans, and renews the pin now and then.
#pragma once

#include <optional>
#include <vector>

#include <freshet/rows.hpp>

#include "partition/repeats.hpp"
#include "partition/store.hpp"

namespace freshet {

struct ValuedHalf {
  Vertex neighbour;
  EdgeValues values;
};
// A row with its weights and times. It is valid until the same reader returns another.
using ValuedRow = std::span<ValuedHalf const>;

// For code that takes rows with values or without.
inline Vertex neighbour_of(Vertex half) { return half; }
inline Vertex neighbour_of(ValuedHalf const& half) { return half.neighbour; }

inline std::optional<Vertex> first_marked_in(Neighbours row, VertexSpan<bool> marked) {
  auto const first = std::ranges::find_if(row, [&](Vertex u) { return marked[u]; });
  return first != row.end() ? std::optional(*first) : std::nullopt;
}

// One thread uses it at a time.
class LiveRows final : public Rows {
 public:
  LiveRows(Store const& store, Probe* probe = nullptr);

  Neighbours row(Owned v, Side side) override { return select(v, side, false); }
  std::uint32_t degree(Owned v, Side side) override {
    return hidden_ == nullptr ? rough_degree(v, side) : static_cast<std::uint32_t>(row(v, side).size());
  }
  RowSum sum(Owned v, Side side, VertexSpan<double> values) override;
  bool contains(Owned v, Side side, Vertex neighbour) override;

  // From now on it sees no edge of the marked vertices, but for sums(), weighted_sum() and some().
  void hide(PerVertex<bool> const& marks) { hidden_ = &marks; }
  [[nodiscard]] bool hides(Vertex v) const { return hidden_ != nullptr && (*hidden_)[v]; }

  std::uint32_t rough_degree(Owned v, Side side) {
    notify(probe_, Probe::Moment::degree, v, side);
    return hides(v) ? 0 : store_.rows(side).degree_hint(v);
  }
  // Writes sum() for each of these rows to `out`, in one loop, since a call costs as much as a short row.
  // Values that are floats are added up as doubles too.
  template <class Value>
  void sums(OwnedRange rows, Side side, VertexSpan<Value> values, RowSum* out);
  // As sum(), with each value multiplied by its edge's weight.
  RowSum weighted_sum(Owned v, Side side, VertexSpan<double> values);
  // Writes some marked neighbour for each of these rows, or the row's own vertex if it has none. A scan stops
  // at the first.
  void first_marked(std::span<Owned const> rows, Side side, VertexSpan<bool> marked, Vertex* out);
  // A few of the neighbours in v's out-row, or none, at the cost of one cache line.
  Neighbours some(Owned v);
  // The edges whose primary half is in v's out-row. Over all rows, that is every edge once.
  WeightedNeighbours primary(Owned v, bool with_weights);

  // The weights and times of a whole row, and of one half if it is there.
  ValuedRow valued(Owned v, Side side, bool primary_only = false);
  std::optional<EdgeValues> find(Owned v, Side side, Vertex neighbour);
  // The insertions of a half, in a store that keeps all times.
  [[nodiscard]] Insertions insertions(Owned v, Side side, Vertex neighbour) const {
    return store_.repeats->now(
        {store_.names.name(v), store_.names.name(neighbour), directed() ? side : Side::out});
  }

  // Hints that a row will be read soon. Ask for its header first, since that says where the row is.
  void prefetch_header(Owned v, Side side) const;
  void prefetch(Owned v, Side side) const { store_.rows(side).prefetch_row(v); }

  [[nodiscard]] Store const& store() const { return store_; }
  // Lets the writer free the arrays that it has replaced. Call it before a pause; the next read pins again.
  void unpin() { pin_.reset(); }

 private:
  static void notify(Probe* probe, Probe::Moment moment, Owned v, Side side) {
    if (probe != nullptr) [[unlikely]] {
      probe->at(moment, v, side);
    }
  }
  void renew_pin() {
    constexpr std::uint32_t kSlotsPerPin = 1 << 16;
    if (pin_ && slots_read_ <= kSlotsPerPin) return;
    pin_.emplace(store_.epochs);
    slots_read_ = 0;
  }
  template <class Scan>
  auto read(Owned v, Side side, Scan const& scan);
  template <bool Probed, class Value>
  void sum_rows(OwnedRange rows, Side side, VertexSpan<Value> values, RowSum* out);
  Neighbours select(Owned v, Side side, bool primary_only);
  template <class Half>
  std::span<Half const> shown(std::span<Half> row) const;
  Vertex* buffer_for(Row row);

  Store const& store_;
  Probe* probe_;
  PerVertex<bool> const* hidden_ = nullptr;
  std::optional<Epochs::Pin> pin_;
  std::uint64_t slots_read_ = 0;  // under this pin
  std::vector<Vertex> buffer_;
  std::vector<double> weights_;
  std::vector<ValuedHalf> valued_;
};

}  // namespace freshet
