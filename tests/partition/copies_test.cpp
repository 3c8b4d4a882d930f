// A snapshot, a tracker's rows and a renumbered store, each read while changes go on, against a plain map of
// the edges.
#include <deque>
#include <map>
#include <random>
#include <set>
#include <thread>

#include <gtest/gtest.h>

#include "partition/generations.hpp"
#include "partition/writer.hpp"

namespace freshet::test {
namespace {

using Edges = std::map<std::pair<std::uint64_t, std::uint64_t>, std::pair<double, double>>;  // weight, time

// A directed graph under a window, among names that drift upwards, and a hub.
class Drifting {
 public:
  Drifting() { writer.finish_loading(); }

  // Stages twice as many changes as it applies, every other time.
  void apply_batch() {
    constexpr std::uint64_t kBatch = 50;
    if (staged_.empty()) stage(2 * kBatch);
    for (std::uint64_t i = 0; i < kBatch; ++i, staged_.pop_front()) {
      auto const& [change, weight, time] = staged_.front();
      std::pair const ends{change.source.word, change.target.word};
      if (change.op == Op::remove) {
        edges.erase(ends);
      } else if (ends.first != ends.second) {
        edges[ends] = {weight, edges.contains(ends) ? std::max(time, edges[ends].second) : time};
      }
      clock_ = std::max(clock_, time);
      std::erase_if(edges, [&](auto const& edge) { return edge.second.second <= clock_ - kWindow; });
    }
    position_ = position_ + kBatch;
    writer.begin(position_);
    writer.apply_until(position_);
    writer.finish(clock_);
  }

  Generations stores{{.directed = true, .drop_isolated = true}};
  Writer writer{stores.current(), kWindow};
  Edges edges;

 private:
  static constexpr double kWindow = 300;

  void stage(std::uint32_t count) {
    ChangeBlock block;
    double clock = clock_;
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint64_t const now = number(position_) + i;
      auto const name = [&] { return PackedName{random_() % 8 == 0 ? 0 : now / 8 + random_() % 24}; };
      block.changes.push_back({name(), name(), random_() % 4 == 0 ? Op::remove : Op::insert, false, i});
      block.weights.push_back(static_cast<double>(random_() % 3));
      block.times.push_back(static_cast<double>(now) - static_cast<double>(random_() % 100));
      block.clocks.push_back(std::exchange(clock, std::max(clock, block.times.back())));
      staged_.emplace_back(block.changes.back(), block.weights.back(), block.times.back());
    }
    writer.stage(block, position_);
  }

  std::mt19937 random_{1};
  std::deque<std::tuple<Change, double, double>> staged_;
  Position position_{};
  double clock_ = kNoClock;
};

template <class Between>
Edges read_all(Snapshot& snapshot, Between const& between_rows) {
  Edges edges;
  NameTable const& names = snapshot.store().names;
  for (Owned const v : snapshot.owned()) {
    between_rows();
    for (auto const& [target, values] : snapshot.read(v)) {
      EXPECT_TRUE(edges.try_emplace({names.name(v).code, names.name(target).code}, values.weight, values.time)
                      .second);
    }
  }
  snapshot.close();
  return edges;
}

TEST(Snapshot, IsOfOnePositionWhileTheWriterGoesOn) {
  Drifting graph;
  for (int turn = 0; turn < 20; ++turn) {
    for (int batch = 0; batch < 5; ++batch) graph.apply_batch();
    Edges const expected = graph.edges;
    Snapshot snapshot(graph.stores.latest(), graph.writer.edges());
    graph.writer.serve(&snapshot);
    Edges read;
    std::atomic<bool> done = false;
    for (int batch = 0; batch < turn % 4; ++batch) graph.apply_batch();
    std::thread reader([&] {
      read = read_all(snapshot, std::this_thread::yield);
      done = true;
    });
    for (int batch = 0; batch < 20 && !done && !snapshot.is_full(); ++batch) graph.apply_batch();
    reader.join();
    graph.writer.serve(nullptr);
    ASSERT_EQ(read, expected);
  }
}

// The hub's rows get so many later changes that they are kept as busy ones, and are then read again.
TEST(ExactRows, GiveTheValuesOfOnePositionHoweverFarTheWriterHasGoneOn) {
  Drifting graph;
  for (int batch = 0; batch < 10; ++batch) graph.apply_batch();
  Edges const expected = graph.edges;
  Store const& store = graph.writer.store();
  Cover const cover = graph.writer.cover();
  graph.writer.admit_reader(0, {.weights = true, .times = true}, /*holds=*/true);
  ChangeLog::Reader const log(store.revisions.value(), 0);
  LiveRows live(store);
  ExactRows rows(live, log);
  rows.restart(cover);
  for (int turn = 0; turn < 12; ++turn) {
    for (Side const side : {Side::out, Side::in}) {
      auto const ends = [&](Vertex v, Vertex u) {
        return std::pair(store.names.name(side == Side::out ? v : u).code,
                         store.names.name(side == Side::out ? u : v).code);
      };
      Edges by_row;
      Edges by_half;
      for (Owned const v : cover.all_owned()) {
        for (auto const& [u, values] : rows.valued(v, side))
          EXPECT_TRUE(by_row.try_emplace(ends(v, u), values.weight, values.time).second);
        for (Owned const u : cover.all_owned()) {
          if (auto const values = rows.find(v, side, u)) by_half[ends(v, u)] = {values->weight, values->time};
        }
      }
      ASSERT_EQ(by_row, expected);
      ASSERT_EQ(by_half, expected);
    }
    graph.apply_batch();
  }
  EXPECT_GE(rows.backlog(store.names.find(Name{0}, Name{0}.hash()).value().owned()), 128);
}

TEST(Renumbering, KeepsTheEdgesAndTheirExpiriesAndLetsTheRestGo) {
  Drifting graph;
  for (int turn = 1; turn <= 60; ++turn) {
    for (int batch = 0; batch < 10 + turn % 2; ++batch) graph.apply_batch();
    std::weak_ptr<Store const> const old = graph.stores.latest();
    while (!graph.writer.renumber(150 + 20 * (turn % 9))) graph.apply_batch();
    graph.writer.move_on(graph.stores);
    EXPECT_TRUE(old.expired());
    EXPECT_LT(graph.writer.cover().owned, 200);
    for (int batch = 0; batch < turn % 3; ++batch) graph.apply_batch();

    Snapshot snapshot(graph.stores.latest(), graph.writer.edges());
    ASSERT_EQ(read_all(snapshot, [] {}), graph.edges);
    std::set<std::uint64_t> ends;
    for (auto const& [edge, values] : graph.edges) ends.insert({edge.first, edge.second});
    EXPECT_EQ(graph.writer.connected(), ends.size());
  }
}

}  // namespace
}  // namespace freshet::test
