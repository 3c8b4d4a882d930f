// Uses the names and the headers that the manual of release 0.1.0 gave, and that its example leaves out.
#include <iostream>

#include <freshet/analysis.hpp>
#include <freshet/engine.hpp>

#include "kernels/primitives/team.hpp"
#include "lab/explorer.hpp"
#include "lab/story.hpp"
#include "verify/claim.hpp"
#include "verify/run.hpp"

using namespace freshet;

void require(bool holds) {
  if (!holds) throw Error("a released name has changed its meaning");
}

// Degrees in an undirected graph, by every way there is to find them.
class Degrees final : public Analysis {
  Facts compute(Round& round) override {
    degrees_.grow(round.cover());
    PerVertex<double> const ones(round.cover(), 1);
    PerVertex<int> credits(round.cover());
    Mail<Owned> mail(round.group().size());
    round.for_rows("degrees::count", [&](Worker, Rows& rows, Owned v) {
      degrees_[v] = rows.degree(v, Side::out);
      require(rows.adjacent(v).size() == degrees_[v] && rows.sum(v, Side::out, ones).total == degrees_[v]);
      Neighbours const row = rows.row(v, Side::out);
      for (Vertex const u : std::vector(row.begin(), row.end())) {
        require(rows.contains(v, Side::out, u));
        ++credits[u];
        mail.post(round.id(u).owner, round.id(u).index);
      }
      if (round.mode() == Mode::copy)
        require(round.copy().rows(Side::out).row(v).vertices.size() == degrees_[v]);
    });
    round.halo().add_to_owners(credits);
    round.halo().fill_ghosts(degrees_);
    round.group().exchange(mail);
    mail.read([&](Owned v) { --credits[v]; });

    PerWorker<int> left(round.team().size());
    round.team().for_chunks("degrees::left", round.cover().owned, 2, [&](Worker worker, auto from, auto to) {
      for (auto i = from; i < to; ++i) left[worker] += std::abs(credits[Owned{static_cast<int>(i)}]);
    });
    Group& group = round.group();
    require(group.sum(left[kLead]) == 0 && group.max(1) == group.min(1) && group.all(true) &&
            !group.any(false));

    std::vector<VertexId> asked;
    if (auto const a = round.find_owned("a")) asked.push_back(round.id(*a));
    for (char const initial : ask_owners(group, asked, [&](Owned v) { return round.name(v).spelling()[0]; }))
      require(initial == 'a');
    return {{"at", static_cast<std::int64_t>(number(round.first()))}};
  }
  Facts update(Round& round) override {
    require(round.changes().empty() || round.cover().has(round.changes().front().row));
    return compute(round);
  }
  Table table(Round& round) override {
    return {round.vertex_column(), round.column("degree", [&](Owned v) { return degrees_[v]; })};
  }
  PerVertex<std::uint32_t> degrees_;
};

std::unique_ptr<Analysis> make_degrees(Setup& setup) {
  Keys& keys = setup.keys;
  require(keys.required_text("a") == "b" && !keys.text("t") && !keys.number("n") && !keys.count("c") &&
          !keys.duration("d") && !keys.flag("f"));
  return std::make_unique<Degrees>();
}

verify::Verdict check_mine(verify::Claim const& claim, verify::History const& history) {
  verify::Claim as_degree = claim;
  as_degree.kind = "degree";
  return check(as_degree, history);
}

void try_out(Kind const& mine, std::string const& keys) {
  lab::Explorer explorer({.analysis = mine.name + keys,
                          .graph = lab::edits("a b; b c"),
                          .ranks = 2,
                          .kinds = {mine},
                          .check = check_mine});
  for (lab::Findings const& found : {explorer.explore(), explorer.sample(20, 8, /*seed=*/1)}) {
    if (found.counterexample) throw Error(lab::tell(explorer.experiment(), *found.counterexample));
  }
}

void run(Kind const& mine) {
  std::atomic<bool> const stop = false;
  std::string events;
  Host host{.listener = [&](Event const& event) { events += to_json(event); },
            .kinds = {mine},
            .pushes = true,
            .stop = &stop};
  host.receiver = [](Result const& result) {
    require(result.event().first <= result.event().last && !result.event().facts.empty());
    require(result.rows().column<std::int64_t>("degree").size() <= 3);
  };
  Engine engine(MPI_COMM_WORLD, {.window = 10, .analyses = {"mine:a=b"}, .out = "manual-out"}, host);
  require(engine.insert("a", "b", {.weight = 2.5, .time = 1}) && engine.remove("b", "c", 2) &&
          engine.flush());
  require(engine.finish().failed_analyses == 0 && events.find("summary") != std::string::npos);
  require(verify::verify_run("manual-out").wrong.empty());

  verify::History history(/*directed=*/false);
  history.load({Op::insert, "a", "b"});
  history.append({Op::remove, "a", "b"});
  verify::Claim claim{.kind = "degree", .mode = "live", .first = 0, .last = 1};
  claim.rows = {{"vertex", "degree"}, {{"a", "1"}, {"b", "0"}}};
  require(check(claim, history).wrong());
}

int main(int argc, char** argv) try {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &granted);
  {
    KokkosRuntime const kokkos;
    Kind const mine{"mine", {Mode::copy, Mode::track}, make_degrees};
    for (char const* const keys : {":a=b", ":a=b,mode=track"}) try_out(mine, keys);
    run(mine);
  }
  return MPI_Finalize();
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
