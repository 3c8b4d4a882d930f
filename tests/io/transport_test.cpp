#include <random>
#include <thread>

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "io/transport/lines.hpp"
#include "tests/io/reading.hpp"

namespace freshet::reading {

// Lines, blank ones too, with all three line ends.
std::string ragged_text(std::mt19937& random, std::size_t bytes) {
  std::string text;
  while (text.size() < bytes) text += "ab\r\n"[random() % 4];
  return text;
}

void append_lines(std::string_view text, std::vector<std::string>& lines) {
  while (!text.empty()) lines.emplace_back(take_line(text));
}

TEST(Lines, AreTheSameWhereverTheTextIsCut) {
  std::mt19937 random(1);
  Folder const folder;
  for (std::size_t trial = 0; trial < 200; ++trial) {
    std::string const text = ragged_text(random, trial % 50);
    std::size_t const width = 1 + trial % 7;
    std::vector<std::string> whole;
    append_lines(text, whole);

    std::vector<std::string> striped;
    Stripes stripes(File(folder.write("text", "head" + text)), 4, 100, width);
    for (std::uint64_t stripe = 0; stripe < stripes.count(); ++stripe)
      append_lines(stripes.read(stripe), striped);
    EXPECT_EQ(striped, whole);

    std::vector<std::string> buffered;
    LineBuffer buffer(100);
    for (std::size_t at = 0; at < text.size(); at += width) {
      append_lines(buffer.add(text.copy(buffer.room().data(), width, at)), buffered);
    }
    append_lines(buffer.rest(), buffered);
    EXPECT_EQ(buffered, whole);
  }
}

TEST(Shares, TogetherReadWhatOneReaderDoes) {
  Folder const folder;
  std::string const body = repeated("1 20000\r\n", kChunkBytes / 9 - 1) + "3 4\r\nbad\r\n" +
                           repeated("5 6" + std::string(5000, ' ') + "\r\n", 160) + "7 8";
  std::string const header = fmt::format("%%MatrixMarket matrix coordinate pattern general\n20000 20000 {}\n",
                                         kChunkBytes / 9 + 162);
  for (std::size_t shift = 0; shift < 12; ++shift) {  // moves the first boundary through a line and its end
    SourceSpec spec = as_graph();
    spec.location = folder.write("text", (shift % 2 == 0 ? header : "") + std::string(shift, ' ') + body);
    Outcome const whole = read_source(spec);
    ASSERT_TRUE(whole.traits.divisible);
    ASSERT_TRUE(whole.changes.ends_with("5>6;7>8;"));
    for (int shares = 2; shares <= 4; ++shares) {
      Outcome const shared = read_source(spec, shares, 1 + static_cast<int>(shift % 3));
      EXPECT_TRUE(shared.changes == whole.changes) << shift << ' ' << shares;
      EXPECT_EQ(std::tie(shared.lines, shared.records, shared.faults),
                std::tie(whole.lines, whole.records, whole.faults));
    }
  }
}

std::string gzipped(std::string const& text) {
  Folder const folder;
  gzFile file = gzopen(folder.path("packed").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  std::ifstream in(folder.path("packed"), std::ios::binary);
  return (std::ostringstream() << in.rdbuf()).str();
}

std::string zstd_packed(std::string const& text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

TEST(Archives, ReadLikeTheirContent) {
  for (auto* const pack : {gzipped, zstd_packed}) {
    Outcome const got = read_text(pack(repeated("1 2\n", 100000) + "3") + pack(" 4\n"));
    EXPECT_TRUE(got.changes == repeated("1>2;", 100000) + "3>4;");
    EXPECT_FALSE(got.traits.divisible);
    EXPECT_EQ(read_file("g.graph.gz", pack("2 1\n2\n1\n")).changes, "1>2;");
    EXPECT_EQ(read_text(pack(std::string("\xff\xfe\xeb\0 \0b\0\r\0\n\0", 12))).changes, "ë>b;");
  }
}

TEST(Archives, GzipMayBePaddedWithZeros) {
  for (std::size_t const zeros : {1, 512, 300'000}) {
    std::string const padded = gzipped("1 2\n") + std::string(zeros, '\0');
    EXPECT_EQ(read_text(padded).changes, "1>2;");
    EXPECT_THAT(read_text(padded + "rubbish").faults, HasSubstr("damaged"));
  }
}

// As from `zstd --long=31` on a pipe, which cannot know how little follows.
TEST(Archives, ZstdMayHaveAnyWindow) {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> const context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, 0);
  std::string packed(100, '\0');
  packed.resize(ZSTD_compress2(context.get(), packed.data(), packed.size(), "1 2\n", 4));
  for (int const window_log : {28, 31}) {
    packed[5] = static_cast<char>((window_log - 10) << 3);  // the frame's Window_Descriptor
    EXPECT_EQ(read_text(packed).changes, "1>2;");
  }
}

TEST(Archives, CutOffOrDamagedAreFatal) {
  for (auto* const pack : {gzipped, zstd_packed}) {
    std::string const packed = pack("1 2\n3 4\n");
    for (std::size_t kept = 4; kept < packed.size(); ++kept) {
      EXPECT_THAT(read_text(packed.substr(0, kept)).faults, HasSubstr("cut off"));
    }
    Outcome const late = read_text(pack(repeated("1 2\n", 100000)) + "rubbish");
    EXPECT_TRUE(late.changes.ends_with("1>2;!fatal;"));
  }
  std::string wrong_sum = gzipped("1 2\n");
  wrong_sum[wrong_sum.size() - 6] ^= 1;
  EXPECT_THAT(read_text(wrong_sum).faults, HasSubstr("damaged"));
}

// Reads until the changes so far end with `expected`, and fails if they do not in about ten seconds.
void await(Source& source, Outcome& outcome, std::string const& expected) {
  Piece piece;
  for (int idle = 0; idle < 200 && !outcome.changes.ends_with(expected); idle += piece.lines == 0 ? 1 : 0) {
    source.read(piece);
    outcome.add(piece);
  }
  EXPECT_TRUE(outcome.changes.ends_with(expected)) << expected;
}

void send_all(Descriptor const& to, std::string_view text) {
  for (ssize_t sent = 0; !text.empty() && sent >= 0; text.remove_prefix(std::max<ssize_t>(sent, 0))) {
    sent = ::write(to.number(), text.data(), text.size());
  }
}

TEST(Fifo, OpensAtOnceAndGivesEachLineAsItComes) {
  Folder const folder;
  ASSERT_EQ(::mkfifo(folder.path("feed").c_str(), 0600), 0);
  auto const source = open_source({.location = folder.path("feed")});
  EXPECT_TRUE(source->traits().live);
  Piece piece;
  source->read(piece);
  EXPECT_FALSE(piece.last);

  Outcome got;
  {
    Descriptor const writer(::open(folder.path("feed").c_str(), O_WRONLY));
    send_all(writer, "# feed\nto,from\n");
    source->read(piece);
    got.add(piece);
    send_all(writer, "1,2\r");
    await(*source, got, "2>1;");
    send_all(writer, "\nbad\n3,4");
    await(*source, got, "!4;");
  }
  await(*source, got, "2>1;!4;4>3;");
  EXPECT_THAT(got.notices, ElementsAre(HasSubstr("no line end")));
  source->read(piece);
  EXPECT_TRUE(piece.last);
}

class Tcp : public testing::Test {
 protected:
  void SetUp() override {
    // This socket keeps the port from others. It never listens, so the source can bind it too.
    int const on = 1;
    ::setsockopt(reserved_.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    socklen_t size = sizeof address_;
    ASSERT_EQ(::bind(reserved_.number(), address(), size), 0);
    ASSERT_EQ(::getsockname(reserved_.number(), address(), &size), 0);
    location = fmt::format("tcp://127.0.0.1:{}", ntohs(address_.sin_port));
    source = open_source({.location = location});
  }

  Descriptor connect() {
    Descriptor sender(::socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(::connect(sender.number(), address(), sizeof address_), 0);
    return sender;
  }

  std::string location;
  std::unique_ptr<Source> source;
  Outcome got;

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  Descriptor reserved_{::socket(AF_INET, SOCK_STREAM, 0)};
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

TEST_F(Tcp, SendersReconnectAndCutOffLinesAreDiscarded) {
  send_all(connect(), "sour");
  send_all(connect(), "source,target\n1,2\n3,4");
  send_all(connect(), "source,target\n5,6\n");
  await(*source, got, "5>6;");
  EXPECT_EQ(got.changes, "!discarded;1>2;!discarded;5>6;");
}

TEST_F(Tcp, AStalledSenderHoldsUpNobody) {
  Descriptor const slow = connect();
  send_all(slow, "1 ");
  send_all(connect(), "3 4\n");
  await(*source, got, "3>4;");
  send_all(slow, "2\n");
  await(*source, got, "3>4;1>2;");
}

TEST_F(Tcp, AFastSenderLosesNothing) {
  std::string const line = "1 2" + std::string(200, ' ') + '\n';
  std::jthread const sender([&, socket = connect()] { send_all(socket, repeated(line, 60000) + "3 4\n"); });
  await(*source, got, "3>4;");
  EXPECT_TRUE(got.changes == repeated("1>2;", 60000) + "3>4;");
}

TEST_F(Tcp, RefusesABusyOrWrongAddress) {
  EXPECT_THAT(read_source({.location = location}).faults, HasSubstr("cannot listen"));
  for (char const* wrong : {"tcp://127.0.0.1", "tcp://127.0.0.1:99999", "tcp://127.0.0.1:"}) {
    EXPECT_THAT(read_source({.location = wrong}).faults, HasSubstr("usage"));
  }
}

}  // namespace freshet::reading
