// A row for each insertion, of the graph at that very position.
//
// The tape gives the insertions, and the revisions between them give the degrees. The owner of an insertion's
// source makes its row, and rank 0 puts the rows in order. Exact because nothing past a row's position
// counts.
#include "kernels/cycles/cycle_search.hpp"
#include "kernels/features/repeat_counts.hpp"

namespace freshet::features {
namespace {

struct Degrees {
  std::uint32_t in = 0;
  std::uint32_t out = 0;
};

struct Features {
  Position position;
  VertexId source;
  VertexId target;
  std::int64_t repeats = 0;
  Degrees of_source{};
  Degrees of_target{};
  std::uint32_t cycle = 0;
  double burst = 0;
};

Table table_of(std::span<Features const> rows) {
  auto const column = [&](char const* title, auto const& cell) {
    using Given = decltype(cell(Features{}));
    std::vector<std::conditional_t<std::is_integral_v<Given>, std::int64_t, Given>> cells(rows.size());
    std::ranges::transform(rows, cells.begin(), cell);
    return Column{title, std::move(cells)};
  };
  Table table;
  table.push_back(column("position", [](Features const& row) { return number(row.position); }));
  table.push_back(column("source", [](Features const& row) { return row.source; }));
  table.push_back(column("target", [](Features const& row) { return row.target; }));
  table.push_back(column("repeats", [](Features const& row) { return row.repeats; }));
  table.push_back(column("source_in", [](Features const& row) { return row.of_source.in; }));
  table.push_back(column("source_out", [](Features const& row) { return row.of_source.out; }));
  table.push_back(column("target_in", [](Features const& row) { return row.of_target.in; }));
  table.push_back(column("target_out", [](Features const& row) { return row.of_target.out; }));
  table.push_back(column("cycle", [](Features const& row) { return row.cycle; }));
  table.push_back(column("burst", [](Features const& row) { return row.burst; }));
  return table;
}

class FeatureRows final : public Analysis {
 public:
  explicit FeatureRows(Setup& setup)
      : length_(cycles::CycleKeys::read_length(setup.keys)), window_(setup.window), scorer_(setup, 0) {}

  Facts compute(Round& round) override {
    scorer_.start(round);
    search_.start(round);
    repeats_.keep_those_of(round);
    degrees_.grow({round.cover().owned, 0});
    round.for_rows("features::degrees", [&](Worker /*worker*/, Rows& rows, Owned v) {
      degrees_[v] = {rows.degree(v, Side::in), rows.degree(v, Side::out)};
    });
    round.give_rows(table(round));
    return facts();
  }

  Facts update(Round& round) override {
    degrees_.grow({round.cover().owned, 0});
    search_.open(round);
    unseen_ = round.readers().revisions();
    while (Tape::Stretch const* const stretch = round.readers().tape().read(round.first())) {
      round.check_cancelled();
      scorer_.score(round, *stretch);
      std::vector<Features> rows = round.group().gather_at_root(make_rows(round, *stretch));
      if (round.group().size() > 1) std::ranges::sort(rows, {}, &Features::position);
      round.give_rows(table_of(rows));
    }
    follow_until(round, round.first());
    search_.close(round);
    return facts();
  }

  Table table(Round& /*round*/) override { return table_of({}); }

  [[nodiscard]] bool is_exact() const override { return true; }
  void go_on_from(Analysis& earlier) override {
    scorer_ = std::move(dynamic_cast<FeatureRows&>(earlier).scorer_);
    repeats_ = std::move(dynamic_cast<FeatureRows&>(earlier).repeats_);
  }

  [[nodiscard]] std::string learnt() const override {
    std::string bytes;
    scorer_.save(bytes);
    repeats_.save(bytes);
    return bytes;
  }
  void recall(std::string_view learnt, Rank rank, int ranks) override {
    Unpacker bytes(learnt);
    scorer_.recall(bytes, rank, ranks);
    repeats_.recall(bytes, rank, ranks);
  }

 private:
  using Ends = std::pair<Vertex, Vertex>;

  static RepeatCounts::Edge edge_of(Tape::Insertion const& insertion) {
    return RepeatCounts::edge_of(insertion.source, insertion.target);
  }

  static std::vector<Ends> find_ends(Store const& store, std::span<Tape::Insertion const> all) {
    constexpr std::size_t kAhead = 8;
    Epochs::Pin const pin(store.epochs);
    auto const find = [&](Name name) { return store.names.find(name, name.hash()).value(); };
    std::vector<Ends> ends(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + kAhead < all.size())
        store.names.prefetch(all[i + kAhead].source.hash()),
            store.names.prefetch(all[i + kAhead].target.hash());
      ends[i] = {find(all[i].source), find(all[i].target)};
    }
    return ends;
  }

