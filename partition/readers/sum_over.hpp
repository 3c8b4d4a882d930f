// Adds up the values of listed neighbours, within RowSum::kRoundings.
#pragma once

#include <freshet/rows.hpp>

#include "base/compensated_sum.hpp"

namespace freshet {

template <class Values>
constexpr double sum_over(Neighbours terms, Values const& values) {
  constexpr std::size_t kBlock = RowSum::kRoundings - 4;  // terms that are added up plainly
  CompensatedSum total;
  for (std::size_t from = 0; from < terms.size(); from += kBlock) {
    double block = 0;
    for (std::size_t at = from; at < from + kBlock && at < terms.size(); ++at) block += values[terms[at]];
    total += block;
  }
  return total.value();
}

}  // namespace freshet
