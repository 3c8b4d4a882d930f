#include "partition/repeats.hpp"

#include <algorithm>
#include <array>

namespace freshet {

char const* spelling_of(Repeat repeat) {
  return std::array{"last", "sum", "min", "max"}.at(static_cast<std::size_t>(repeat));
}

double combined(Repeat repeat, double held, double weight) {
  if (repeat == Repeat::sum) return held + weight;
  return repeat == Repeat::last  ? weight
         : repeat == Repeat::min ? std::min(held, weight)
                                 : std::max(held, weight);
}

Repeats::Half::Half(Name row, Name neighbour, Side side)
    : row_(row.code),
      neighbour_(neighbour.code),
      row_bytes_(static_cast<std::uint32_t>(row.text.size())),
      side_(side),
      texts_(std::string(row.text).append(neighbour.text)) {}

double Repeats::add(Half const& half, EdgeValues const& held, double weight, double time, double horizon) {
  if (time <= horizon) return held.weight;
  std::lock_guard const lock(mutex_);
  save(half);
  auto const [entry, is_new] = lists_.try_emplace(half);
  List& list = entry->second;
  if (is_new) {
    list.oldest = queue_.end();
    insert(list, held.weight, held.time);
  }
  insert(list, weight, time);
  return settle(entry->first, list, horizon);
}

void Repeats::insert(List& list, double weight, double time) const {
  Insertions& all = list.insertions;
  if (repeat_ == Repeat::sum) {
    double& of_time = all.try_emplace(all.end(), time, 0)->second;
    list.sum.add(-of_time);
    list.sum.add(of_time += weight);
    return;
  }
  auto const is_as_good = [&](double a, double b) { return combined(repeat_, a, b) == a; };
  auto const later = all.lower_bound(time);
  if (later != all.end() && is_as_good(later->second, weight)) return;
  auto const fresh = all.insert_or_assign(later, time, weight);
  while (fresh != all.begin() && is_as_good(weight, std::prev(fresh)->second)) all.erase(std::prev(fresh));
}

// Drops what has left, and queues the list for its oldest insertion. Returns its weight.
double Repeats::settle(Half const& half, List& list, double horizon) {
  Insertions& all = list.insertions;
  for (; all.size() > 1 && all.begin()->first <= horizon; all.erase(all.begin())) {
    if (repeat_ == Repeat::sum) list.sum.add(-all.begin()->second);
  }
  double due = kNoTime;  // the last one leaves with its edge
  if (all.size() > 1) due = all.begin()->first;
  if (list.oldest == queue_.end() || list.oldest->first != due) {
    if (list.oldest != queue_.end()) queue_.erase(list.oldest);
    list.oldest = due == kNoTime ? queue_.end() : queue_.emplace(due, &half);
  }
  return repeat_ == Repeat::sum ? list.sum.value() : all.begin()->second;
}

void Repeats::forget(Half const& half) {
  auto const entry = lists_.find(half);
  if (entry == lists_.end()) return;
  std::lock_guard const lock(mutex_);
  save(half);
  if (entry->second.oldest != queue_.end()) queue_.erase(entry->second.oldest);
  lists_.erase(entry);
}

void Repeats::expire(double horizon, FunctionRef<void(Half const&, double)> reweigh) {
  while (!queue_.empty() && queue_.begin()->first <= horizon) {
    Half const& half = *queue_.begin()->second;
    std::lock_guard const lock(mutex_);
    save(half);
    reweigh(half, settle(half, lists_.at(half), horizon));
  }
}

// Before its list changes.
void Repeats::save(Half const& half) {
  if (!saving_) return;
  auto const [before, is_new] = before_.try_emplace(half);
  if (auto const entry = lists_.find(half); is_new && entry != lists_.end())
    before->second = entry->second.insertions;
}

void Repeats::start_saving() { saving_ = true; }

void Repeats::end_saving() {
  std::lock_guard const lock(mutex_);
  saving_ = false;
  before_ = {};
}

Repeats::Insertions Repeats::saved(Half const& half) const {
  std::lock_guard const lock(mutex_);
  if (auto const before = before_.find(half); before != before_.end()) return before->second;
  auto const entry = lists_.find(half);
  return entry == lists_.end() ? Insertions() : entry->second.insertions;
}

}  // namespace freshet
