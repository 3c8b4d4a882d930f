// How much a vertex sends, or receives, and how much it usually does. docs/bursts.md has the rules in words.
//
// Times are in half-lives. A *level* is a count of insertions, each of which fades with its age.
#pragma once

#include <algorithm>
#include <cmath>

namespace freshet::bursts {

inline constexpr double kLongMemory = 4000;  // the half-life of what is usual

struct Moment {
  double now = 0;
  double experience = 0;  // how many half-lives the long memory holds by now

  static Moment at(double now) { return {now, kLongMemory * (1 - std::exp2(-now / kLongMemory))}; }
};

// Of one end of an insertion.
struct Reading {
  double level = 0;
  double ratio = 0;  // to the level that its past predicts
  bool is_excessive = false;
};

// Checkpoints hold it as it lies in memory.
class Habit {
 public:
  Habit() = default;

  // Whether it is as good as a new one.
  [[nodiscard]] bool is_forgotten(double now) const { return now > kept_until_; }

  // An excess is at least `least` above what is usual.
  Reading add_insertion(Moment const& moment, double least) {
    double const now = moment.now;
    if (is_forgotten(now)) *this = Habit(now);
    if (now > last_) fade_until(now, least);
    level_ += 1;
    quick_level_ += kQuickness;
    peak_ = std::max(peak_, level_);
    kept_until_ = std::min(std::max(kept_until_, now + kLeastKept) + kKeptForInsertion, now + kLongMemory);

    double const mean = counted_ / (moment.experience + 1);
    // While little is known, a tolerance of ten would let any flood raise its own mean fast enough.
    double const tolerance = std::clamp((moment.experience + 1) / 2, 2.0, kTimesMean);
    if (level_ <= tolerance * mean + kAlwaysUsual) {
      counted_ += 1;
      calm_at_ = now;
    } else if (now - calm_at_ > kLongestExcess) {
      counted_ = level_ * (moment.experience + 1);
      calm_at_ = now;
    }
    double const limit = least + std::max(kTimesMean * mean, kTimesPeak * usual_peak_);
    return {level_, level_ / (mean + kLeastMean), std::min(level_, quick_level_) > limit};
  }

 private:
  static constexpr double kTimesMean = 10;
  static constexpr double kTimesPeak = 2;
  static constexpr double kAlwaysUsual = 10;
  static constexpr double kLeastMean = 0.01;
  static constexpr double kQuickness = 8;
  static constexpr double kPeriod = 12;
  static constexpr double kShareOfLimitLearnt = 0.3;
  static constexpr double kLongestExcess = 150;
  static constexpr double kLeastKept = 6;
  static constexpr double kKeptForInsertion = 2;

  explicit Habit(double now) : last_(now), calm_at_(now), kept_until_(now) {}

  void fade_until(double now, double least) {
    double const fading = std::exp2(last_ - now);
    double const fourth = fading * fading * (fading * fading);
    level_ *= fading;
    quick_level_ *= fourth * fourth;
    counted_ *= std::exp2((last_ - now) / kLongMemory);
    if (double const periods = std::floor(now / kPeriod) - std::floor(last_ / kPeriod); periods > 0) {
      double const limit = least + kTimesPeak * usual_peak_;
      usual_peak_ = std::max(usual_peak_, peak_ <= limit ? peak_ : kShareOfLimitLearnt * limit) *
                    std::exp2(-periods * kPeriod / kLongMemory);
      peak_ = 0;
    }
    last_ = now;
  }

  double last_ = 0;
  double level_ = 0;
  double quick_level_ = 0;  // the same rate, over an eighth of the time, so that an incident ends soon
  double counted_ = 0;      // the insertions that were no excess, in the long memory
  double peak_ = 0;         // of the level, in this period
  double usual_peak_ = 0;   // of earlier periods
  double calm_at_ = 0;
  double kept_until_ = -1;
};

}  // namespace freshet::bursts
