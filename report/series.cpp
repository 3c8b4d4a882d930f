#include "report/series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace freshet::report {

void Series::add(double from, double to, double value, double weight) {
  append({from, to, value, value, value * weight, weight, 1});
  while (buckets_.size() > kMostBuckets) {
    width_ *= 2;
    for (Bucket const& bucket : std::exchange(buckets_, {})) append(bucket);
  }
}

void Series::append(Bucket const& bucket) {
  if (buckets_.empty() || std::floor(bucket.from / width_) > std::floor(buckets_.back().from / width_)) {
    return buckets_.push_back(bucket);
  }
  Bucket& last = buckets_.back();
  last.to = std::max(last.to, bucket.to);
  last.least = std::min(last.least, bucket.least);
  last.most = std::max(last.most, bucket.most);
  last.weighted_sum += bucket.weighted_sum;
  last.weight += bucket.weight;
  last.count += bucket.count;
}

}  // namespace freshet::report
