// The store's rows, as they change. One call sees a half that is there throughout exactly once, and a
// changing one at most once. Two calls may disagree, and so may the two halves of an edge.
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
// Valid until the next such call on the same reader.
using ValuedRow = std::span<ValuedHalf const>;

class LiveRows final : public Rows {
 public:
  LiveRows(Store const& store, Probe* probe);

  Neighbours row(Owned v, Side side) override { return select(v, side, false); }
  std::uint32_t degree(Owned v, Side side) override;
  std::uint32_t rough_degree(Owned v, Side side) override { return degree(v, side); }
  void prefetch(Owned v, Side side) override { store_.rows(side).prefetch_row(v); }
  RowSum sum(Owned v, Side side, VertexSpan<double> values) override;
  std::optional<Vertex> first_marked(Owned v, Side side, VertexSpan<bool> marked) override;
  bool contains(Owned v, Side side, Vertex neighbour) override;

  // A hint that its degree is next but a few, and its row after that.
  void prefetch_header(Owned v, Side side) const;
  ValuedRow valued(Owned v, Side side);
  std::optional<EdgeValues> find(Owned v, Side side, Vertex neighbour);
  // Of a half, in a store that keeps all times.
  [[nodiscard]] Insertions insertions(Owned v, Side side, Vertex neighbour) const {
    return store_.repeats->now(
        {store_.names.name(v), store_.names.name(neighbour), directed() ? side : Side::out});
  }
  [[nodiscard]] Store const& store() const { return store_; }
  RowSum weighted_sum(Owned v, Side side, VertexSpan<double> values);
  // sum() for each of these rows, in one loop, since a call costs as much as a short row.
  void sums(OwnedRange rows, Side side, VertexSpan<double> values, RowSum* out);

  // The edges whose primary half is in v's out-row. Over all rows, that is every edge once.
  WeightedNeighbours primary(Owned v, bool with_weights);

  // Lets the writer free old arrays. Reading goes on as before.
  void unpin() { pin_.reset(); }

 private:
  static void show(Probe* probe, Probe::Moment moment, Owned v, Side side) {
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
  template <bool Probed>
  void sum_rows(OwnedRange rows, Side side, VertexSpan<double> values, RowSum* out);
  Neighbours select(Owned v, Side side, bool primary_only);
  Vertex* room_for(Row row);

  Store const& store_;
  Probe* probe_;
  std::optional<Epochs::Pin> pin_;
  std::uint64_t slots_read_ = 0;  // under this pin
  std::vector<Vertex> buffer_;
  std::vector<double> weights_;
  std::vector<ValuedHalf> valued_;
};

}  // namespace freshet
