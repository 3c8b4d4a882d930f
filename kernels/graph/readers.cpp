#include "kernels/graph/readers.hpp"

#include "partition/store.hpp"

namespace freshet {

namespace {

NameSet const& no_names() {
  static NameSet const none;
  return none;
}

}  // namespace

Readers::Readers(Store const& store, RoundOptions const& options)
    : store_(store),
      tape_(options.tape),
      ignored_(options.ignored != nullptr ? *options.ignored : no_names()),
      workers_(options.workers),
      keeps_witness_(options.witness) {
  workers_.for_each([&](WorkerState& state) {
    state.live.emplace(store, options.probe);
    if (!ignored_.is_empty()) state.live->hide(is_ignored_);
    if (options.log != nullptr) state.exact.emplace(*state.live, *options.log);
  });
}

Rows& Readers::rows(Worker worker) {
  if (mode_ == Mode::copy) return copied(worker);
  if (mode_ == Mode::track) return exact(worker);
  return live(worker);
}

ValuedRow Readers::valued(Worker worker, Owned v, Side side) {
  if (mode_ != Mode::copy)
    return mode_ == Mode::track ? exact(worker).valued(v, side) : live(worker).valued(v, side);
  WeightedNeighbours const row = copy_.value().rows(side).row(v);
  std::vector<ValuedHalf>& halves = workers_[worker].copied_row;
  halves.resize(row.vertices.size());
  for (std::size_t i = 0; i < halves.size(); ++i) halves[i] = {row.vertices[i], {row.weight(i)}};
  return halves;
}

WeightedNeighbours Readers::decide(Worker worker, Owned u, bool with_weights) {
  constexpr std::int32_t kAhead = 4;
  LiveRows& rows = live(worker);
  if (u.index + kAhead < cover_.owned) rows.prefetch({u.index + kAhead}, Side::out);
  WeightedNeighbours const edges = rows.primary(u, with_weights);
  if (keeps_witness_) {
    for (std::size_t i = 0; i < edges.vertices.size(); ++i)
      workers_[worker].decided.push_back({u, edges.vertices[i], edges.weight(i)});
  }
  if (presence_) presence_->mark(u, edges.vertices);
  return edges;
}

void Readers::mark_ignored(Cover cover) {
  std::int32_t const ghosts = is_ignored_.cover().ghosts;
  auto const mark = [&](Vertex v) { is_ignored_[v] = ignored_.contains(store_.names.name(v)); };
  for (Owned const v : is_ignored_.grow(cover)) mark(v);
  for (std::int32_t next = ghosts; next < cover.ghosts; ++next) mark(ghost(next));
}

void Readers::set_cover(Cover cover) {
  if (!ignored_.is_empty()) mark_ignored(cover);
  cover_ = cover;
  if (presence_) presence_->forget(cover);
  workers_.for_each([&](WorkerState& state) {
    state.aliases.forget();
    state.exact ? state.exact->restart(cover) : state.live->set_cover(cover);
  });
}

void Readers::use_log() {
  mode_ = Mode::track;
  changes_.clear();
  revisions_.clear();
}

bool Readers::take_changes(ChangeLog::Reader& log, Position position, bool as_revisions) {
  if (!(as_revisions ? log.consume_until(position, revisions_) : log.consume_until(position, changes_)))
    return false;
  if (!ignored_.is_empty()) {
    auto const is_hidden = [&](LoggedHalf const& half) {
      return is_ignored_[half.row] || is_ignored_[half.neighbour];
    };
    std::erase_if(changes_, is_hidden);
    std::erase_if(revisions_, [&](Revision const& each) { return !each.is_birth() && is_hidden(each.half); });
  }
  for (Revision const& revision : revisions_) {
    if (!revision.lasts && !revision.is_birth()) changes_.push_back(revision.half);
  }
  return true;
}

void Readers::use_copy(Copy copy) {
  copy_ = std::move(copy);
  workers_.for_each([&](WorkerState& state) { state.copied.emplace(*copy_); });
  mode_ = Mode::copy;
}

bool Readers::take_has_read() {
  bool has_read = false;
  workers_.for_each([&](WorkerState& state) { has_read |= std::exchange(state.has_read, false); });
  return has_read;
}

void Readers::forget_decided() {
  if (presence_) presence_->unmark();
  workers_.for_each([](WorkerState& state) { state.decided.clear(); });
}

void Readers::for_each_decided(FunctionRef<void(Owned, Vertex, double)> visit) {
  workers_.for_each([&](WorkerState const& state) {
    for (auto const& [u, v, weight] : state.decided) visit(u, v, weight);
  });
}

void Readers::unpin() {
  workers_.for_each([](WorkerState& state) { state.live->unpin(); });
}

void Readers::release() {
  unpin();
  workers_.for_each([](WorkerState& state) {
    state.copied.reset();
    state.decided = {};
  });
  copy_.reset();
  mode_ = Mode::live;
}

}  // namespace freshet
