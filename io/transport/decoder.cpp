#include "io/transport/decoder.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <freshet/error.hpp>

namespace freshet {

class Codec {
 public:
  Codec() = default;
  Codec(Codec const&) = delete;
  virtual ~Codec() = default;

  // Decodes what it can, and drops what it has used from the fronts of both spans.
  virtual void step(std::span<char>& in, std::span<char>& out) = 0;

  bool whole = true;  // the input may end here
};

namespace {

using namespace std::string_view_literals;

class Gzip final : public Codec {
 public:
  Gzip() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

  void step(std::span<char>& in, std::span<char>& out) override {
    // Tapes and block devices pad the last member with zeros.
    while (whole && !in.empty() && in.front() == '\0') in = in.subspan(1);
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    int const status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) return;
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(fmt::format("the gzip data are damaged ({})", stream_.msg ? stream_.msg : zError(status)));
    }
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    whole = status == Z_STREAM_END;
    if (whole) inflateReset(&stream_);  // another member may follow
  }

 private:
  z_stream stream_{};
};

class Zstd final : public Codec {
 public:
  Zstd() {
    if (stream_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(stream_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~Zstd() override { ZSTD_freeDStream(stream_); }

  void step(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    if (whole && in.empty()) return;
    std::size_t const status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) {
      throw Error(fmt::format("the zstd data cannot be unpacked ({})", ZSTD_getErrorName(status)));
    }
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    whole = status == 0;
  }

 private:
  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

class Iconv final : public Codec {
 public:
  explicit Iconv(std::string encoding = "UTF-16") : encoding_(std::move(encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw UsageError(fmt::format("--encoding: there is no '{}'; `iconv -l` lists them", encoding_));
  }
  ~Iconv() override { iconv_close(converter_); }

  void step(std::span<char>& in, std::span<char>& out) override {
    if (in.empty()) return;
    char* from = in.data();
    char* to = out.data();
    std::size_t unread = in.size();
    std::size_t room = out.size();
    if (iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ) {
      throw Error(fmt::format("the {} text is damaged", encoding_));
    }
    in = in.last(unread);
    out = out.last(room);
    whole = in.empty();
  }

 private:
  std::string encoding_;
  iconv_t converter_ = iconv_open("UTF-8", encoding_.c_str());
};

template <class Kind>
std::unique_ptr<Codec> make() {
  return std::make_unique<Kind>();
}

struct Encoding {
  std::string_view magic;
  std::unique_ptr<Codec> (*make)();
};

constexpr std::array kEncodings{
    Encoding{"\x1f\x8b"sv, make<Gzip>}, Encoding{"\x28\xb5\x2f\xfd"sv, make<Zstd>},
    Encoding{"\x50\x2a\x4d\x18"sv, make<Zstd>},  // a skippable frame, with which pzstd starts
    Encoding{"\xff\xfe"sv, make<Iconv>}, Encoding{"\xfe\xff"sv, make<Iconv>}};

}  // namespace

Decoder::Decoder(std::unique_ptr<Bytes> encoded, bool unpacks_only, std::string const& encoding)
    : encoded_(std::move(encoded)),
      otherwise_(encoding.empty() ? nullptr : std::make_unique<Iconv>(encoding)),
      buffer_(1 << 16, '\0'),
      unpacks_only_(unpacks_only) {}
Decoder::~Decoder() = default;

// Reads on behind the unread bytes. False if nothing came in time.
bool Decoder::refill() {
  std::size_t const kept = unread_.size();
  std::char_traits<char>::move(buffer_.data(), unread_.data(), kept);
  auto const got = encoded_->read(std::span(buffer_).subspan(kept));
  unread_ = std::span(buffer_).first(kept + got.value_or(0));
  ended_ = !got;
  return got != 0;
}

std::optional<std::size_t> Decoder::read(std::span<char> room) {
  while (!known_) {
    if (!refill()) return 0;
    std::string_view const start(unread_.data(), unread_.size());
    auto const* const found = std::ranges::find_if(kEncodings, [&](Encoding const& encoding) {
      if (unpacks_only_ && encoding.make == make<Iconv>) return false;
      return start.starts_with(encoding.magic) || (!ended_ && encoding.magic.starts_with(start));
    });
    known_ = found == kEncodings.end() || start.size() >= found->magic.size();
    if (known_ && found != kEncodings.end()) codec_ = found->make();
    if (known_ && !codec_ && !start.starts_with("\xef\xbb\xbf")) codec_ = std::move(otherwise_);
  }
  if (!codec_) {
    if (unread_.empty()) return ended_ ? std::nullopt : encoded_->read(room);
    std::size_t const count = std::min(room.size(), unread_.size());
    std::copy_n(unread_.begin(), count, room.begin());
    unread_ = unread_.subspan(count);
    return count;
  }
  for (std::span<char> out = room;;) {
    std::size_t const before = unread_.size();
    codec_->step(unread_, out);
    if (out.size() < room.size()) return room.size() - out.size();
    if (unread_.size() < before) continue;
    if (ended_ && codec_->whole) return std::nullopt;
    if (ended_) throw Error("the file is cut off: its compressed or encoded data end early");
    if (!refill()) return 0;
  }
}

std::unique_ptr<Bytes> decoded(std::unique_ptr<Bytes> encoded, std::string const& encoding) {
  encoded = std::make_unique<Decoder>(std::move(encoded), !encoding.empty());
  return std::make_unique<Decoder>(std::move(encoded), false, encoding);
}

}  // namespace freshet
