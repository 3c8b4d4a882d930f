#include "engine/rounds/added_analyses.hpp"

#include <fmt/format.h>

#include "io/checkpoint/added.hpp"

namespace freshet {

// Followers are connected last, when it is settled which analyses there are.
std::vector<std::string> AddedAnalyses::bring_back() {
  if (!options_.resume) return {};
  std::vector<std::string> texts;
  group_.together([&] {
    if (group_.is_root()) texts = read_added(options_.checkpoint);
  });
  texts.resize(group_.from_root(texts.size()));
  std::vector<std::string> notices;
  auto const leave_out = [&](std::string const& text, char const* reason) {
    not_brought_back_.push_back(text);
    notices.push_back(fmt::format("{} had been added, and is not brought back: {}", text, reason));
  };
  for (std::string& text : texts) {
    text = group_.broadcast(text);
    if (std::ranges::count(options_.analyses, text) > 0) continue;
    try {
      group_.together([&] {
        AnalysisPlan made = analyses_.plan(text, true);
        if (Member* const replaced = analyses_.find(made.label)) {
          notices.push_back(
              fmt::format("{} had been added, and again takes the place of {}", text, replaced->text));
          analyses_.remove(*replaced);
        }
        analyses_.enrol(std::move(made), true);
      });
    } catch (SharedFailure const& failure) {
      leave_out(text, failure.what());
    }
  }
  for (auto next = analyses_.members().begin(); next != analyses_.members().end();) {
    Member& member = *next++;
    try {
      analyses_.connect(member.plan.value());
    } catch (UsageError const& error) {
      if (!member.was_added) throw;
      leave_out(member.text, error.what());
      analyses_.remove(member);
    }
  }
  return notices;
}

void AddedAnalyses::save() {
  if (options_.checkpoint.empty()) return;
  std::erase_if(not_brought_back_, [&](std::string const& text) {
    Member const* const member = analyses_.find(label_in(text));
    return member != nullptr && member->was_added;
  });
  std::vector<std::string> added = not_brought_back_;
  std::vector<std::string> exact;
  for (Member const& member : analyses_.members()) {
    if (!member.removals.empty()) continue;
    if (member.was_added) added.push_back(member.text);
    if (member.slot.alerts == Alerts::exact && member.needs.positions) exact.push_back(member.text);
  }
  group_.together([&] {
    if (!group_.is_root()) return;
    write_added(options_.checkpoint, added);
    keeper_.value().watch(exact, control_.finished());
  });
}

}  // namespace freshet
