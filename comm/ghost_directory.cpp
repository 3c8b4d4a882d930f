#include "comm/ghost_directory.hpp"

#include <limits>

#include "partition/store.hpp"

namespace freshet {
namespace {

template <class T>
void reserve(Halo::List<T>& list, std::size_t size) {
  if (list.array && size <= list.array->size()) return;
  auto larger = std::make_shared<Array<T>>(size + size / 4);
  std::ranges::copy(list.first(list.size), larger->data());
  list.data = larger->data();
  list.array = std::move(larger);
}

// New elements are zero.
template <class T>
void lengthen(Halo::List<T>& list, std::size_t size) {
  reserve(list, size);
  list.size = size;
}

template <class T>
void append(Halo::List<T>& list, T const& item) {
  lengthen(list, list.size + 1);
  list.data[list.size - 1] = item;
}

}  // namespace

GhostDirectory& GhostDirectory::of(Store const& store) {
  std::call_once(store.has_ghost_directory,
                 [&] { store.ghost_directory = std::make_shared<GhostDirectory>(store.options.ranks); });
  return *store.ghost_directory;
}

Halo::Directory GhostDirectory::arrays() const {
  std::lock_guard const lock(mutex_);
  return arrays_;
}

void GhostDirectory::add_ghosts(std::int32_t first, std::span<VertexId const> ids, std::int32_t expected) {
  std::lock_guard const lock(mutex_);
  // Owners are by hash, so a rank has about as many mirrors as ghosts.
  reserve(arrays_.ids, expected);
  reserve(arrays_.links, expected);
  auto const others = static_cast<std::size_t>(arrays_.ghosts.end() - arrays_.ghosts.begin() - 1);
  for (PerRank<Halo::List<Vertex>>* const lists : {&arrays_.ghosts, &arrays_.mirrored}) {
    for (Halo::List<Vertex>& list : *lists) {
      if (list.size > 0) reserve(list, expected / others);
    }
  }
  for (std::size_t ordinal = arrays_.ids.size; ordinal < first + ids.size(); ++ordinal) {
    append(arrays_.ids, ids[ordinal - first]);
    append(arrays_.ghosts[ids[ordinal - first].owner], ghost(static_cast<std::int32_t>(ordinal)));
  }
}

void GhostDirectory::add_mirrors(std::int32_t owned, std::span<Mirrored const> mirrors) {
  std::lock_guard const lock(mutex_);
  last_link_.resize(std::max<std::size_t>(last_link_.size(), owned));
  lengthen(arrays_.first_link, last_link_.size());
  for (auto const& [v, mirror, place] : mirrors) {
    if (place < arrays_.mirrored[mirror.rank].size) continue;
    if (arrays_.links.size == std::numeric_limits<std::uint32_t>::max() - 1)
      throw Error("a rank has too many mirrors");
    append(arrays_.mirrored[mirror.rank], Vertex(v));
    append(arrays_.links, {mirror, 0});
    auto const link = static_cast<std::uint32_t>(arrays_.links.size);
    std::uint32_t const last = std::exchange(last_link_[v.index], link);
    std::atomic_ref(last == 0 ? arrays_.first_link.data[v.index] : arrays_.links.data[last - 1].next)
        .store(link, std::memory_order_relaxed);
  }
}

}  // namespace freshet
