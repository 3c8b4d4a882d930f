// transport_peer: a long message to and fro, by Group's exchange and by MPI's blocking calls, in GB/s. Run it
// on two ranks.
#include <mpi.h>

#include <freshet/group.hpp>

#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

// A byte that costs nothing to make, so that neither side's time includes filling its message.
struct Unset {
  Unset() {}  // NOLINT(modernize-use-equals-default,cppcoreguidelines-pro-type-member-init)
  std::byte value;
};

Json measure(Arguments const& /*arguments*/) {
  constexpr int kBytes = 32 << 20;
  MpiRuntime const mpi;
  Group group = MpiRuntime::world();
  int const me = number(group.rank());
  Rank const other{1 - me};
  std::vector<char> bytes(kBytes, 1);
  Mail<Unset> mail(group.size());
  mail.out[other].resize(kBytes);
  std::ranges::fill(std::as_writable_bytes(std::span(mail.out[other])), std::byte{1});
  auto const ours = [&](bool sends) {
    mail.out[other].resize(sends ? kBytes : 0);
    group.exchange(mail);
  };
  auto const theirs = [&](bool sends) {
    sends ? MPI_Send(bytes.data(), kBytes, MPI_BYTE, 1 - me, 0, MPI_COMM_WORLD)
          : MPI_Recv(bytes.data(), kBytes, MPI_BYTE, 1 - me, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  auto const rates = [&](auto const& pass) {
    std::vector<double> trials = timed(15, [&] { pass(me == 0), pass(me == 1); });
    for (double& trial : trials) trial = 2e-9 * kBytes / trial;
    return trials;
  };
  Json const figures{{"theirs", rates(theirs)}, {"ours", rates(ours)}};
  return group.is_root() ? figures : Json();
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
