// The edges of the copy itself.
//
// Valid because the copy decides each edge once (graph/copy.cpp). It need not match any one moment.
#include <freshet/round.hpp>

namespace freshet {
namespace {

class Subgraph final : public Analysis {
 public:
  Facts compute(Round& /*round*/) override { return {}; }
  Table table(Round& round) override { return round.edge_table(false); }
};

}  // namespace

std::unique_ptr<Analysis> make_subgraph(Setup& /*setup*/) { return std::make_unique<Subgraph>(); }

}  // namespace freshet
