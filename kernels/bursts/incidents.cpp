#include "kernels/bursts/incidents.hpp"

#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace freshet::bursts {
namespace {

std::string side_called(std::uint64_t is_in) { return is_in != 0 ? "in" : "out"; }

}  // namespace

void Peers::add(Name peer) {
  auto count = std::ranges::find(counts_, peer.code, &Count::code);
  if (count == counts_.end()) {
    if (counts_.size() < kCounted) counts_.emplace_back(), texts_.emplace_back();
    count = std::ranges::min_element(counts_, {}, &Count::at_most);
    *count = {peer.code, count->at_most, 0};
    texts_[count - counts_.begin()] = peer.text;
  }
  ++count->at_most;
  ++count->at_least;
}

std::vector<std::string> Peers::chief() const {
  std::vector<std::size_t> order(counts_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return counts_[i].at_least; });
  std::vector<std::string> names;
  for (std::size_t const i : std::span(order).first(std::min(kChief, order.size())))
    names.push_back(Name{counts_[i].code, texts_[i]}.spelling());
  return names;
}

void Peers::save(std::string& bytes) const {
  put<std::uint64_t>(bytes, counts_.size());
  for (std::size_t i = 0; i < counts_.size(); ++i) put(bytes, counts_[i]), put_text(bytes, texts_[i]);
}

void Peers::recall(Unpacker& bytes) {
  for (auto left = bytes.take<std::uint64_t>(); left > 0; --left) {
    counts_.push_back(bytes.take<Count>());
    texts_.emplace_back(bytes.take_text());
  }
}

// A clock that has been set back ends them all.
void Incidents::follow_clock(Instant rise) {
  if (open_.empty() || rise.clock == kNoClock) return;
  bool const is_set_back = rise.clock < open_.back().figures.until;
  for (; !open_.empty() && (is_set_back || rise.clock - open_.front().figures.until > quiet_);
       open_.pop_front()) {
    Open const& first = open_.front();
    if (first.figures.explained == 0) end(first, rise);
    places_.at(first.figures.is_in).erase(Name::of(first.vertex).code);
  }
}

void Incidents::end(Open const& incident, Instant at) {
  auto const& [vertex, figures, peers] = incident;
  std::vector<std::string> const chief = peers.chief();
  Facts fields{{"bursting", false},      {"side", side_called(figures.is_in)},
               {"score", figures.score}, {"since", figures.since},
               {"until", figures.until}, {"changes", figures.changes},
               {"peers", chief}};
  std::string words =
      fmt::format("is calm again, having {} {}, chiefly {} {}", figures.is_in != 0 ? "received" : "sent",
                  figures.changes, figures.is_in != 0 ? "from" : "to", fmt::join(chief, ", "));
  alerts_.push_back({vertex, false, at, figures.is_in, {std::move(fields), std::move(words)}});
  keep({vertex, figures, chief.front()});
  ++ended_;
}

// Finds or makes its entry, which has just had an excess.
Incidents::Open& Incidents::touch(bool is_in, Name vertex, double clock) {
  auto const [place, is_new] = places_.at(is_in ? 1 : 0).try_emplace(vertex.code);
  if (is_new) place->second = open_.insert(open_.end(), {vertex.spelling(), {.is_in = is_in ? 1U : 0U}});
  open_.splice(open_.end(), open_, place->second);
  open_.back().figures.until = clock;
  return open_.back();
}

void Incidents::add(Excess const& excess, Name source, Name target) {
  enum class Claim { none, explained, excessive, incident };
  auto const claim = [&](int side, Name name, Reading const& reading) {
    auto const place = places_.at(side).find(name.code);
    bool const is_known = place != places_.at(side).end();
    return std::pair(is_known && place->second->figures.explained == 0 ? Claim::incident
                     : !reading.is_excessive                           ? Claim::none
                     : is_known                                        ? Claim::explained
                                                                       : Claim::excessive,
                     reading.level);
  };
  auto const of_source = claim(0, source, excess.source);
  auto const of_target = claim(1, target, excess.target);
  bool const is_in = of_target > of_source;
  auto const [weaker, stronger] = std::minmax({of_source.first, of_target.first});
  Name const peer = is_in ? source : target;
  double const clock = excess.at.clock;
  double const score = excess.source.ratio * excess.target.ratio;

  Open& incident = touch(is_in, is_in ? target : source, clock);
  Figures& figures = incident.figures;
  if (stronger == Claim::explained && 2 * ++figures.changes <= figures.explained) return;
  if (stronger != Claim::incident) {
    figures = {figures.is_in, clock, clock, 0, score, 0};
    alerts_.push_back(start_of(incident, excess.at));
    ++total_;
  }
  figures.score = std::max(figures.score, score);
  ++figures.changes;
  incident.peers.add(peer);
  if (weaker == Claim::explained || weaker == Claim::excessive)
    ++touch(!is_in, peer, clock).figures.explained;
}

