// Runs the engine on all ranks of a test, and checks what it wrote with the serial checkers.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <freshet/engine.hpp>
#include <freshet/group.hpp>
#include <freshet/rows.hpp>
#include <freshet/verify.hpp>

namespace freshet::test {

Group& world();

// Collective. A folder that all ranks see, removed at the end.
class Scratch {
 public:
  Scratch();
  Scratch(Scratch const&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string const& name) const { return folder_ + '/' + name; }
  // Collective. Returns the file's path.
  [[nodiscard]] std::string write(std::string const& name, std::string const& text) const;

 private:
  std::string folder_;
};

struct Scenario {
  std::string graph;  // the files' text, in which `;` also ends a line; empty for none
  std::string stream;
  RunOptions options;  // `out` and `keep_rounds` are set by play()
  Probe* probe = nullptr;
};

// A run as rank 0 saw it.
struct Played {
  Summary summary{};
  std::vector<Event> events;
  verify::Report report;
  // Of the final results: by label, then by the first cell of a row, the other cells.
  std::map<std::string, std::map<std::string, std::vector<std::string>>> rows;

  [[nodiscard]] std::vector<ResultEvent> results(std::string const& label) const;
  [[nodiscard]] double value(std::string const& label, std::string const& vertex,
                             std::size_t cell = 0) const {
    return std::stod(rows.at(label).at(vertex).at(cell));
  }
  template <class Which>
  [[nodiscard]] std::vector<Which> all() const {
    std::vector<Which> found;
    for (Event const& event : events) {
      if (auto const* const which = std::get_if<Which>(&event)) found.push_back(*which);
    }
    return found;
  }
};

Fact const& fact(ResultEvent const& result, std::string const& key);

// Collective. Fails the test if a result is wrong, and returns the run on rank 0 alone.
std::optional<Played> play(Scenario scenario);
// The same, and also fails it if an analysis failed or a result could not be checked.
std::optional<Played> play_checked(Scenario scenario);

// Seeded insertions and deletions among `vertices` names of all kinds, which come into use gradually. A
// deletion mostly names an edge that is there. Lines are `+ u v` and `- u v`, and then with `weights` a
// weight.
std::string churn(unsigned seed, int vertices, int changes, double delete_share, bool weights = false);

// Naps now and then between reads, so that changes land in mid-pass even on a small graph.
class Dawdler final : public Probe {
 public:
  void at(Moment moment, Owned v, Side side) override;
};

}  // namespace freshet::test
