// Reads rows exactly as they were at an earlier position, while the writer goes on. Trackers and saves both
// read through this.
//
// A read scans the live row, and then looks in the log. The writer logs a change before it touches the
// row, so whatever the scan may have seen of a later change is there. For each neighbour logged after
// the position, what the scan saw is dropped, and the state before the oldest such entry counts.
#pragma once

#include <unordered_map>

#include "partition/change_log.hpp"
#include "partition/readers/live_rows.hpp"

namespace freshet {

// The position is that of `log`. Every read throws Error if the writer has overtaken that reader, so none
// returns a wrong row. One thread uses it at a time.
class ExactRows final : public Rows {
 public:
  ExactRows(LiveRows& live, ChangeLog::Reader const& log)
      : Rows(live.store().options.directed), live_(live), log_(log) {}

  // Call it whenever the position has changed, with the vertices that there are at the new one.
  void restart(Cover cover);

  Neighbours row(Owned v, Side side) override;
  std::uint32_t degree(Owned v, Side side) override;
  RowSum sum(Owned v, Side side, VertexSpan<double> values) override;
  bool contains(Owned v, Side side, Vertex neighbour) override;

  // These are as in LiveRows.
  template <class Value>
  void sums(OwnedRange rows, Side side, VertexSpan<Value> values, RowSum* out);
  void first_marked(std::span<Owned const> rows, Side side, VertexSpan<bool> marked, Vertex* out);
  Neighbours some(Owned v);
  void prefetch(Owned v, Side side) const { live_.prefetch(v, side); }
  void prefetch_header(Owned v, Side side) const {
    live_.prefetch_header(v, side);
    log_.prefetch(v);
  }

  // The row's present length, which costs no walk through the log. It serves to choose a method.
  std::uint32_t rough_degree(Owned v, Side side) { return live_.rough_degree(v, side); }
  // How many entries of the log each contains() on this vertex has to go through.
  std::size_t backlog(Owned v);
  [[nodiscard]] LiveRows const& live() const { return live_; }

  // ---- For a log that holds values. A tracker's weights and times are exact only if its Needs name them.

  ValuedRow valued(Owned v, Side side);
  std::optional<EdgeValues> find(Owned v, Side side, Vertex neighbour);
  RowSum weighted_sum(Owned v, Side side, VertexSpan<double> values);
  // The primary halves of v's out-row, for a log that holds no others.
  ValuedRow valued_primary(Owned v);
  // The revisions of both of v's rows past the position, the newest first.
  std::span<Revision const> later_revisions(Owned v);

 private:
  // A row may have very many later changes to few edges. So what has been read of a long chain is kept until
  // the position moves on, and only its newer entries are read the next time.
  struct BusyRow {
    ChangeLog::Sequence newest = 0;                          // the last entry that has been read
    std::vector<LoggedValues> oldest;                        // for each neighbour, its first later change
    std::unordered_map<std::int32_t, std::uint32_t> places;  // in `oldest`, by neighbour
  };
  struct Later {
    std::span<LoggedValues const> changes;
    BusyRow const* busy;  // null unless the changes are its `oldest`
  };

  template <class Entry>
  std::vector<Entry>& read_chain(Owned v, std::vector<Entry>& entries, ChangeLog::Sequence* newest = nullptr);
  template <class Entry>
  std::span<Entry const> keep_row(Side side, std::vector<Entry>& entries) const;
  Later later_values(Owned v, Side side);
  template <class Half, class Entry>
  std::span<Half const> take_back(std::span<Half const> seen, std::span<Entry const> later,
                                  std::vector<Half>& row);

  LiveRows& live_;
  ChangeLog::Reader const& log_;
  std::unordered_map<std::int32_t, BusyRow> busy_;  // by vertex and side
  // Buffers for what is read from the log, and for the rows that are returned.
  std::vector<LoggedHalf> later_halves_;
  std::vector<LoggedValues> later_values_;
  std::vector<Revision> later_revisions_;
  std::vector<Vertex> row_;
  std::vector<ValuedHalf> valued_row_;
};

}  // namespace freshet
