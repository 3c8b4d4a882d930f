// /open: the set of each analysis that has one.
#pragma once

#include <map>
#include <memory>

#include "engine/http/open_set.hpp"
#include "engine/output/alert_json.hpp"

namespace freshet {

class OpenSets {
 public:
  using ByLabel = std::map<std::string, std::shared_ptr<OpenSet>>;

  // From the publisher's thread, which alone changes the map, and so reads it without the lock.
  void note(Event const& event) {
    if (auto const* const alert = std::get_if<AlertEvent>(&event)) {
      if (tells_of_set(*alert)) labelled(alert->analysis).note(*alert);
    } else if (auto const* const result = std::get_if<ResultEvent>(&event)) {
      labelled(result->analysis).note(*result);
    } else if (auto const* const notice = std::get_if<NoticeEvent>(&event)) {
      std::lock_guard const lock(mutex_);
      sets_.erase(notice->removed);
    }
  }

  // From any thread: those that are ready.
  [[nodiscard]] ByLabel ready() const {
    std::lock_guard const lock(mutex_);
    ByLabel ready = sets_;
    std::erase_if(ready, [](auto const& each) { return !each.second->is_ready(); });
    return ready;
  }

 private:
  OpenSet& labelled(std::string const& label) {
    if (auto const known = sets_.find(label); known != sets_.end()) return *known->second;
    std::lock_guard const lock(mutex_);
    return *(sets_[label] = std::make_shared<OpenSet>());
  }

  mutable std::mutex mutex_;
  ByLabel sets_;
};

}  // namespace freshet
