#include "comm/mpi_transport.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <fmt/format.h>
#include <sched.h>

#include "base/error.hpp"
#include "base/stopwatch.hpp"

namespace freshet {
namespace {

constexpr int kNoteTag = 1;
constexpr int kBulkTag = 2;
constexpr std::size_t kLongestMessage = std::size_t{1} << 30;  // MPI counts in int

void check(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(fmt::format("MPI failed: {}", text.data()));
}

// MPI's own waits spin, which starves ingest where threads outnumber cores. This polls, then yields,
// then sleeps for a small share of the time waited so far.
template <class Test>
void wait_for(Test const& done) {
  constexpr int kPolls = 32;
  constexpr double kYieldFor = 300e-6;
  constexpr double kLongestSleep = 1e-3;
  for (int poll = 0; poll < kPolls; ++poll) {
    if (done()) return;
  }
  // A test makes progress only after it has looked, so it takes two to notice what came during a sleep.
  for (Stopwatch const watch; !done();) {
    if (done()) return;
    double const waited = watch.seconds();
    if (waited < kYieldFor) {
      sched_yield();
    } else {
      timespec const pause{0, static_cast<long>(1e9 * std::min(waited / 16, kLongestSleep))};
      nanosleep(&pause, nullptr);
    }
  }
}

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(MPI_Comm parent) : communicator_(parent, boost::mpi::comm_duplicate) {}

  [[nodiscard]] Rank rank() const override { return Rank{communicator_.rank()}; }
  [[nodiscard]] int size() const override { return communicator_.size(); }
  std::unique_ptr<Transport> duplicate() override { return std::make_unique<MpiTransport>(communicator_); }

  void send_note(Rank to, ByteSpan note) override {
    if (note.size() > kLongestMessage) throw Error("a control message between ranks is too long");
    send(to, kNoteTag, note);
  }

  void send_bulk(Rank to, ByteSpan data) override {
    for (std::size_t at = 0; at < data.size(); at += kLongestMessage) {
      send(to, kBulkTag, data.subspan(at, std::min(kLongestMessage, data.size() - at)));
    }
  }

  void expect_bulk(Rank from, std::span<std::byte> room) override {
    for (std::size_t at = 0; at < room.size(); at += kLongestMessage) {
      check(MPI_Irecv(room.data() + at, static_cast<int>(std::min(kLongestMessage, room.size() - at)),
                      MPI_BYTE, number(from), kBulkTag, communicator_, &requests_.emplace_back()));
    }
  }

  void receive_note(Rank from, std::vector<std::byte>& note) override {
    MPI_Message message{};
    MPI_Status status{};
    wait_for([&] {
      int found = 0;
      check(MPI_Improbe(number(from), kNoteTag, communicator_, &found, &message, &status));
      return found != 0;
    });
    int length = 0;
    check(MPI_Get_count(&status, MPI_BYTE, &length));
    note.resize(length);
    check(MPI_Imrecv(note.data(), length, MPI_BYTE, &message, &requests_.emplace_back()));
    complete();
  }

  void complete() override {
    wait_for([&] {
      int done = 0;
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
      return done != 0;
    });
    requests_.clear();
  }

 private:
  void send(Rank to, int tag, ByteSpan data) {
    check(MPI_Isend(data.data(), static_cast<int>(data.size()), MPI_BYTE, number(to), tag, communicator_,
                    &requests_.emplace_back()));
  }

  boost::mpi::communicator communicator_;  // Boost has its errors returned, not fatal
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Transport> mpi_transport(MPI_Comm communicator) {
  if (!boost::mpi::environment::initialized()) throw UsageError("initialise MPI before making an engine");
  if (boost::mpi::environment::thread_level() != boost::mpi::threading::multiple) {
    throw Error("Freshet needs MPI_THREAD_MULTIPLE, and this MPI did not grant it");
  }
  return std::make_unique<MpiTransport>(communicator);
}

}  // namespace freshet
