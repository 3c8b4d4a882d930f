// mpi_peer: Group's common step, beside the same work in MPI's non-blocking collectives. Run it under mpirun.
#include <array>
#include <numeric>

#include <mpi.h>
#include <sched.h>

#include <freshet/group.hpp>

#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

// A value, with the verdict and the kind of call that ride along.
using Envelope = std::array<std::int64_t, 3>;

void add_envelopes(void* first, void* second, int* /*count*/, MPI_Datatype* /*type*/) {
  static_cast<Envelope*>(second)->front() += static_cast<Envelope*>(first)->front();
}

// Waits as Group does, for a short time.
void finish(FunctionRef<void(MPI_Request*)> start) {
  constexpr int kPolls = 32;
  MPI_Request request{};
  start(&request);
  for (int polls = 0, done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    if (++polls > kPolls) sched_yield();
  }
}

Json measure(Arguments const& /*arguments*/) {
  constexpr int kCalls = 20'000;
  MpiRuntime const mpi;
  Group group = MpiRuntime::world();
  auto const each = [&](auto const& call) {
    std::vector<double> seconds = timed(9, [&] {
      for (int i = 0; i < kCalls; ++i) call();
    });
    for (double& one : seconds) one /= kCalls;
    return seconds;
  };

  MPI_Datatype type{};
  MPI_Op add{};
  MPI_Type_contiguous(sizeof(Envelope), MPI_BYTE, &type);
  MPI_Type_commit(&type);
  MPI_Op_create(add_envelopes, /*commute=*/0, &add);
  Envelope envelope{};
  auto const reduce = [&] {
    finish([&](MPI_Request* request) {
      MPI_Iallreduce(MPI_IN_PLACE, &envelope, 1, type, add, MPI_COMM_WORLD, request);
    });
  };
  std::vector<int> const ones(group.size(), 1);
  std::vector<int> counts(group.size());
  std::vector<int> offsets(group.size());
  std::vector<double> const out(group.size());
  std::vector<double> in(group.size());
  std::iota(offsets.begin(), offsets.end(), 0);
  auto const exchange = [&] {
    reduce();
    finish([&](MPI_Request* request) {
      MPI_Ialltoall(ones.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD, request);
    });
    finish([&](MPI_Request* request) {
      MPI_Ialltoallv(out.data(), ones.data(), offsets.data(), MPI_DOUBLE, in.data(), counts.data(),
                     offsets.data(), MPI_DOUBLE, MPI_COMM_WORLD, request);
    });
  };
  Mail<double> mail(group.size());
  auto const exchange_mail = [&] {
    for (Rank const to : group.ranks()) mail.post(to, 0);
    group.exchange(mail);
  };

  Json const figures{
      {"reduction", {{"ours", each([&] { group.sum(std::int64_t{1}); })}, {"theirs", each(reduce)}}},
      {"exchange", {{"ours", each(exchange_mail)}, {"theirs", each(exchange)}}}};
  MPI_Op_free(&add);
  MPI_Type_free(&type);
  return group.is_root() ? figures : Json();
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
