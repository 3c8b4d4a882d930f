// Values over time, in bounded memory. Neighbours in time are merged, and their extremes kept.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace freshet::report {

class Series {
 public:
  static constexpr std::size_t kMostBuckets = 1000;

  struct Bucket {
    double from;
    double to;
    double least;
    double most;
    double weighted_sum;
    double weight;
    std::uint64_t count;

    [[nodiscard]] double mean() const { return weighted_sum / weight; }
  };

  // A value that held from `from` to `to`. One that comes out of order joins the latest bucket.
  void add(double from, double to, double value, double weight = 1);
  void add(double time, double value) { add(time, time, value); }

  [[nodiscard]] std::span<Bucket const> buckets() const { return buckets_; }

 private:
  void append(Bucket const& bucket);

  std::vector<Bucket> buckets_;
  double width_ = 1e-6;  // values that begin within the same multiple of this share a bucket
};

}  // namespace freshet::report
