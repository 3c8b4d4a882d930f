#include "partition/readers/live_rows.hpp"

#include <algorithm>
#include <array>

namespace freshet {

LiveRows::LiveRows(Store const& store, Probe* probe)
    : Rows(store.options.directed), store_(store), probe_(probe) {}

// Calls `scan` with the row's array, while that cannot be freed.
template <class Scan>
[[gnu::always_inline]] inline auto LiveRows::read(Owned v, Side side, Scan const& scan) {
  notify(probe_, Probe::Moment::before_row, v, side);
  renew_pin();
  Row const array = store_.rows(side).row(v);
  slots_read_ += array.size() + 1;
  notify(probe_, Probe::Moment::within_row, v, side);
  auto const result = scan(array);
  notify(probe_, Probe::Moment::after_row, v, side);
  return result;
}

[[gnu::always_inline]] inline Vertex* LiveRows::buffer_for(Row row) {
  if (buffer_.size() < row.size()) buffer_.resize(row.size());
  return buffer_.data();
}

template <class Half>
[[gnu::always_inline]] inline std::span<Half const> LiveRows::shown(std::span<Half> row) const {
  if (hidden_ == nullptr) return row;
  auto const is_hidden = [&](Half const& half) { return hides(neighbour_of(half)); };
  return {row.begin(), std::remove_if(row.begin(), row.end(), is_hidden)};
}

Neighbours LiveRows::select(Owned v, Side side, bool primary_only) {
  if (hides(v)) return {};
  return read(v, side, [&](Row array) {
    Vertex* const out = buffer_for(array);
    return shown(
        std::span(out, simd::Best::select(array.slots(), array.size(), {cover(), primary_only}, out)));
  });
}

WeightedNeighbours LiveRows::primary(Owned v, bool with_weights) {
  if (!with_weights || hides(v)) return {select(v, Side::out, true), {}};
  return read(v, Side::out, [&](Row array) {
    Vertex* const out = buffer_for(array);
    SlotFilter const filter(cover(), true);
    weights_.clear();
    for (std::uint32_t at = 0; at < array.size(); ++at) {
      Slot const slot = simd::load(array.slots()[at]);
      if (!filter.keeps(slot) || hides(neighbour_in(slot))) continue;
      out[weights_.size()] = neighbour_in(slot);
      weights_.push_back(array.weight(at));
    }
    return WeightedNeighbours{{out, weights_.size()}, weights_};
  });
}

Neighbours LiveRows::some(Owned v) {
  return read(v, Side::out, [&](Row array) {
    Vertex* const out = buffer_for(array);
    return Neighbours(
        out, simd::Best::select(array.slots(), std::min(array.size(), kBucket), {cover(), false}, out));
  });
}

void LiveRows::prefetch_header(Owned v, Side side) const { store_.rows(side).prefetch_header(v); }

RowSum LiveRows::sum(Owned v, Side side, VertexSpan<double> values) {
  if (hidden_ != nullptr) return Rows::sum(v, side, values);
  RowSum sum;
  sums({v.index, v.index + 1}, side, values, &sum);
  return sum;
}

template <class Value>
[[gnu::flatten]] void LiveRows::sums(OwnedRange rows, Side side, VertexSpan<Value> values, RowSum* out) {
  renew_pin();
  probe_ == nullptr ? sum_rows<false>(rows, side, values, out) : sum_rows<true>(rows, side, values, out);
}

template <bool Probed, class Value>
[[gnu::always_inline]] inline void LiveRows::sum_rows(OwnedRange rows, Side side, VertexSpan<Value> values,
                                                      RowSum* out) {
  Probe* const probe = Probed ? probe_ : nullptr;
  RowTable const& table = store_.rows(side);
  SlotFilter const filter(values.cover, false);
  Value const* const lowest = values.origin - values.cover.ghosts;
  std::uint64_t slots = 0;
  table.for_rows(
      rows, [&](Owned v, auto const& row, Row soon) __attribute__((always_inline)) {
        if constexpr (std::is_same_v<Value, float>) {
          for (std::uint32_t at = 0; at < std::min(soon.size(), simd::kStreamedAhead);
               at += kCacheLine / sizeof(Slot))
            prefetch_once(soon.slots() + at);
        } else {
          prefetch_line(soon.slots());
        }
        notify(probe, Probe::Moment::before_row, v, side);
        Row const array = row();
        notify(probe, Probe::Moment::within_row, v, side);
        auto const [total, terms] =
            array.has_one_bucket()
                ? simd::Best::sum(array.slots(), kBucket, filter, lowest)
                : (slots += array.size(), simd::Best::sum(array.slots(), array.size(), filter, lowest));
        *out++ = {total, terms};
        notify(probe, Probe::Moment::after_row, v, side);
      });
  slots_read_ += slots + std::uint64_t{kBucket} * (rows.to - rows.from);
}

template void LiveRows::sums(OwnedRange, Side, VertexSpan<double>, RowSum*);
template void LiveRows::sums(OwnedRange, Side, VertexSpan<float>, RowSum*);

[[gnu::flatten]] RowSum LiveRows::weighted_sum(Owned v, Side side, VertexSpan<double> values) {
  return read(v, side, [&](Row array) {
    SlotFilter const filter(values.cover, false);
    double const* const lowest = values.origin - values.cover.ghosts;
    auto const sum = array.weighted()
                         ? simd::Best::sum<true>(array.slots(), array.size(), filter, lowest, array.weights())
                         : simd::Best::sum(array.slots(), array.size(), filter, lowest);
    return RowSum{sum.total, sum.terms};
  });
}

ValuedRow LiveRows::valued(Owned v, Side side, bool primary_only) {
  if (hides(v)) return {};
  return read(v, side, [&](Row array) {
    if (valued_.size() < array.size()) valued_.resize(array.size());
    SlotFilter const filter(cover(), primary_only);
    std::size_t kept = 0;
    for (std::uint32_t at = 0; at < array.size(); ++at) {
      Slot const slot = simd::load(array.slots()[at]);
      valued_[kept] = {neighbour_in(slot), array.values(at)};
      kept += static_cast<std::size_t>(filter.keeps(slot));
    }
    return shown(std::span(valued_.data(), kept));
  });
}

std::optional<EdgeValues> LiveRows::find(Owned v, Side side, Vertex neighbour) {
  if (hides(v) || hides(neighbour)) return std::nullopt;
  return read(v, side, [&](Row array) -> std::optional<EdgeValues> {
    Row::Place const place = array.find<simd::Best>(neighbour);
    if (!place.found || !is_live(simd::load(*place.slot))) return std::nullopt;
    return array.values(place.slot - array.slots());
  });
}

[[gnu::flatten]] void LiveRows::first_marked(std::span<Owned const> rows, Side side, VertexSpan<bool> marked,
                                             Vertex* out) {
  constexpr std::size_t kAhead = 12;
  if (hidden_ != nullptr) {
    for (Owned const v : rows) *out++ = first_marked_in(row(v, side), marked).value_or(v);
    return;
  }
  RowTable const& table = store_.rows(side);
  SlotFilter const filter(marked.cover, false);
  bool const* const lowest = marked.origin - marked.cover.ghosts;
  for (Owned const v : rows.first(std::min(kAhead, rows.size()))) table.prefetch_row(v);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kAhead < rows.size()) table.prefetch_row(rows[i + kAhead]);
    Slot const slot = read(rows[i], side, [&](Row array) {
      return simd::Best::first_marked(array.slots(), array.size(), filter, lowest);
    });
    out[i] = slot != 0 ? neighbour_in(slot) : Vertex(rows[i]);
  }
}

bool LiveRows::contains(Owned v, Side side, Vertex neighbour) {
  if (hides(v) || hides(neighbour)) return false;
  return read(v, side, [&](Row array) {
    Row::Place const place = array.find<simd::Best>(neighbour);
    return place.found && is_live(simd::load(*place.slot));
  });
}

}  // namespace freshet
