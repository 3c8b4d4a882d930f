#include <freshet/round.hpp>

#include "kernels/graph/readers.hpp"
#include "kernels/rounds/round_options.hpp"
#include "partition/store.hpp"

namespace freshet {

Round::Round(Store const& store, Group& group, RoundOptions const& options)
    : store_(store),
      group_(group),
      directed_(store.options.directed),
      probe_(options.probe),
      on_notice_(options.on_notice),
      on_alerts_(options.on_alerts),
      on_named_alerts_(options.on_named_alerts),
      on_rows_(options.on_rows),
      reads_rows_(options.tape == nullptr || options.log != nullptr),
      readers_(std::make_unique<Readers>(store, options)),
      halo_(group, store),
      team_(options.workers, options.cancelled, [this] { readers_->unpin(); }) {}

Round::~Round() = default;

Mode Round::mode() const { return readers_->mode(); }
bool Round::drops_isolated() const { return readers_->presence() != nullptr; }
Name Round::name(Vertex v) const { return store_.names.name(v); }
Rows& Round::rows(Worker worker) { return readers_->rows(worker); }
Copy const& Round::copy() const { return readers_->copy().value(); }
std::span<LoggedHalf const> Round::changes() const { return readers_->changes(); }
bool Round::wants_witness() const { return readers_->keeps_witness(); }

bool Round::includes(Vertex v) const {
  return readers_->copy() ? copy().picked[v] : !drops_isolated() || readers_->presence()->has(v);
}

void Round::include_only(FunctionRef<bool(Owned)> has_edge) {
  if (drops_isolated()) readers_->presence()->set(*this, has_edge);
}

void Round::notice(std::string const& message) const {
  if (on_notice_) on_notice_(message);
}

void Round::give_alerts(std::vector<Alert> alerts, std::vector<PathStep> steps) {
  readers_->unpin();  // whoever takes them may be slow
  if (on_alerts_) on_alerts_(*this, std::move(alerts), std::move(steps));
}

void Round::give_named_alerts(std::vector<NamedAlert> alerts) {
  readers_->unpin();
  if (on_named_alerts_ && !alerts.empty()) on_named_alerts_(*this, std::move(alerts));
}

void Round::give_rows(Table const& rows) {
  readers_->unpin();
  if (on_rows_) on_rows_(rows);
}

void Round::probe_progress() const {
  if (probe_ != nullptr) probe_->before_progress();
}

void Round::advance(Instant at_most) {
  probe_progress();
  move_to(group_.reduce(earlier(store_.progress.latest(), at_most), earlier));
}

void Round::move_to(Instant agreed) {
  first_ = last_ = agreed.position;
  clock_ = agreed.clock;
  if (!reads_rows_) return;
  cover_ = store_.progress.cover_at(first_);
  halo_.grow(cover_);
  readers_->set_cover(cover_);
}

bool Round::close() {
  if (drops_isolated() && mode() == Mode::live) readers_->presence()->settle(*this);
  bool const has_read = readers_->take_has_read();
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

void Round::for_each_edge(char const* label, FunctionRef<void(Worker, Owned, Neighbours)> visit) {
  readers_->forget_decided();
  for_rows(label, [&](Worker worker, Rows& /*rows*/, Owned u) {
    visit(worker, u, readers_->decide(worker, u).vertices);
  });
}

Table Round::edge_table(bool with_weights) const {
  std::vector<VertexId> sources;
  std::vector<VertexId> targets;
  std::vector<double> weights;
  if (readers_->copy()) {
    for (Owned const u : owned()) {
      WeightedNeighbours const row = copy().rows(Side::out).row(u);
      for (std::size_t i = 0; i < row.vertices.size(); ++i) {
        if (!directed() && id(row.vertices[i]) < id(u)) continue;
        sources.push_back(id(u));
        targets.push_back(id(row.vertices[i]));
        if (with_weights) weights.push_back(row.weight(i));
      }
    }
  }
  readers_->for_each_decided([&](Owned u, Vertex v, double weight) {
    if (with_weights) weights.push_back(weight);
    sources.push_back(id(u));
    targets.push_back(id(v));
  });
  Table table;
  table.push_back({"source", std::move(sources)});
  table.push_back({"target", std::move(targets)});
  if (with_weights) table.push_back({"weight", std::move(weights)});
  return table;
}

}  // namespace freshet
