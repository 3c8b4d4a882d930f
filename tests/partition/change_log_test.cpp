#include <thread>

#include <gtest/gtest.h>

#include "tests/partition/fixture.hpp"

namespace freshet::test {
namespace {

// Position p inserts the arc 0→1 if p is odd, and deletes it if p is even.
void flap(OneRank& rank, int changes) {
  while (changes-- > 0) rank.apply({{number(rank.position) % 2 == 0 ? insertion(0, 1) : deletion(0, 1)}});
}

TEST(ChangeLog, AReaderThatIsEndingCanBeDismissedFromAnyLaterLog) {
  ChangeLog first(10, ChangeLog::Holds::halves, 1);
  ChangeLog second(10, ChangeLog::Holds::halves, 1);
  ChangeLog third(10, ChangeLog::Holds::halves, 1);
  first.admit(1);
  first.dismiss(1);
  second.admit_those_of(first);
  third.admit_those_of(second);
  third.dismiss(1);
  third.admit(0);
  EXPECT_TRUE(ChangeLog::Reader(third, 0).on_log());
}

TEST(ChangeLog, HoldsOnlyChangesThatHadAnEffect) {
  OneRank rank({.trackers = 1, .log_limit = 100});
  ChangeLog::Reader reader(*rank.store.log, 0);
  rank.apply({{insertion(0, 1), insertion(1, 0), deletion(0, 2), insertion(3, 3)}});
  rank.apply({{deletion(1, 0)}});
  std::vector<LoggedHalf> halves;
  ASSERT_TRUE(reader.consume_until(Position{4}, halves));
  ASSERT_EQ(halves.size(), 2U);
  EXPECT_TRUE(halves[0].inserted && halves[1].inserted);
  EXPECT_NE(halves[0].primary, halves[1].primary);
  halves.clear();
  ASSERT_TRUE(reader.unconsumed(rank.vertex(0).owned(), halves));
  ASSERT_EQ(halves.size(), 1U);
  EXPECT_FALSE(halves[0].inserted);
  EXPECT_FALSE(reader.has_unconsumed(rank.vertex(3).owned()));
}

TEST(ChangeLog, IsTrimmedBehindTheSlowestAndAtItsLimit) {
  OneRank rank({.directed = true, .trackers = 2, .log_limit = 5000});
  ChangeLog::Reader fast(*rank.store.log, 0);
  ChangeLog::Reader slow(*rank.store.log, 1);
  auto const run = [&](int batches, bool slow_too) {
    while (batches-- > 0) {
      flap(rank, 100);
      ASSERT_TRUE(fast.skip_until(rank.position) && (!slow_too || slow.skip_until(rank.position)));
    }
  };
  run(100, true);
  EXPECT_LT(rank.store.log->bytes_held(), 80'000U);
  run(50, false);
  EXPECT_TRUE(slow.on_log());
  run(200, false);
  EXPECT_FALSE(slow.on_log());
  EXPECT_LT(rank.store.log->bytes_held(), 320'000U);
  EXPECT_FALSE(slow.skip_until(Position{11'000}));
  EXPECT_TRUE(slow.skip_until(Position{34'000}));
}

// Each batch turns all arcs on or off. With the small limit a batch overruns the log many times.
TEST(ChangeLog, OfSeveralWritersHasEveryHalfOnceAndStaysBounded) {
  constexpr std::uint64_t kArcs = 6000;
  for (std::uint64_t const limit : {kArcs, std::uint64_t{10}}) {
    OneRank rank({.directed = true, .trackers = 1, .log_limit = limit, .lanes = {4}});
    ChangeLog::Reader reader(*rank.store.log, 0);
    for (int batch = 0; batch < 100; ++batch) {
      ChangeBlock block;
      for (std::uint64_t v = 0; v < kArcs; ++v)
        block.changes.push_back((batch % 2 == 0 ? insertion : deletion)(v, v + 1));
      rank.apply(block);
      std::vector<LoggedHalf> halves;
      ASSERT_EQ(reader.consume_until(rank.position, halves), limit == kArcs);
      ASSERT_LT(rank.store.log->bytes_held(), 800'000U);
      if (limit != kArcs) continue;
      std::vector<int> counts(2 * kArcs);
      for (LoggedHalf const& half : halves) {
        ASSERT_EQ(half.inserted, batch % 2 == 0);
        ++counts.at(half.row.index + half.neighbour.index - int{half.side == Side::out});
      }
      ASSERT_TRUE(counts == std::vector(2 * kArcs, 1));
    }
  }
}

TEST(ChangeLog, AReaderThatIsOvertakenNeverTrustsAWrongEntry) {
  OneRank rank({.directed = true, .trackers = 1, .log_limit = 300});
  flap(rank, 2);
  std::atomic<int> trusted = 0;
  std::atomic<int> overtaken = 0;
  std::jthread const tracker([&](std::stop_token const& stop) {
    ChangeLog::Reader reader(*rank.store.log, 0);
    while (!stop.stop_requested()) {
      Position const position = rank.store.progress.finished();
      bool const placed = reader.skip_until(position);
      while (trusted > overtaken && rank.store.progress.finished() < position + 400 && !stop.stop_requested())
        std::this_thread::yield();
      bool present = !rank.scan(0).empty();
      std::vector<LoggedHalf> later;
      if (!placed || !reader.unconsumed(Owned{0}, later)) {
        ++overtaken;
        continue;
      }
      if (!later.empty()) present = !later.back().inserted;
      ASSERT_EQ(present, number(position) % 2 == 1);
      ++trusted;
    }
  });
  while ((trusted < 50 || overtaken < 50) && !HasFailure()) flap(rank, 100);
}

}  // namespace
}  // namespace freshet::test
