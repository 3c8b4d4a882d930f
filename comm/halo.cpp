#include <freshet/halo.hpp>

#include "comm/ghost_directory.hpp"
#include "partition/store.hpp"

namespace freshet {
namespace {

constexpr std::size_t kNamesAhead = 16;

// So that the messages take little memory, and analyses that grow at once gain from each other's work.
std::int32_t most_asked_at_once(Cover cover) {
  return std::max({1 << 13, cover.ghosts / 64, cover.owned / 4});
}

// A ghost, and its place among those of its owner.
struct GhostPlace {
  static constexpr std::uint64_t kKnown = ~std::uint64_t{0};

  Vertex ghost;
  std::uint32_t place;
  PackedName name{kKnown};

  [[nodiscard]] bool is_asked_for() const { return name.word != kKnown; }
};

struct Growth {
  bool goes_on = false;  // some rank's Halo does not yet cover all
  bool grows = false;
  bool asks = false;  // for ghosts that its directory lacks
  bool has_texts = false;

  Growth operator+(Growth other) const {
    return {goes_on || other.goes_on, grows || other.grows, asks || other.asks, has_texts || other.has_texts};
  }
};

}  // namespace

Halo::Halo(Group& group, Store const& store)
    : group_(group),
      store_(store),
      directory_(group.size()),
      ghosts_(group.size()),
      mirrored_(group.size()),
      last_mirror_(group.size()),
      mail_(group.size()) {}

void Halo::grow(Cover cover) {
  if (group_.size() == 1) return;
  while (grow_some(cover)) {
  }
}

// Each owner hears of the last of its ghosts that the directory has, and of those that it lacks with their
// names. It enters those before it answers, so whatever a rank's directory has, the owners' have too.
bool Halo::grow_some(Cover cover) {
  GhostDirectory& shared = GhostDirectory::of(store_);
  if (cover != cover_) directory_ = shared.arrays();
  std::int32_t const known = std::min(cover.ghosts, static_cast<std::int32_t>(directory_.ids.size));
  std::int32_t const end = std::min(cover.ghosts, known + most_asked_at_once(cover));

  PerRank<std::uint32_t> counts(group_.size());
  Mail<GhostPlace> places(group_.size());
  for (Rank const owner : group_.ranks()) counts[owner] = static_cast<std::uint32_t>(ghosts_[owner].size());
  for (std::int32_t ordinal = cover_.ghosts; ordinal < known; ++ordinal) {
    Rank const owner = id(ghost(ordinal)).owner;
    places.out[owner].assign(1, {ghost(ordinal), counts[owner]++});
  }
  PerRank<TextPool> pools(group_.size());
  bool has_texts = false;
  std::vector<VertexId> ids;
  for (std::int32_t ordinal = known; ordinal < end; ++ordinal) {
    Name const name = store_.names.name(ghost(ordinal));
    Rank const owner = ids.emplace_back(VertexId{{}, owner_of(name, group_.size())}).owner;
    places.post(owner, {ghost(ordinal), counts[owner]++, pools[owner].pack(name)});
    has_texts |= name.is_text();
  }
  Growth const all =
      group_.exchange(places, Growth{end < cover.ghosts, cover_.ghosts < end, known < end, has_texts});
  growths_ += static_cast<std::uint64_t>(all.grows);
  Mail<char> texts(group_.size());
  for (Rank const owner : group_.ranks()) texts.out[owner].swap(pools[owner].bytes);
  if (all.has_texts) group_.exchange(texts);

  // The change that made a ghost reached its owner in the same batch, so every name is found.
  std::vector<GhostDirectory::Mirrored> mirrors;
  Mail<Owned> found(group_.size());
  for (Rank const from : group_.ranks()) {
    Epochs::Pin const pin(store_.epochs);
    auto const name_of = [&](GhostPlace const& asked) {
      return TextPool::unpack(asked.name, texts.in[from].data());
    };
    std::span const asked(std::ranges::find_if(places.in[from], &GhostPlace::is_asked_for),
                          places.in[from].end());
    for (std::size_t i = 0; i < asked.size(); ++i) {
      if (i + kNamesAhead < asked.size()) store_.names.prefetch(name_of(asked[i + kNamesAhead]).hash());
      Name const name = name_of(asked[i]);
      Owned const v = store_.names.find(name, name.hash()).value().owned();
      mirrors.push_back({v, {from, asked[i].ghost}, asked[i].place});
      found.post(from, v);
    }
  }
  if (!mirrors.empty() || cover.owned != cover_.owned) shared.add_mirrors(cover.owned, mirrors);
  if (all.asks) {
    group_.exchange(found);
    PerRank<std::size_t> taken(group_.size());
    for (VertexId& id : ids) id.index = found.in[id.owner][taken[id.owner]++];
    shared.add_ghosts(known, ids, cover.ghosts);
  }

  auto const is_empty = [](auto const& some) { return some.empty(); };
  if (cover == cover_ && std::ranges::all_of(places.in, is_empty)) return all.goes_on;
  directory_ = shared.arrays();
  cover_ = {cover.owned, end};
  for (Rank const rank : group_.ranks()) {
    std::vector<GhostPlace> const& told = places.in[rank];
    ghosts_[rank] = directory_.ghosts[rank].first(counts[rank]);
    mirrored_[rank] =
        directory_.mirrored[rank].first(told.empty() ? mirrored_[rank].size() : told.back().place + 1);
    if (!told.empty()) last_mirror_[rank] = told.back().ghost;
  }
  return all.goes_on;
}

}  // namespace freshet