NamedAlert Incidents::start_of(Open const& incident, Instant at) {
  Figures const& figures = incident.figures;
  return {incident.vertex,
          true,
          at,
          figures.is_in,
          {{{"bursting", true},
            {"side", side_called(figures.is_in)},
            {"score", figures.score},
            {"since", figures.since}},
           fmt::format("{} far more than usual", figures.is_in != 0 ? "receives" : "sends")}};
}

std::vector<NamedAlert> Incidents::list_open() const {
  std::vector<NamedAlert> alerts;
  for (Open const& incident : open_) {
    if (incident.figures.explained == 0) alerts.push_back(start_of(incident, {}));
  }
  return alerts;
}

void Incidents::keep(Ended incident) {
  double const score = incident.figures.score;
  worst_.emplace(score, std::move(incident));
  if (worst_.size() > kMostKept) worst_.erase(std::prev(worst_.end()));
}

Table Incidents::table() const {
  std::vector<std::pair<Ended, bool>> all;
  for (auto const& [vertex, figures, peers] : open_) {
    if (figures.explained == 0) all.push_back({{vertex, figures, peers.chief().front()}, true});
  }
  for (auto const& [score, incident] : worst_) all.emplace_back(incident, false);
  std::ranges::stable_sort(all, std::greater(), [](auto const& each) { return each.first.figures.score; });
  auto const column = [&](char const* title, auto const& cell) {
    std::vector<decltype(cell(Ended{}, false))> cells;
    cells.reserve(all.size());
    for (auto const& [incident, is_open] : all) cells.push_back(cell(incident, is_open));
    return Column{title, std::move(cells)};
  };
  return {
      column("vertex", [](Ended const& each, bool) { return each.vertex; }),
      column("side", [](Ended const& each, bool) { return side_called(each.figures.is_in); }),
      column("score", [](Ended const& each, bool) { return each.figures.score; }),
      column("since", [](Ended const& each, bool) { return each.figures.since; }),
      column("until", [](Ended const& each, bool) { return each.figures.until; }),
      column("changes", [](Ended const& each, bool) { return each.figures.changes; }),
      column("peer", [](Ended const& each, bool) { return each.peer; }),
      column("bursting", [](Ended const& /*each*/, bool is_open) { return std::int64_t{is_open ? 1 : 0}; })};
}

void Incidents::save(std::string& bytes) const {
  put(bytes, total_);
  put(bytes, ended_);
  put<std::uint64_t>(bytes, open_.size());
  for (auto const& [vertex, figures, peers] : open_)
    put_text(bytes, vertex), put(bytes, figures), peers.save(bytes);
  put<std::uint64_t>(bytes, worst_.size());
  for (auto const& [score, each] : worst_)
    put_text(bytes, each.vertex), put(bytes, each.figures), put_text(bytes, each.peer);
}

void Incidents::recall(Unpacker& bytes) {
  total_ += bytes.take<std::int64_t>();
  ended_ += bytes.take<std::int64_t>();
  for (auto left = bytes.take<std::uint64_t>(); left > 0; --left) {
    Open& incident = open_.emplace_back(Open{std::string(bytes.take_text()), bytes.take<Figures>()});
    incident.peers.recall(bytes);
    places_.at(incident.figures.is_in)[Name::of(incident.vertex).code] = std::prev(open_.end());
  }
  for (auto left = bytes.take<std::uint64_t>(); left > 0; --left)
    keep({std::string(bytes.take_text()), bytes.take<Figures>(), std::string(bytes.take_text())});
}

}  // namespace freshet::bursts
