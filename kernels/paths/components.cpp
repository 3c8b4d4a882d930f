// Weak components, each labelled by one of its vertices. labels.cpp says why the live labelling is valid.
//
// The tracker keeps a spanning tree of each component, rooted at its label, so most deletions cost O(1).
// A split searches the side without the root, and a merge the side whose root comes later. Since the
// root is a random vertex, that is the larger side so seldom that the expected cost is that of the
// smaller one, and no sizes need be kept. Each search from scratch draws a new order, so a stream that
// keeps cutting off one root does not stay slow.
//
// On a long path the trees cost far more than the labels. So while mending keeps failing, ever more rounds
// only label.
#include <freshet/executor.hpp>

#include "kernels/graph/readers.hpp"
#include "kernels/paths/mender.hpp"
#include "kernels/paths/spanning_trees.hpp"

namespace freshet {
namespace {

class Components final : public Analysis {
 public:
  explicit Components(bool tracks) : tracks_(tracks) {}

  Facts compute(Round& round) override {
    backoff_ = rounds_without_trees_ = 0;
    return label(round);
  }

  Facts update(Round& round) override {
    if (rounds_without_trees_ > 0) {
      --rounds_without_trees_;
      return label(round);
    }
    mender_.begin(round);
    mender_.leave_out_roots(isolated(round) - isolated_);
    isolated_ = isolated(round);
    mender_.take_changes(round, round.changes());
    if (!mender_.mend(round)) {
      rounds_without_trees_ = std::exchange(backoff_, std::min(4 * backoff_ + 3, kMostBackoff));
      return label(round);
    }
    backoff_ = std::max(backoff_ - 1, 0);
    count_ += mender_.new_roots();
    return {{"components", count_}};
  }

  Table table(Round& round) override {
    return {round.vertex_column(), round.column("component", [&](Owned v) { return forest_.labels.of[v]; })};
  }

 private:
  static constexpr int kMostBackoff = 63;

  Facts label(Round& round) {
    // From the position, since a dropped round may have got this far on some ranks only.
    if (tracks_) forest_.labels.seed = mix(~number(round.first()));
    count_ = label_components(round, forest_.labels);
    if (tracks_ && rounds_without_trees_ == 0) {
      auto const is_root = [&](Owned v) { return forest_.labels.of[v] == round.id(v); };
      search(round, forest_.trees,
             Executor(round.team()).select("components::roots", owned_in(round.cover()), is_root));
      round.halo().fill_ghosts(forest_.labels.of);
    }
    isolated_ = isolated(round);
    return {{"components", count_}};
  }

  // Those that are dropped. Each is a root all the same.
  static std::int64_t isolated(Round& round) {
    return round.drops_isolated() ? round.readers().presence()->isolated() : 0;
  }

  bool tracks_;
  SpanningTrees forest_;
  Mender<SpanningTrees> mender_{forest_};
  std::int64_t count_ = 0;
  std::int64_t isolated_ = 0;
  int backoff_ = 0;  // rounds without trees, after the next failure
  int rounds_without_trees_ = 0;
};

}  // namespace

std::unique_ptr<Analysis> make_components(Setup& setup) {
  return std::make_unique<Components>(setup.mode == Mode::track);
}

}  // namespace freshet
