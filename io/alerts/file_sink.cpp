// Alerts as lines of a file, a pipe or a terminal.
#include <climits>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/alerts/sink.hpp"
#include "io/output/files.hpp"

namespace freshet {
namespace {

// It is opened anew when it has been moved away, so it can be rotated without a signal.
class FileSink final : public Sink {
 public:
  explicit FileSink(std::string path) : path_(std::move(path)) { reopen(); }

  std::size_t send(std::string_view lines, std::atomic<bool> const& /*stop*/) override {
    if (struct stat now{}; ::stat(path_.c_str(), &now) != 0 || now.st_ino != opened_.st_ino) {
      settle();
      reopen();
    }
    file_.value().write(lines);
    if (std::exchange(opened_.st_size, 1) == 0) settle();  // an empty file cannot tell how far it had come
    return lines.size();
  }

  // First takes off an alert that a kill has torn. Any other line is ended.
  std::optional<AlertId> last_alert() override {
    constexpr std::string_view kStart = R"({"event":"alert",)";
    std::string line = last_line();
    if (!line.empty() && !line.ends_with('\n')) {
      bool const is_alert = line.starts_with(kStart) || kStart.starts_with(line);
      is_alert ? drop_torn_line(path_) : file_.value().write("\n");
      line = last_line();
    }
    return AlertId::in_event(line);
  }

  void settle() override { file_.value().sync(); }

 private:
  void reopen() {
    file_.emplace(path_, OutputFile::Existing::append);
    if (::stat(path_.c_str(), &opened_) != 0) throw_errno("cannot write to " + path_);
  }

  [[nodiscard]] std::string last_line() const {
    File const file(path_);
    for (std::uint64_t length = 4096;; length *= 4) {
      std::string tail(std::min(length, file.size()), ' ');
      file.read_at(file.size() - tail.size(), tail);
      std::size_t const start = tail.size() < 2 ? 0 : tail.rfind('\n', tail.size() - 2) + 1;
      if (start > 0 || tail.size() == file.size()) return tail.substr(start);
    }
  }

  std::string path_;
  std::optional<OutputFile> file_;
  struct stat opened_ {};
};

// A pipe takes PIPE_BUF bytes whole or not at all, so a kill tears only a line that is longer.
class PipeSink final : public Sink {
 public:
  explicit PipeSink(std::string location) : location_(std::move(location)) {}

  std::size_t send(std::string_view lines, std::atomic<bool> const& stop) override {
    constexpr int kWaits = 100;
    if (pipe_.number() < 0) open();
    std::size_t const fitting = lines.substr(0, PIPE_BUF).rfind('\n') + 1;
    lines = lines.substr(0, fitting > 0 ? fitting : lines.find('\n') + 1);
    for (int waits = 0; written_ < lines.size();) {
      if (pollfd ready{pipe_.number(), POLLOUT, 0}; ::poll(&ready, 1, kPatienceMs) <= 0) {
        if (stop || ++waits == kWaits) throw Unavailable("nobody reads it");
        continue;
      }
      std::string_view const part = lines.substr(written_, PIPE_BUF);
      ssize_t const count = ::write(pipe_.number(), part.data(), part.size());
      if (count < 0 && errno != EINTR && errno != EAGAIN) fail();
      written_ += std::max<ssize_t>(count, 0);
    }
    return std::exchange(written_, 0);
  }

 private:
  void open() {
    pipe_ = Descriptor(location_ == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : ::open(location_.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    if (pipe_.number() < 0) fail();
  }

  // A FIFO may get another reader.
  [[noreturn]] void fail() {
    if ((errno != EPIPE && errno != ENXIO) || location_ == "-") throw Error(std::strerror(errno));
    pipe_ = Descriptor(-1);
    written_ = 0;
    throw Unavailable("nobody has it open for reading");
  }

  std::string location_;
  Descriptor pipe_{-1};
  std::size_t written_ = 0;  // of the lines under way
};

}  // namespace

std::unique_ptr<Sink> open_file_sink(std::string const& location) {
  std::error_code no_file;
  if (location == "-" || std::filesystem::is_other(location, no_file))
    return std::make_unique<PipeSink>(location);
  return std::make_unique<FileSink>(location);
}

}  // namespace freshet