  // Takes in the revisions up to there. Returns whether the last position has brought an edge from this rank.
  bool follow_until(Round const& round, Position position) {
    bool has_new_edge = false;
    for (; !unseen_.empty() && unseen_.front().at.position <= position; unseen_ = unseen_.subspan(1)) {
      Revision const& revision = unseen_.front();
      LoggedHalf const& half = revision.half;
      if (revision.lasts || revision.is_birth()) continue;
      (half.side == Side::in ? degrees_[half.row].in : degrees_[half.row].out) += half.inserted ? 1 : -1;
      if (half.side == Side::in) continue;
      has_new_edge |= half.inserted && revision.at.position == position;
      if (!half.inserted && !repeats_.is_empty())
        repeats_.remove(RepeatCounts::edge_of(round.name(half.row), round.name(half.neighbour)));
    }
    return has_new_edge;
  }

  std::int64_t count_repeats(Round& round, Tape::Insertion const& insertion, Ends ends, double clock) {
    RepeatCounts::Edge const edge = edge_of(insertion);
    if (!window_) return repeats_.add(edge, kNoTime, kNoClock, [] { return kNoTime; });
    return repeats_.add(edge, insertion.time, window_->horizon(clock), [&] {
      Position const before{number(insertion.position) - 1};
      ExactRows& rows = round.readers().exact(kLead);
      return search_.changed().at(before, rows, ends.first.owned(), Side::out, ends.second).value().time;
    });
  }

  // Collective. Those of the insertions whose source is this rank's.
  std::vector<Features> make_rows(Round& round, Tape::Stretch const& stretch) {
    constexpr std::size_t kAhead = 8;
    std::span const all(stretch.insertions);
    std::vector<Ends> const ends = find_ends(round.readers().store(), all);
    std::vector<Features> rows;
    rows.reserve(all.size());
    std::vector<Degrees> of_targets(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + 2 * kAhead < all.size()) {
        repeats_.prefetch(edge_of(all[i + 2 * kAhead]));
        repeats_.prefetch_times(edge_of(all[i + kAhead]));
      }
      auto const [u, v] = ends[i];
      bool const is_new = follow_until(round, all[i].position);
      if (!v.is_ghost() && !all[i].is_void) of_targets[i] = degrees_[v];
      if (u.is_ghost()) continue;
      Features& row = rows.emplace_back(Features{all[i].position, round.id(u), round.id(v)});
      if (all[i].is_void) continue;
      row.repeats = is_new ? 1 : count_repeats(round, all[i], ends[i], stretch.rises[all[i].rise].clock);
      row.of_source = degrees_[u];
      row.burst = scorer_.burst(i);
    }
    bursts::pass_to_sources(round.group(), all, of_targets);

    std::vector<cycles::CycleSearch::Edge> edges;
    std::vector<Features*> searched;
    for (std::size_t i = 0, made = 0; i < all.size(); ++i) {
      if (ends[i].first.is_ghost()) continue;
      Features& row = rows[made++];
      row.of_target = of_targets[i];
      if (row.of_source.in == 0 || row.of_target.out == 0) continue;
      edges.push_back({row.position, ends[i].first.owned(), ends[i].second});
      searched.push_back(&row);
    }
    search_.run(round, edges, [&](std::size_t place, std::span<PathStep const> way_back) {
      searched[place]->cycle = static_cast<std::uint32_t>(way_back.size());
    });
    return rows;
  }

  [[nodiscard]] Facts facts() const {
    Facts all{{"length", std::int64_t{length_}}};
    scorer_.add_facts(all);
    return all;
  }

  std::uint32_t length_;
  std::optional<Window> window_;
  bursts::Scorer scorer_;
  RepeatCounts repeats_;
  cycles::CycleSearch search_{{length_}};
  PerVertex<Degrees> degrees_;
  std::span<Revision const> unseen_;  // of the round's revisions
};

}  // namespace
}  // namespace freshet::features

namespace freshet {

std::unique_ptr<Analysis> make_features(Setup& setup) {
  setup.needs = {.times = setup.window.has_value(), .positions = true, .direction = true, .tape = true};
  for (Column const& column : features::table_of({})) setup.columns.push_back(column.title);
  return std::make_unique<features::FeatureRows>(setup);
}

}  // namespace freshet
