#include "partition/readers/exact_rows.hpp"

#include <freshet/error.hpp>

#include "base/compensated_sum.hpp"
#include "partition/readers/sum_over.hpp"

namespace freshet {
namespace {

// The half as it was before a change that did not insert it.
Vertex half_before(LoggedHalf const& change) { return change.neighbour; }
ValuedHalf half_before(LoggedValues const& change) { return {change.neighbour, change.before}; }

}  // namespace

void ExactRows::restart(Cover cover) {
  set_cover(cover);
  live_.set_cover(cover);
  if (!busy_.empty()) busy_ = decltype(busy_)();
}

// Fills `entries` with the changes to both of v's rows past the position, the newest first.
template <class Entry>
std::vector<Entry>& ExactRows::read_chain(Owned v, std::vector<Entry>& entries, ChangeLog::Sequence* newest) {
  entries.clear();
  if (!log_.unconsumed(v, entries, newest)) throw Error("a reader fell off the log");
  return entries;
}

// Of such a chain, keeps the changes to one row whose neighbours are in the cover, and puts the oldest first.
template <class Entry>
std::span<Entry const> ExactRows::keep_row(Side side, std::vector<Entry>& entries) const {
  std::erase_if(entries, [&](Entry const& change) {
    return (directed() && change.side != side) || !cover().has(change.neighbour) || live_.hides(change.row) ||
           live_.hides(change.neighbour);
  });
  std::ranges::reverse(entries);
  return entries;
}

// Fills `row` with what a scan has `seen`, less the `later` changes, which were read after that scan.
template <class Half, class Entry>
std::span<Half const> ExactRows::take_back(std::span<Half const> seen, std::span<Entry const> later,
                                           std::vector<Half>& row) {
  if (row.size() < seen.size() + later.size()) row.resize(seen.size() + later.size());
  std::size_t count = 0;
  PerVertex<bool>& is_logged = marks();
  for (Entry const& change : later) {
    bool const is_oldest = !std::exchange(is_logged[change.neighbour], true);
    if (is_oldest && !change.inserted) row[count++] = half_before(change);
  }
  for (Half const& half : seen) {
    row[count] = half;
    count += static_cast<std::size_t>(!is_logged[neighbour_of(half)]);
  }
  for (Entry const& change : later) is_logged[change.neighbour] = false;
  return {row.data(), count};
}

ExactRows::Later ExactRows::later_values(Owned v, Side side) {
  constexpr std::size_t kLeastBusy = 64;
  std::int32_t const key = 2 * v.index + static_cast<int>(directed() && side == Side::in);
  auto const known = busy_.find(key);
  ChangeLog::Sequence newest = known == busy_.end() ? 0 : known->second.newest;
  read_chain(v, later_values_, &newest);
  bool const is_busy = known != busy_.end() || later_values_.size() >= kLeastBusy;
  std::span<LoggedValues const> const changes = keep_row(side, later_values_);
  if (!is_busy) return {changes, nullptr};

  BusyRow& busy = busy_[key];
  busy.newest = newest;
  for (LoggedValues const& change : changes) {
    if (busy.places.try_emplace(change.neighbour.index, busy.oldest.size()).second)
      busy.oldest.push_back(change);
  }
  return {busy.oldest, &busy};
}

// ---- Whole rows.

Neighbours ExactRows::row(Owned v, Side side) {
  Neighbours const seen = live_.row(v, side);
  if (!log_.has_unconsumed(v)) return seen;
  return take_back(seen, keep_row(side, read_chain(v, later_halves_)), row_);
}

ValuedRow ExactRows::valued(Owned v, Side side) {
  ValuedRow const seen = live_.valued(v, side);
  if (!log_.has_unconsumed(v)) return seen;
  return take_back(seen, later_values(v, side).changes, valued_row_);
}

ValuedRow ExactRows::valued_primary(Owned v) {
  ValuedRow const seen = live_.valued(v, Side::out, /*primary_only=*/true);
  if (!log_.has_unconsumed(v)) return seen;
  return take_back(seen, keep_row(Side::out, read_chain(v, later_values_)), valued_row_);
}

// ---- One half.

bool ExactRows::contains(Owned v, Side side, Vertex neighbour) {
  bool const seen = live_.contains(v, side, neighbour);
  if (!log_.has_unconsumed(v)) return seen;
  std::span<LoggedHalf const> const later = keep_row(side, read_chain(v, later_halves_));
  auto const oldest = std::ranges::find(later, neighbour, &LoggedHalf::neighbour);
  return oldest == later.end() ? seen : !oldest->inserted;
}

std::optional<EdgeValues> ExactRows::find(Owned v, Side side, Vertex neighbour) {
  std::optional<EdgeValues> const seen = live_.find(v, side, neighbour);
  if (!log_.has_unconsumed(v)) return seen;
  auto [later, busy] = later_values(v, side);
  if (busy != nullptr) {
    auto const place = busy->places.find(neighbour.index);
    later = later.subspan(place == busy->places.end() ? later.size() : place->second);
  }
  auto const oldest = std::ranges::find(later, neighbour, &LoggedHalf::neighbour);
  if (oldest == later.end()) return seen;
  return oldest->inserted ? std::nullopt : std::optional(oldest->before);
}

// ---- Shortcuts. The live answer stands if the log then shows that the row has not changed.

std::uint32_t ExactRows::degree(Owned v, Side side) {
  std::uint32_t const hint = live_.degree(v, side);
  return log_.has_unconsumed(v) ? static_cast<std::uint32_t>(row(v, side).size()) : hint;
}

RowSum ExactRows::sum(Owned v, Side side, VertexSpan<double> values) {
  if (!log_.has_unconsumed(v)) {
    RowSum const sum = live_.sum(v, side, values);
    if (!log_.has_unconsumed(v)) return sum;
  }
  return Rows::sum(v, side, values);
}

// Changed rows are many while ingest is far ahead, so they are left out of the live pass.
template <class Value>
void ExactRows::sums(OwnedRange rows, Side side, VertexSpan<Value> values, RowSum* out) {
  for (OwnedRange unchanged{rows.from, rows.from}; unchanged.from < rows.to;
       unchanged.from = ++unchanged.to) {
    while (unchanged.to < rows.to && !log_.has_unconsumed({unchanged.to})) ++unchanged.to;
    live_.sums(unchanged, side, values, out + (unchanged.from - rows.from));
    for (Owned const v : OwnedRange{unchanged.from, std::min(unchanged.to + 1, rows.to)}) {
      if (!log_.has_unconsumed(v)) continue;
      Neighbours const terms = row(v, side);
      out[v.index - rows.from] = {sum_over(terms, values), static_cast<std::uint32_t>(terms.size())};
    }
  }
}
template void ExactRows::sums(OwnedRange, Side, VertexSpan<double>, RowSum*);
template void ExactRows::sums(OwnedRange, Side, VertexSpan<float>, RowSum*);

RowSum ExactRows::weighted_sum(Owned v, Side side, VertexSpan<double> values) {
  if (!log_.has_unconsumed(v)) {
    RowSum const sum = live_.weighted_sum(v, side, values);
    if (!log_.has_unconsumed(v)) return sum;
  }
  ValuedRow const halves = valued(v, side);
  CompensatedSum total;
  for (auto const& [u, held] : halves) total += held.weight * values[u];
  return {total.value(), static_cast<std::uint32_t>(halves.size())};
}

// What the scan has found stands unless that half has changed. If it has found none, one may have gone.
void ExactRows::first_marked(std::span<Owned const> rows, Side side, VertexSpan<bool> marked, Vertex* out) {
  live_.first_marked(rows, side, marked, out);
  for (Owned const v : rows) log_.prefetch_newest(v);
  for (Owned const v : rows) {
    Vertex& found = *out++;
    if (!log_.has_unconsumed(v)) continue;
    auto const casts_doubt = [&](LoggedHalf const& later) {
      return found == Vertex(v) ? !later.inserted && marked[later.neighbour] : later.neighbour == found;
    };
    if (std::ranges::none_of(keep_row(side, read_chain(v, later_halves_)), casts_doubt)) continue;
    found = first_marked_in(row(v, side), marked).value_or(v);
  }
}

// A long row that has changed may have a long chain, so it gives none.
Neighbours ExactRows::some(Owned v) {
  constexpr std::uint32_t kLongRow = 64;
  Neighbours const seen = live_.some(v);
  if (!log_.has_unconsumed(v)) return seen;
  return rough_degree(v, Side::out) < kLongRow ? row(v, Side::out) : Neighbours();
}

// ---- The log itself.

std::size_t ExactRows::backlog(Owned v) { return read_chain(v, later_halves_).size(); }

std::span<Revision const> ExactRows::later_revisions(Owned v) { return read_chain(v, later_revisions_); }

}  // namespace freshet
