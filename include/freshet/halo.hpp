// The plan that ties each ghost to its owner, and the exchanges that follow it.
//
// A *ghost* is a vertex that another rank owns, and that is the far end of an edge here. Seen from its owner,
// that ghost is a *mirror* of the vertex. The plan only grows, at a cost in proportion to the new ghosts. A
// rank's analyses share it, and each sees as much as its position covers.
#pragma once

#include <atomic>
#include <chrono>
#include <cstring>
#include <vector>

#include <freshet/array.hpp>
#include <freshet/group.hpp>

namespace freshet {

struct Store;

// As in Group, const methods are local and the others are collective.
class Halo {
 public:
  struct Mirror {
    Rank rank;
    Vertex ghost;  // as that rank knows it
  };

  Halo(Group& group, Store const& store);

  // Extends the plan to the vertices of one position, which all ranks have finished.
  void grow(Cover cover);

  // Whether this is the only rank, so that there are no ghosts.
  [[nodiscard]] bool is_alone() const { return group_.size() == 1; }
  // The vertex as every rank knows it.
  [[nodiscard]] VertexId id(Vertex v) const {
    return v.is_ghost() ? directory_.ids.data[~v.index] : VertexId{v.owned(), group_.rank()};
  }

  // Calls `visit(mirror)` for each rank that has `v` as a ghost.
  template <class Visit>
  void for_each_mirror(Owned v, Visit const& visit) const {
    if (group_.size() == 1) return;
    auto const follow = [](std::uint32_t& link) {
      return std::atomic_ref(link).load(std::memory_order_relaxed) - 1;
    };
    for (std::uint32_t at = follow(directory_.first_link.data[v.index]); at < directory_.links.size;
         at = follow(directory_.links.data[at].next)) {
      Mirror const mirror = directory_.links.data[at].mirror;
      if (mirror.ghost.index >= last_mirror_[mirror.rank].index) visit(mirror);
    }
  }

  // Copies each owner's value to its ghosts. `values[v]` is a reference, for any Vertex.
  template <class Values>
  void fill_ghosts(Values& values) {
    transfer(mirrored_, ghosts_, values, [](auto& ghost, auto const& owners) { ghost = owners; });
  }

  // Adds each ghost's value to its owner's.
  template <class Values>
  void add_to_owners(Values& values) {
    transfer(ghosts_, mirrored_, values, [](auto& owners, auto const& ghost) { owners += ghost; });
  }

  // The time that has been spent in those two exchanges.
  [[nodiscard]] double seconds() const { return seconds_; }

  // ---- For Freshet itself.

  // How far the plan had grown at some time.
  struct Extent {
    std::uint64_t growths = 0;         // the same on all ranks
    std::vector<std::size_t> mirrors;  // by rank
  };
  [[nodiscard]] Extent extent() const {
    Extent now{growths_, {}};
    for (auto const& some : mirrored_) now.mirrors.push_back(some.size());
    return now;
  }
  // Calls `take(ghost, give(v))` for the ghosts that have come since then, in one exchange or none.
  template <class Give, class Take>
  void fill_new_ghosts(Extent& filled, Give const& give, Take const& take) {
    if (filled.growths == growths_) return;
    filled.mirrors.resize(group_.size());
    Mail<decltype(give(Owned{}))> mail(group_.size());
    for (Rank const to : group_.ranks()) {
      for (Vertex const v : mirrored_[to].subspan(filled.mirrors[number(to)])) mail.post(to, give(v.owned()));
    }
    group_.exchange(mail);
    for (Rank const from : group_.ranks()) {
      for (std::size_t i = 0; Vertex const v : ghosts_[from].last(mail.in[from].size()))
        take(v, mail.in[from][i++]);
    }
    filled = extent();
  }

  // Local. Frees the exchanges' buffers.
  void release() {
    for (Rank const rank : group_.ranks())
      mail_.out[rank] = std::vector<char>(), mail_.in[rank] = std::vector<char>();
  }

  // An array that is only appended to. A copy of the List keeps it alive, and goes on seeing its own `size`
  // items.
  template <class T>
  struct List {
    std::shared_ptr<Array<T>> array;
    T* data = nullptr;
    std::size_t size = 0;

    [[nodiscard]] std::span<T const> first(std::size_t count) const { return {data, count}; }
  };
  // One entry in the list of an owned vertex's mirrors.
  struct Link {
    Mirror mirror;
    std::uint32_t next;  // of the same vertex. Links are numbered from 1, and 0 ends a list
  };
  // The plan that all analyses of the rank share; see comm/ghost_directory.hpp.
  struct Directory {
    explicit Directory(int ranks) : ghosts(ranks), mirrored(ranks) {}

    List<VertexId> ids;              // of the ghosts
    PerRank<List<Vertex>> ghosts;    // by owner
    PerRank<List<Vertex>> mirrored;  // by the rank that has the ghost, in the order of its list
    List<std::uint32_t> first_link;  // of each owned vertex
    List<Link> links;
  };

 private:
  using Lists = PerRank<std::span<Vertex const>>;

  bool grow_some(Cover cover);

  // Long lists go in a few slices, so that the buffers take little memory beside the values.
  template <class Values, class Take>
  void transfer(Lists const& sent, Lists received, Values& values, Take const& take) {
    if (group_.size() == 1) return;
    constexpr std::size_t kMostSlices = 16;
    auto const start = std::chrono::steady_clock::now();
    using T = std::remove_reference_t<decltype(values[Vertex{}])>;
    std::size_t const least =
        std::max(std::size_t{32} << 10, (std::size_t{512} << 10) / group_.size()) / sizeof(T);
    Lists rest = sent;
    for (int unsent = 1; unsent > 0;) {
      unsent = 0;
      for (Rank const to : group_.ranks()) {
        std::size_t const count =
            std::min(rest[to].size(), std::max(least, sent[to].size() / kMostSlices) + 1);
        mail_.out[to].resize(count * sizeof(T));
        char* at = mail_.out[to].data();
        for (Vertex const v : rest[to].first(count))
          at = static_cast<char*>(std::memcpy(at, &values[v], sizeof(T))) + sizeof(T);
        rest[to] = rest[to].subspan(count);
        unsent |= static_cast<int>(!rest[to].empty());
      }
      unsent = group_.exchange(mail_, unsent);
      for (Rank const from : group_.ranks()) {
        std::size_t const count = mail_.in[from].size() / sizeof(T);
        char const* at = mail_.in[from].data();
        for (Vertex const v : received[from].first(count)) {
          T theirs;
          std::memcpy(&theirs, at, sizeof(T));
          take(values[v], theirs);
          at += sizeof(T);
        }
        received[from] = received[from].subspan(count);
      }
    }
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Group& group_;
  Store const& store_;
  Directory directory_;  // a copy of the shared one, from the last grow()
  // The parts of it that this analysis's position covers.
  Cover cover_;
  Lists ghosts_;
  Lists mirrored_;
  PerRank<Vertex> last_mirror_;
  std::uint64_t growths_ = 0;
  Mail<char> mail_;
  double seconds_ = 0;
};

}  // namespace freshet
