// The rows exactly as they were at a tracker's position, read from the live store.
//
// A read scans the live row, and then looks in the log. The writer logs a change before it touches the
// row, so whatever the scan may have seen of a later change is there. For each neighbour logged after
// the position, what the scan saw is dropped, and the state before the oldest such entry counts.
#pragma once

#include <map>
#include <unordered_map>

#include "kernels/graph/live_rows.hpp"
#include "partition/change_log.hpp"

namespace freshet {

// Every read throws Error if the tracker has fallen off the log, so none returns a wrong row.
class ExactRows final : public Rows {
 public:
  ExactRows(LiveRows& live, ChangeLog::Reader const& log, bool directed)
      : Rows(directed), live_(live), log_(log) {}

  Neighbours row(Owned v, Side side) override;
  std::uint32_t degree(Owned v, Side side) override;
  std::uint32_t rough_degree(Owned v, Side side) override { return live_.degree(v, side); }
  void prefetch(Owned v, Side side) override { live_.prefetch(v, side); }
  void prefetch_header(Owned v, Side side) const {
    live_.prefetch_header(v, side);
    log_.prefetch(v);
  }
  RowSum sum(Owned v, Side side, VertexSpan<double> values) override;
  std::optional<Vertex> first_marked(Owned v, Side side, VertexSpan<bool> marked) override;
  bool contains(Owned v, Side side, Vertex neighbour) override;
  std::size_t backlog(Owned v) override;
  void sums(OwnedRange rows, Side side, VertexSpan<double> values, RowSum* out);

  // For a tracker that reads revisions. A value is exact only if its Needs name it.
  ValuedRow valued(Owned v, Side side);
  std::optional<EdgeValues> find(Owned v, Side side, Vertex neighbour);
  RowSum weighted_sum(Owned v, Side side, VertexSpan<double> values);
  // Those of both of v's rows past the position, the newest first.
  std::span<Revision const> later_revisions(Owned v);
  [[nodiscard]] LiveRows const& live() const { return live_; }
  // When the position has moved on.
  void forget_busy_rows();

 private:
  // A row with many later changes, which are read once. By side and neighbour, what there was before them.
  struct BusyRow {
    ChangeLog::Sequence seen = 0;
    std::map<std::pair<Side, Vertex>, std::optional<EdgeValues>> before;
  };

  // Fills revised_ with the row's later changes, the oldest first; or else returns them as a BusyRow.
  BusyRow const* read_revisions(Owned v);
  [[nodiscard]] Side logged(Side side) const { return directed() ? side : Side::out; }
  // Fills later_ with the row's changes after the position, the oldest first.
  void read_log(Owned v, Side side);

  LiveRows& live_;
  ChangeLog::Reader const& log_;
  std::vector<LoggedHalf> later_;
  std::vector<Vertex> buffer_;
  std::vector<Revision> revised_;
  std::vector<ValuedHalf> valued_;
  std::unordered_map<std::int32_t, BusyRow> busy_;
};

}  // namespace freshet
