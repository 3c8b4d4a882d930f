// Sends changes to the owners of their ends.
#pragma once

#include <freshet/group.hpp>

#include "partition/change.hpp"

namespace freshet {

class Router {
 public:
  explicit Router(Group& group);

  // Every rank gives the block that it read, which is used up. Returns what each rank read for this one,
  // in order, and each change with its index in its block. A change comes once, even with both ends here.
  PerRank<ChangeBlock> const& route(ChangeBlock& block);

 private:
  struct Owners {
    Rank first;
    Rank second;
  };

  void sort_by_owner(ChangeBlock& block);
  void scatter(std::vector<Change> const& changes);
  template <class Field, class Term>
  Term deliver(Field const& field, Term term);

  Group& group_;
  std::vector<Owners> owners_;  // of each change's ends
  PerRank<ChangeBlock> out_;
  PerRank<ChangeBlock> in_;
};

}  // namespace freshet
