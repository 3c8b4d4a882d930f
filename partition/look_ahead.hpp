// Asks for the cache lines of the Insertions that a lane will change next.
#pragma once

#include "partition/repeats.hpp"
#include "partition/store.hpp"

namespace freshet {

// Each line tells where the next is, so a half goes through three steps. `ahead(step)` gives the one that is
// so many steps from its turn, from 1 to 3. Its row is the caller's lane's, and its bucket has been asked
// for.
template <class Ahead>
void prefetch_insertions(Store const& store, Ahead const& ahead) {
  for (std::size_t step = 1; step <= 3; ++step) {
    auto const& half = ahead(step);
    auto const cursor = store.rows(half.side).seek(half.row, half.neighbour);
    if (!cursor.row.spanned() || !cursor.present()) continue;
    if (step == 3) {
      prefetch_line(cursor.row.weights() + cursor.at());
      prefetch_line(cursor.row.spans() + cursor.at());
    } else if (RepeatedHalf const* const repeated = cursor.repeated()) {
      step == 2 ? repeated->insertions.prefetch() : repeated->insertions.prefetch_lists();
    }
  }
}

}  // namespace freshet
