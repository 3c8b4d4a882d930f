#include "comm/mpi_transport.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <boost/mpi/error_string.hpp>
#include <sched.h>

#include <freshet/error.hpp>

#include "base/stopwatch.hpp"
#include "comm/collectives.hpp"

namespace freshet {
namespace {

constexpr int kMessageTag = 1;
constexpr std::size_t kLongestMessage = std::size_t{1} << 30;  // MPI counts in int

void check(int code) {
  if (code != MPI_SUCCESS) throw Error("MPI failed: " + boost::mpi::error_string(code));
}

// MPI's own waits spin, which starves ingest where threads outnumber cores. This polls, then yields,
// then sleeps for a small share of the time waited so far. MPI moves data only within a call, so there is no
// sleep until the `bytes` under way have had time to cross a slow network.
template <class Test>
void wait_for(Test const& done, std::size_t bytes = 0) {
  constexpr int kPolls = 32;
  constexpr double kYieldFor = 300e-6;
  constexpr double kSlowNetwork = 20e6;  // bytes a second
  constexpr double kLongestSleep = 1e-3;
  for (int poll = 0; poll < kPolls; ++poll) {
    if (done()) return;
  }
  // A test makes progress only after it has looked, so it takes two to notice what came during a sleep.
  for (Stopwatch const watch; !done();) {
    if (done()) return;
    double const waited = watch.seconds();
    if (waited < kYieldFor + static_cast<double>(bytes) / kSlowNetwork) {
      sched_yield();
    } else {
      timespec const pause{0, static_cast<long>(1e9 * std::min(waited / 16, kLongestSleep))};
      nanosleep(&pause, nullptr);
    }
  }
}

// One buffer for each rank, wherever it lies and however long it is, as MPI_Ialltoallw takes them.
class Buffers {
 public:
  template <class Span>
  explicit Buffers(PerRank<Span> const& buffers) {
    for (Span const buffer : buffers) {
      counts_.push_back(buffer.empty() ? 0 : 1);
      MPI_Datatype& type = types_.emplace_back(MPI_BYTE);
      if (buffer.empty()) continue;
      std::vector<int> lengths;
      std::vector<MPI_Aint> offsets;
      for (std::size_t at = 0; at < buffer.size(); at += kLongestMessage) {
        lengths.push_back(static_cast<int>(std::min(kLongestMessage, buffer.size() - at)));
        offsets.push_back(address_of(buffer.data() + at) - address_of(this));
      }
      check(MPI_Type_create_hindexed(static_cast<int>(lengths.size()), lengths.data(), offsets.data(),
                                     MPI_BYTE, &type));
      check(MPI_Type_commit(&type));
    }
  }
  Buffers(Buffers const&) = delete;
  ~Buffers() {
    for (MPI_Datatype& type : types_) {
      if (type != MPI_BYTE) MPI_Type_free(&type);
    }
  }

  // Not MPI_BOTTOM: Open MPI takes equal addresses for sending and receiving to mean "in place".
  [[nodiscard]] void* base() { return this; }
  [[nodiscard]] int const* counts() const { return counts_.data(); }
  [[nodiscard]] MPI_Datatype const* types() const { return types_.data(); }

 private:
  static MPI_Aint address_of(void const* place) {
    MPI_Aint address = 0;
    check(MPI_Get_address(place, &address));
    return address;
  }

  std::vector<int> counts_;
  std::vector<MPI_Datatype> types_;
};

// Boost.MPI has no non-blocking collectives. With its isend, iprobe and irecv, a reduction on two ranks
// measures 0.96 µs, against 0.64 µs with MPI's own calls.
class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(MPI_Comm parent) : communicator_(parent, boost::mpi::comm_duplicate) {}

  [[nodiscard]] Rank rank() const override { return Rank{communicator_.rank()}; }
  [[nodiscard]] int size() const override { return communicator_.size(); }
  std::unique_ptr<Transport> duplicate() override { return std::make_unique<MpiTransport>(communicator_); }

  void send(Rank to, ByteSpan message) override {
    if (message.size() > kLongestMessage) throw Error("a control message between ranks is too long");
    check(MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE, number(to), kMessageTag,
                    communicator_, &requests_.emplace_back()));
  }

  void receive(Rank from, std::vector<std::byte>& message) override {
    MPI_Message matched{};
    MPI_Status status{};
    wait_for([&] {
      int found = 0;
      check(MPI_Improbe(number(from), kMessageTag, communicator_, &found, &matched, &status));
      return found != 0;
    });
    int length = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &length));
    message.resize(length);
    under_way_ += message.size();
    check(MPI_Imrecv(message.data(), length, MPI_BYTE, &matched, &requests_.emplace_back()));
    complete();
  }

  void complete() override {
    wait_for(
        [&] {
          int done = 0;
          check(
              MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
          return done != 0;
        },
        std::exchange(under_way_, 0));
    requests_.clear();
  }

  void all_to_all(PerRank<ByteSpan> const& outgoing, PerRank<std::span<std::byte>> const& incoming) override {
    Buffers out(outgoing);
    Buffers in(incoming);
    std::vector<int> const zeros(size());
    for (Rank const rank : RankRange{size()}) under_way_ += outgoing[rank].size() + incoming[rank].size();
    check(MPI_Ialltoallw(out.base(), out.counts(), zeros.data(), out.types(), in.base(), in.counts(),
                         zeros.data(), in.types(), communicator_, &requests_.emplace_back()));
    complete();
  }

  // A stretch at a time that an int can count. One that a single rank fills is a broadcast.
  void all_gather(std::span<std::byte> joined, std::span<std::size_t const> starts) override {
    std::vector<int> counts(size());
    std::vector<int> offsets(size());
    for (std::size_t from = 0; from < joined.size(); from += kLongestMessage) {
      auto const within = [&](std::size_t at) {
        return static_cast<int>(std::clamp(at, from, from + kLongestMessage) - from);
      };
      for (int rank = 0; rank < size(); ++rank) {
        offsets[rank] = within(starts[rank]);
        counts[rank] = within(starts[rank + 1]) - offsets[rank];
      }
      int const length = within(joined.size());
      auto const root = static_cast<int>(std::ranges::find(counts, length) - counts.begin());
      under_way_ += length;
      MPI_Request* const request = &requests_.emplace_back();
      check(root < size() ? MPI_Ibcast(&joined[from], length, MPI_BYTE, root, communicator_, request)
                          : MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, &joined[from], counts.data(),
                                            offsets.data(), MPI_BYTE, communicator_, request));
      complete();
    }
  }

 private:
  boost::mpi::communicator communicator_;  // Boost has its errors returned, not fatal
  std::vector<MPI_Request> requests_;
  std::size_t under_way_ = 0;  // their bytes, of those that the other ranks are known to wait for
};

}  // namespace

Group mpi_group(MPI_Comm communicator) {
  if (!boost::mpi::environment::initialized()) throw UsageError("initialise MPI before making an engine");
  if (boost::mpi::environment::thread_level() != boost::mpi::threading::multiple) {
    throw Error("Freshet needs MPI_THREAD_MULTIPLE, and this MPI did not grant it");
  }
  return Group(std::make_unique<Collectives>(std::make_unique<MpiTransport>(communicator)));
}

}  // namespace freshet
