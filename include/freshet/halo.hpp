// The plan that ties each ghost to its owner, and the exchanges that follow it.
//
// An owned vertex that is a ghost on another rank has a *mirror* there. The plan only grows, at a cost
// in proportion to the new ghosts. Each analysis has its own, so ingest knows nothing of it.
#pragma once

#include <chrono>
#include <cstring>
#include <vector>

#include <freshet/group.hpp>

namespace freshet {

struct Store;

class Halo {
 public:
  struct Mirror {
    Rank rank;
    Vertex ghost;  // as that rank knows it
  };

  Halo(Group& group, Store const& store);

  // Extends the plan to the vertices of one position, which all ranks have finished.
  void grow(Cover cover);

  [[nodiscard]] bool is_alone() const { return group_.size() == 1; }
  [[nodiscard]] VertexId id(Vertex v) const {
    return v.is_ghost() ? ghost_ids_[~v.index] : VertexId{v.owned(), group_.rank()};
  }

  template <class Visit>
  void for_each_mirror(Owned v, Visit const& visit) const {
    if (group_.size() == 1) return;
    for (std::uint32_t at = newest_link_[v.index]; at != 0; at = links_[at].next) visit(links_[at].mirror);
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

  [[nodiscard]] double seconds() const { return seconds_; }  // spent in those two

 private:
  using Lists = PerRank<std::vector<Vertex>>;
  struct Link {
    Mirror mirror;
    std::uint32_t next;
  };

  template <class Values, class Take>
  void transfer(Lists const& sent, Lists const& received, Values& values, Take const& take) {
    if (group_.size() == 1) return;
    auto const start = std::chrono::steady_clock::now();
    using T = std::remove_reference_t<decltype(values[Vertex{}])>;
    for (Rank const to : group_.ranks()) {
      mail_.out[to].resize(sent[to].size() * sizeof(T));
      char* at = mail_.out[to].data();
      for (Vertex const v : sent[to])
        at = static_cast<char*>(std::memcpy(at, &values[v], sizeof(T))) + sizeof(T);
    }
    group_.exchange(mail_);
    for (Rank const from : group_.ranks()) {
      char const* at = mail_.in[from].data();
      for (Vertex const v : received[from]) {
        T theirs;
        std::memcpy(&theirs, at, sizeof(T));
        take(values[v], theirs);
        at += sizeof(T);
      }
    }
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  Group& group_;
  Store const& store_;
  Lists ghosts_;    // by owner
  Lists mirrored_;  // by the rank that has the ghost, in the order of its list
  std::vector<VertexId> ghost_ids_;
  std::vector<std::uint32_t> newest_link_;  // of each owned vertex; 0 ends a list
  std::vector<Link> links_{Link{}};
  Mail<char> mail_;
  double seconds_ = 0;
};

}  // namespace freshet
