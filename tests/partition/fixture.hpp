// A store on one rank, fed by hand.
#pragma once

#include <algorithm>
#include <vector>

#include "partition/writer.hpp"

namespace freshet::test {

inline Change insertion(std::uint64_t u, std::uint64_t v) { return {{u}, {v}, Op::insert}; }
inline Change deletion(std::uint64_t u, std::uint64_t v) { return {{u}, {v}, Op::remove}; }

struct OneRank {
  explicit OneRank(StoreOptions const& options = {}) : store(options) { writer.finish_loading(); }

  void apply(ChangeBlock block) {
    std::uint32_t index = 0;
    for (Change& change : block.changes) change.index = index++;
    writer.stage(block, position);
    position = position + block.changes.size();
    writer.begin(position);
    writer.apply_until(position);
    writer.finish();
  }

  [[nodiscard]] Vertex vertex(std::uint64_t name) const {
    Epochs::Pin const pin(store.epochs);
    return store.names.find(Name{name}, Name{name}.hash()).value();
  }

  // The names in a row, sorted. Any thread may call it.
  [[nodiscard]] std::vector<std::uint64_t> scan(std::uint64_t name, Side side = Side::out) const {
    Cover const cover = store.progress.cover_at(store.progress.finished());
    Epochs::Pin const pin(store.epochs);
    Row const row = store.rows(side).row(vertex(name).owned());
    std::vector<Vertex> found(row.size());
    found.resize(simd::Best::select(row.slots(), row.size(), {cover, false}, found.data()));
    std::vector<std::uint64_t> names(found.size());
    std::ranges::transform(found, names.begin(), [&](Vertex v) { return store.names.name(v).code; });
    std::ranges::sort(names);
    return names;
  }

  Store store;
  Writer writer{store, std::nullopt, store.options.lanes.count};
  Position position{};
};

}  // namespace freshet::test
