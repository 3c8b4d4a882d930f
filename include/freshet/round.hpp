// What a kernel works with during a round: rows, the halo, its workers, and the positions that bound
// what it has read. One Round serves all rounds of an analysis.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <freshet/halo.hpp>
#include <freshet/kind.hpp>
#include <freshet/rows.hpp>
#include <freshet/team.hpp>

namespace freshet {

class Readers;
struct RoundOptions;

// Collective where it says so, and otherwise local.
class Round {
 public:
  Round(Store const& store, Group& group, RoundOptions const& options);
  ~Round();

  [[nodiscard]] Group& group() const { return group_; }
  [[nodiscard]] Halo& halo() { return halo_; }
  [[nodiscard]] Team const& team() const { return team_; }
  [[nodiscard]] bool directed() const { return directed_; }
  [[nodiscard]] Mode mode() const;
  // Throws if the run is being ended. Every launch looks; so should any other loop that can take long.
  void check_cancelled() const { team_.check_cancelled(); }
  // Tells the user at once, in a `notice` event. Only rank 0's call counts.
  void notice(std::string const& message) const;

  // ---- Positions.

  [[nodiscard]] Position first() const { return first_; }
  [[nodiscard]] Position last() const { return last_; }
  // Collective. Moves `first` to the latest position that every rank has finished, and the cover with
  // it. A live kernel may do so between passes, if nothing read before counts for more than a guess.
  void advance(Position at_most = Position{~std::uint64_t{0}}) { advance(Instant{at_most}); }
  void advance(Instant at_most);
  // Collective. The same, to an instant that every rank is known to have finished.
  void move_to(Instant agreed);
  // The stream's clock at `first`.
  [[nodiscard]] double clock() const { return clock_; }
  // Collective. Takes `last`, after reading. Returns whether nothing changed since `first`.
  bool close();

  // ---- Vertices: those that existed at `first`.

  [[nodiscard]] Cover cover() const { return cover_; }
  [[nodiscard]] OwnedRange owned() const { return cover_.all_owned(); }
  // False for those that a copy of a subgraph leaves out, and under --drop-isolated for owned ones without an
  // edge. On the live graph that is known from close() on, by the edges that were decided.
  [[nodiscard]] bool includes(Vertex v) const;
  [[nodiscard]] bool drops_isolated() const;
  // Under that, a live kernel that decides edges in a way of its own says which vertices have one.
  void include_only(FunctionRef<bool(Owned)> has_edge);
  [[nodiscard]] VertexId id(Vertex v) const { return halo_.id(v); }
  [[nodiscard]] Name name(Vertex v) const;
  // The vertex of that name, on its owner.
  [[nodiscard]] std::optional<Owned> find_owned(std::string_view name) const;
  // Collective. Whether a change has carried a weight.
  bool has_weights();

  // ---- Reading.

  Rows& rows(Worker worker = kLead);
  [[nodiscard]] Copy const& copy() const;
  // In a tracker's update: the halves on this rank that came and went since its last round, in order.
  [[nodiscard]] std::span<LoggedHalf const> changes() const;
  // What Freshet's own kernels read through.
  [[nodiscard]] Readers& readers() const { return *readers_; }

  // Calls `visit(worker, rows, v)` for every owned vertex, on the team.
  template <class Visit>
  void for_rows(char const* label, Visit const& visit) {
    team_.for_chunks(
        label, cover_.owned, kRowsInChunk, [&](Worker worker, std::int64_t from, std::int64_t to) {
          Rows& reader = rows(worker);
          for (Owned const v : OwnedRange{static_cast<std::int32_t>(from), static_cast<std::int32_t>(to)}) {
            visit(worker, reader, v);
          }
        });
  }

  // Decides each edge of the live graph once: `visit(worker, u, targets)` for the edges from u, where an
  // undirected edge is from one of its ends. What it decided is the round's witness.
  void for_each_edge(char const* label, FunctionRef<void(Worker, Owned, Neighbours)> visit);
  [[nodiscard]] bool wants_witness() const;

  // ---- Results.

  // Collective, for a tracker, any number of times in a round. The alerts go out before this returns, in the
  // order of their positions. `steps` has their paths, one after another.
  void give_alerts(std::vector<Alert> alerts, std::vector<PathStep> steps = {});
  // The same for rank 0 alone, whose alerts are in order. It is not collective.
  void give_named_alerts(std::vector<NamedAlert> alerts);
  // Collective, likewise. Rank 0 has all the rows, which are added to LABEL.csv and go to Host::on_rows.
  void give_rows(Table const& rows);
  // Whether to give alerts for how this round's set differs from that of the alerts so far. If not, an exact
  // tracker's users know the set already, and any other leaves the difference to a later round.
  [[nodiscard]] bool wants_difference() const { return wants_difference_; }
  void want_difference(bool wanted) { wants_difference_ = wanted; }

  // A column with `cell(v)` for each vertex that is owned here and included, and that `keep` accepts. Both
  // are called in order, on the analysis's own thread.
  template <class Cell, class Keep>
  [[nodiscard]] Column column(std::string title, Cell const& cell, Keep const& keep) const {
    using Given = decltype(cell(Owned{}));
    std::vector<std::conditional_t<std::is_integral_v<Given>, std::int64_t, Given>> cells;
    for (Owned const v : owned()) {
      if (includes(v) && keep(v)) cells.push_back(cell(v));
    }
    return {std::move(title), std::move(cells)};
  }
  template <class Cell>
  [[nodiscard]] Column column(std::string title, Cell const& cell) const {
    return column(std::move(title), cell, [](Owned /*v*/) { return true; });
  }
  [[nodiscard]] Column vertex_column() const {
    return column("vertex", [&](Owned v) { return id(v); });
  }
  // The graph that the round is right for: the copy, or what for_each_edge last decided.
  [[nodiscard]] Table edge_table(bool with_weights) const;

 private:
  static constexpr std::int64_t kRowsInChunk = 256;

  void probe_progress() const;

  Store const& store_;
  Group& group_;
  bool directed_;
  Probe* probe_;
  std::function<void(std::string const&)> on_notice_;
  std::function<void(Round&, std::vector<Alert>, std::vector<PathStep>)> on_alerts_;
  std::function<void(Round&, std::vector<NamedAlert>)> on_named_alerts_;
  std::function<void(Table const&)> on_rows_;
  bool reads_rows_;
  bool wants_difference_ = true;
  std::unique_ptr<Readers> readers_;
  Halo halo_;
  Team team_;
  Position first_{};
  Position last_{};
  double clock_ = kNoClock;
  Cover cover_;
};

}  // namespace freshet
