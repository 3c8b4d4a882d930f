// The triangles at each vertex, and its clustering coefficient, with direction ignored.
//
// count.cpp counts from scratch, and recount.cpp around the changes. Both read a row many times, which
// would be invalid live. They are exact because their rows are those of one graph that does not change: a
// copy, or the store with all changes after the tracker's position taken back.
#include <freshet/executor.hpp>

#include "kernels/triangles/counting.hpp"

namespace freshet::triangles {
namespace {

class Triangles final : public Analysis {
 public:
  Facts compute(Round& round) override {
    recount_.emplace(counting_.emplace(round));
    sixths_ = count_all(*counting_);
    total_ = Executor(round.team())
                 .reduce<std::int64_t>("triangles::sixths", owned_in(round.cover()),
                                       [&](Owned v, std::int64_t& part) { part += sixths_[v] *= kWhole; });
    return collect(round);
  }

  Facts update(Round& round) override {
    // A changed edge costs about as much as this many do from scratch.
    constexpr std::int64_t kCostOfChange = 8;
    constexpr std::int64_t kAlwaysUpdated = 1024;  // halves
    std::int64_t const changes = round.group().sum(std::ssize(round.changes()));
    if (changes > kAlwaysUpdated + counting_->graph.halves() / kCostOfChange) return compute(round);
    sixths_.grow(round.cover());
    recount_->run(counting_->graph.update());
    return collect(round);
  }

  Table table(Round& round) override {
    auto const count = [&](Owned v) { return sixths_[v] / kWhole; };
    auto const clustering = [&](Owned v) {
      double const degree = counting_->graph.degrees()[v];
      return degree < 2 ? 0 : 2 * static_cast<double>(count(v)) / (degree * (degree - 1));
    };
    return {round.vertex_column(), round.column("triangles", count), round.column("clustering", clustering)};
  }

 private:
  Facts collect(Round& round) {
    counting_->credits.collect([&](Owned v, std::int64_t sixths) {
      sixths_[v] += sixths;
      total_ += sixths;
    });
    return {{"triangles", round.group().sum(total_) / kWhole / 3}};
  }

  std::optional<Counting> counting_;
  std::optional<Recount> recount_;
  PerVertex<std::int64_t> sixths_;
  std::int64_t total_ = 0;  // over the owned vertices
};

}  // namespace
}  // namespace freshet::triangles

namespace freshet {

std::unique_ptr<Analysis> make_triangles(Setup& /*setup*/) {
  return std::make_unique<triangles::Triangles>();
}

}  // namespace freshet
