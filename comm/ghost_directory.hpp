// Who owns each of a rank's ghosts, and which ranks have each of its own vertices as a ghost.
//
// All analyses of the rank share it, and whichever first needs an entry adds it. The writer never looks here.
// Entries are only appended, and a full array is replaced, so each Halo reads the arrays that it last took
// without a lock.
#pragma once

#include <mutex>

#include <freshet/halo.hpp>

namespace freshet {

class GhostDirectory {
 public:
  // An owned vertex, and its place among those that the mirror's rank has as ghosts.
  struct Mirrored {
    Owned vertex;
    Halo::Mirror mirror;
    std::uint32_t place;
  };

  explicit GhostDirectory(int ranks) : arrays_(ranks) {}
  // The one that belongs to this store. The first call makes it.
  static GhostDirectory& of(Store const& store);

  [[nodiscard]] Halo::Directory arrays() const;
  // Another analysis may have added some of these already, so both skip those and append the rest. `first` is
  // the ordinal of the first id's ghost, and `expected` the number of ghosts to reserve memory for.
  void add_ghosts(std::int32_t first, std::span<VertexId const> ids, std::int32_t expected);
  void add_mirrors(std::int32_t owned, std::span<Mirrored const> mirrors);

 private:
  mutable std::mutex mutex_;
  Halo::Directory arrays_;
  std::vector<std::uint32_t> last_link_;  // of each owned vertex
};

}  // namespace freshet
