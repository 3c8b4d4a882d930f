#include "kernels/graph/readers.hpp"

#include "partition/store.hpp"

namespace freshet {

Readers::Readers(Store const& store, int workers, ChangeLog::Reader const* log, Probe* probe, bool witness)
    : own_(workers), keeps_witness_(witness) {
  own_.for_each([&](Own& own) {
    own.live.emplace(store, probe);
    if (log != nullptr) own.exact.emplace(*own.live, *log, store.options.directed);
  });
}

Rows& Readers::rows(Worker worker) {
  if (mode_ == Mode::copy) return copied(worker);
  if (mode_ == Mode::track) return exact(worker);
  return live(worker);
}

Neighbours Readers::decide(Worker worker, Owned u) {
  constexpr std::int32_t kAhead = 4;
  LiveRows& rows = live(worker);
  if (u.index + kAhead < cover_.owned) rows.prefetch({u.index + kAhead}, Side::out);
  Neighbours const targets = rows.primary(u, false).vertices;
  if (keeps_witness_) {
    for (Vertex const v : targets) own_[worker].decided.emplace_back(u, v);
  }
  if (presence_) presence_->mark(u, targets);
  return targets;
}

void Readers::set_cover(Cover cover) {
  cover_ = cover;
  if (presence_) presence_->forget(cover);
  own_.for_each([&](Own& own) {
    own.aliases.forget();
    own.live->set_cover(cover);
    if (own.exact) own.exact->set_cover(cover);
  });
}

std::vector<LoggedHalf>& Readers::use_log() {
  mode_ = Mode::track;
  changes_.clear();
  return changes_;
}

void Readers::use_copy(Copy copy) {
  copy_ = std::move(copy);
  own_.for_each([&](Own& own) { own.copied.emplace(*copy_); });
  mode_ = Mode::copy;
}

bool Readers::take_has_read() {
  bool has_read = false;
  own_.for_each([&](Own& own) { has_read |= std::exchange(own.has_read, false); });
  return has_read;
}

void Readers::forget_decided() {
  if (presence_) presence_->unmark();
  own_.for_each([](Own& own) { own.decided.clear(); });
}

void Readers::for_each_decided(FunctionRef<void(Owned, Vertex)> visit) {
  own_.for_each([&](Own const& own) {
    for (auto const& [u, v] : own.decided) visit(u, v);
  });
}

void Readers::unpin() {
  own_.for_each([](Own& own) { own.live->unpin(); });
}

void Readers::release() {
  unpin();
  own_.for_each([](Own& own) {
    own.copied.reset();
    own.decided = {};
  });
  copy_.reset();
  mode_ = Mode::live;
}

}  // namespace freshet
