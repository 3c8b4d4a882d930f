#include "kernels/graph/readers.hpp"

#include "partition/store.hpp"

namespace freshet {

Readers::Readers(Store const& store, int workers, ChangeLog::Reader const* log, Probe* probe, bool witness)
    : workers_(workers), keeps_witness_(witness) {
  workers_.for_each([&](WorkerState& state) {
    state.live.emplace(store, probe);
    if (log != nullptr) state.exact.emplace(*state.live, *log);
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

void Readers::set_cover(Cover cover) {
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
  if (!as_revisions) return log.consume_until(position, changes_);
  if (!log.consume_until(position, revisions_)) return false;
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
