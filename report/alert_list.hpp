// One analysis's alerts, each once however often the run was resumed, and the sets of vertices that they tell
// of.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "io/event_log.hpp"

namespace freshet::report {

class AlertList {
 public:
  // The run starts, or resumes, at this position. What came after it is undone, unless it comes again.
  void start(std::uint64_t position);
  // Another analysis takes the label, with a set of its own.
  void replace();
  void add(event_log::Json event);
  // After the alerts of a round.
  void end_round(event_log::Json const& result);

  // Of the alerts that it keeps, as JSON.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void drop_oldest();

  // Adds all but the alerts themselves, which are too many to hold as values.
  void describe(event_log::Json& analysis) const;
  [[nodiscard]] std::string as_json() const;

 private:
  enum class Change { gain, loss, none };
  struct Kept {
    std::uint64_t position;
    Change change;
    std::string json;
  };
  using Member = std::pair<std::string, std::string>;  // a vertex, and the `side` that an alert may give
  using Names = std::set<Member>;

  bool is_about_target(event_log::Json const& alert);
  void keep(event_log::Json alert, Change change);
  void apply(Member const& member, Change change);

  std::deque<Kept> kept_;
  std::size_t bytes_ = 0;
  std::uint64_t left_out_ = 0;
  std::size_t former_ = 0;  // so many of the first are of an analysis that had the label before
  std::multimap<std::pair<Member, Change>, std::string> undone_;
  Names members_;
  std::set<std::string> targets_;  // which are no news, and no members
  std::optional<Names> at_start_;
  std::optional<Names> unconfirmed_;  // in round 0 of a resume: the members that it has yet to list
  std::string state_;                 // the field that says whether a vertex is a member
};

}  // namespace freshet::report
