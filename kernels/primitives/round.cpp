#include "kernels/primitives/round.hpp"

namespace freshet {

Round::Round(Store const& store, Group& group, Options const& options)
    : store_(store),
      group_(group),
      options_(options),
      halo_(group, store),
      team_(options.workers),
      readers_(options.workers) {
  readers_.for_each([&](Readers& readers) {
    readers.live = std::make_unique<LiveRows>(store, options.probe);
    if (options.log != nullptr)
      readers.exact = std::make_unique<ExactRows>(*readers.live, *options.log, directed());
  });
}

void Round::check_cancelled() const {
  if (options_.cancelled != nullptr && options_.cancelled->load(std::memory_order_relaxed)) {
    throw Error("the run was ended");
  }
}

void Round::notice(std::string const& message) const {
  if (options_.on_notice) options_.on_notice(message);
}

void Round::probe_progress() const {
  if (options_.probe != nullptr) options_.probe->before_progress();
}

void Round::advance(Position at_most) {
  probe_progress();
  first_ = last_ = group_.min(std::min(at_most, store_.progress.finished()));
  cover_ = store_.progress.cover_at(first_);
  halo_.grow(cover_);
  readers_.for_each([&](Readers& readers) {
    readers.live->set_cover(cover_);
    if (readers.exact) readers.exact->set_cover(cover_);
  });
}

bool Round::close() {
  bool has_read = false;
  readers_.for_each([&](Readers& readers) { has_read |= std::exchange(readers.has_read, false); });
  if (has_read) probe_progress();
  last_ = group_.max(has_read ? store_.progress.begun() : last_);
  return last_ == first_;
}

bool Round::has_weights() {
  probe_progress();
  return group_.any(store_.weighted.load(std::memory_order_relaxed));
}

std::optional<Owned> Round::find_owned(std::string_view name) const {
  Name const wanted = Name::of(name);
  Epochs::Pin const pin(store_.epochs);
  auto const v = store_.names.find(wanted, wanted.hash());
  if (!v || v->is_ghost() || !cover_.has(*v) || !includes(*v)) return std::nullopt;
  return v->owned();
}

Rows& Round::rows(Worker worker) {
  if (mode_ == Mode::copy) return *readers_[worker].copied;
  if (mode_ == Mode::track) return *readers_[worker].exact;
  return live_rows(worker);
}

LiveRows& Round::live_rows(Worker worker) {
  readers_[worker].has_read = true;
  return *readers_[worker].live;
}

void Round::for_chunks(char const* label, std::int64_t count, std::int64_t grain, Team::Kernel kernel) {
  team_.for_chunks(label, count, grain, [&](Worker worker, std::int64_t from, std::int64_t to) {
    check_cancelled();
    kernel(worker, from, to);
    readers_[worker].live->rest();
  });
}

void Round::for_each_edge(char const* label, FunctionRef<void(Worker, Owned, Neighbours)> visit) {
  constexpr std::int32_t kAhead = 4;
  readers_.for_each([](Readers& readers) { readers.decided.clear(); });
  for_rows(label, [&](Worker worker, Rows& /*rows*/, Owned u) {
    LiveRows& live = live_rows(worker);
    if (u.index + kAhead < cover_.owned) live.prefetch({u.index + kAhead}, Side::out);
    Neighbours const targets = live.primary(u, false).vertices;
    if (options_.witness) {
      for (Vertex const v : targets) readers_[worker].decided.emplace_back(u, v);
    }
    visit(worker, u, targets);
  });
}

Table Round::edge_table(bool with_weights) const {
  std::vector<VertexId> sources;
  std::vector<VertexId> targets;
  std::vector<double> weights;
  if (copy_) {
    for (Owned const u : owned()) {
      WeightedNeighbours const row = copy_->rows(Side::out).row(u);
      for (std::size_t i = 0; i < row.vertices.size(); ++i) {
        if (!directed() && id(row.vertices[i]) < id(u)) continue;
        sources.push_back(id(u));
        targets.push_back(id(row.vertices[i]));
        if (with_weights) weights.push_back(row.weight(i));
      }
    }
  }
  for (int worker = 0; worker < team_.size(); ++worker) {
    for (auto const& [u, v] : readers_[Worker{worker}].decided) {
      sources.push_back(id(u));
      targets.push_back(id(v));
    }
  }
  Table table;
  table.push_back({"source", std::move(sources)});
  table.push_back({"target", std::move(targets)});
  if (with_weights) table.push_back({"weight", std::move(weights)});
  return table;
}

void Round::use_copy(Copy copy) {
  copy_ = std::move(copy);
  readers_.for_each([&](Readers& readers) { readers.copied = std::make_unique<CopiedRows>(*copy_); });
  mode_ = Mode::copy;
}

void Round::unpin() {
  readers_.for_each([](Readers& readers) { readers.live->rest(); });
}

void Round::rest() {
  unpin();
  readers_.for_each([](Readers& readers) {
    readers.copied.reset();
    readers.decided = {};
  });
  copy_.reset();
  mode_ = Mode::live;
}

}  // namespace freshet
