// What the lab's tests share.
#pragma once

#include <gtest/gtest.h>

#include <freshet/lab.hpp>
#include <freshet/team.hpp>

namespace freshet::lab {

class WithKokkos final : public testing::Environment {
  void SetUp() override { kokkos_.emplace(); }
  void TearDown() override { kokkos_.reset(); }

  std::optional<KokkosRuntime> kokkos_;
};
inline auto* const kWithKokkos = testing::AddGlobalTestEnvironment(new WithKokkos);

// Fails with the story of a counterexample, and also if no change ever landed amid the reads.
inline testing::AssertionResult survived(Explorer const& explorer, Findings const& findings) {
  if (findings.counterexample) {
    return testing::AssertionFailure() << explorer.experiment().analysis << '\n'
                                       << tell(explorer.experiment(), *findings.counterexample);
  }
  if (findings.disturbed == 0)
    return testing::AssertionFailure() << "none of " << findings.trials << " trials was disturbed";
  return testing::AssertionSuccess();
}

}  // namespace freshet::lab
