#include "kernels/bursts/scorer.hpp"

#include <fmt/format.h>

#include "kernels/graph/readers.hpp"

namespace freshet::bursts {
namespace {

constexpr double kHalfLivesInWindow = 6;
constexpr double kUsualHalfLife = 600;

// These are in half-lives. A longer silence of the whole stream counts as so long, and so does a clock that
// is set back.
constexpr double kLongestSilence = 12;
constexpr double kBetweenSweeps = 4;

}  // namespace

Scorer::Scorer(Setup& setup, double least)
    : half_life_(setup.keys.duration("half_life")
                     .value_or(setup.window ? setup.window->length() / kHalfLivesInWindow : kUsualHalfLife)),
      least_(least) {
  if (!(half_life_ > 0 && std::isfinite(half_life_))) setup.keys.refuse("half_life must be above 0");
}

void Scorer::add_facts(Facts& facts) const {
  facts.emplace_back("half_life", half_life_);
  if (course_ && course_->is_whole != 0)
    facts.emplace_back("learns_since", static_cast<std::int64_t>(number(course_->since)));
}

void Scorer::start(Round& round) {
  Position const position = round.readers().tape().position();
  std::uint64_t const keys = round.readers().ignored().digest() + std::bit_cast<std::uint64_t>(least_);
  if (!course_) course_ = {position, position, keys};
  if (course_->position != position || course_->keys != keys || has_other_past_) course_->is_whole = 0;
  course_->position = position;
  course_->keys = keys;
  if (std::exchange(has_other_past_, false))
    round.notice("its half_life is not the checkpoint's, so it learns afresh what is usual");
}

void Scorer::follow_clock(std::span<Instant const> rises) {
  Course& course = course_.value();
  moments_.clear();
  for (auto const [position, clock] : rises) {
    if (clock != kNoClock) {
      double const silence = clock - course.clock;
      if (course.clock == kNoClock) {
        course.origin = clock;
      } else if (silence < 0 || silence > kLongestSilence * half_life_) {
        course.origin = clock - (course.clock - course.origin + kLongestSilence * half_life_);
      }
      course.clock = clock;
    }
    moments_.push_back(
        Moment::at(course.clock == kNoClock ? 0 : (course.clock - course.origin) / half_life_));
  }
}

void Scorer::score(Round& round, Tape::Stretch const& stretch) {
  constexpr std::size_t kAhead = 8;
  std::span const all(stretch.insertions);
  Rank const rank = round.group().rank();
  NameSet const& ignored = round.readers().ignored();
  follow_clock(stretch.rises);
  for (std::vector<Reading>& readings : readings_) readings.assign(all.size(), {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i + kAhead < all.size()) {
      habits_[0].prefetch(key_of(all[i + kAhead].source));
      habits_[1].prefetch(key_of(all[i + kAhead].target));
    }
    Tape::Insertion const& next = all[i];
    if (next.is_void || stretch.rises[next.rise].clock == kNoClock || ignored.contains(next.source) ||
        ignored.contains(next.target))
      continue;
    Moment const& moment = moments_[next.rise];
    if (next.source_owner == rank)
      readings_[0][i] = habits_[0][key_of(next.source)].add_insertion(moment, least_);
    if (next.target_owner == rank)
      readings_[1][i] = habits_[1][key_of(next.target)].add_insertion(moment, least_);
  }
  pass_to_sources(round.group(), all, readings_[1]);
  course_.value().position = stretch.end;
  if (moments_.back().now - swept_at_ > kBetweenSweeps) forget(moments_.back().now);
  if (!has_told_of_times_) tell_of_times(round, stretch);
}

// Each insertion keeps a habit for a few half-lives, so it has paid for these sweeps too.
void Scorer::forget(double now) {
  swept_at_ = now;
  for (Habits& habits : habits_) {
    std::vector<std::pair<std::uint64_t, Habit>> kept;
    habits.for_each([&](std::uint64_t key, Habit const& habit) {
      if (!habit.is_forgotten(now)) kept.emplace_back(key, habit);
    });
    if (4 * kept.size() <= 3 * habits.size()) (habits = {}).add_all(std::move(kept));
  }
}

// By the insertions of rank 0, which gives the notices.
void Scorer::tell_of_times(Round& round, Tape::Stretch const& stretch) {
  for (Tape::Insertion const& each : stretch.insertions) {
    double const clock = stretch.rises[each.rise].clock;
    if (each.is_void || (clock != kNoClock && each.time >= clock - kHalfLivesInWindow * half_life_)) continue;
    has_told_of_times_ = true;
    return round.notice(
        clock == kNoClock
            ? "lines without times have a burst score of 0; --columns can name their column"
            : fmt::format("the line at position {} is {} s behind the clock, and counts as if it came then; "
                          "--order time sorts files",
                          number(each.position), clock - each.time));
  }
}

void Scorer::save(std::string& bytes) const {
  put(bytes, course_ ? half_life_ : 0);
  if (!course_) return;
  put(bytes, *course_);
  for (Habits const& habits : habits_) {
    put<std::uint64_t>(bytes, habits.size());
    habits.for_each([&](std::uint64_t key, Habit const& habit) { put(bytes, key), put(bytes, habit); });
  }
}

void Scorer::recall(Unpacker& bytes, Rank rank, int ranks) {
  auto const half_life = bytes.take<double>();
  if (half_life == 0) return;
  has_other_past_ = half_life != half_life_;
  auto const course = bytes.take<Course>();
  if (!has_other_past_) course_ = course;
  for (Habits& habits : habits_) {
    std::vector<std::pair<std::uint64_t, Habit>> mine;
    for (auto left = bytes.take<std::uint64_t>(); left > 0; --left) {
      auto const key = bytes.take<std::uint64_t>();
      auto const habit = bytes.take<Habit>();
      if (!has_other_past_ && owner_of(Name{key, {}}, ranks) == rank) mine.emplace_back(key, habit);
    }
    habits.add_all(std::move(mine));
  }
}

}  // namespace freshet::bursts
