#include "report/series.hpp"

#include <gtest/gtest.h>

namespace freshet::report {
namespace {

TEST(Series, KeepsEveryValueOfAShortRun) {
  Series series;
  for (int i = 0; i < 1000; ++i) series.add(i * 0.001, i);
  ASSERT_EQ(series.buckets().size(), 1000U);
  EXPECT_EQ(series.buckets()[7].mean(), 7);
}

TEST(Series, ThinsALongRunAndKeepsItsPeaksInPlace) {
  Series series;
  for (int i = 0; i < 200'000; ++i) series.add(i, i + 0.5, i == 12'345 ? 900 : i == 150'001 ? 1 : 10);
  EXPECT_LE(series.buckets().size(), Series::kMostBuckets);
  EXPECT_GE(series.buckets().size(), Series::kMostBuckets / 2);
  std::uint64_t count = 0;
  for (Series::Bucket const& bucket : series.buckets()) {
    count += bucket.count;
    EXPECT_EQ(bucket.most, bucket.from <= 12'345 && 12'345 < bucket.to ? 900 : 10);
    EXPECT_EQ(bucket.least, bucket.from <= 150'001 && 150'001 < bucket.to ? 1 : 10);
  }
  EXPECT_EQ(count, 200'000U);
}

TEST(Series, WeighsTheMeanOfValuesThatShareABucket) {
  Series series;
  series.add(5, 6, 10, 3);
  series.add(4, 9, 50, 1);
  ASSERT_EQ(series.buckets().size(), 1U);
  EXPECT_EQ(series.buckets()[0].mean(), 20);
  EXPECT_EQ(series.buckets()[0].to, 9);
}

}  // namespace
}  // namespace freshet::report
