// Unpacks gzip and zstd, and turns UTF-16 into UTF-8. Each is known by its first bytes.
#pragma once

#include <memory>
#include <string>

#include "io/transport/bytes.hpp"

namespace freshet {

class Codec;

// One layer of encoding, or none. Reading throws Error if the data are damaged or cut off.
class Decoder final : public Bytes {
 public:
  // Text without a byte-order mark is in `encoding`, if that is given.
  explicit Decoder(std::unique_ptr<Bytes> encoded, bool unpacks_only = false,
                   std::string const& encoding = {});
  ~Decoder() override;

  std::optional<std::size_t> read(std::span<char> room) override;
  // True once bytes have been read, if they pass through unchanged.
  [[nodiscard]] bool plain() const { return known_ && !codec_; }

 private:
  bool refill();

  std::unique_ptr<Bytes> encoded_;
  std::unique_ptr<Codec> codec_;
  std::unique_ptr<Codec> otherwise_;
  std::string buffer_;
  std::span<char> unread_;  // of buffer_
  bool unpacks_only_;
  bool known_ = false;
  bool ended_ = false;
};

// The content of `encoded`, under up to two layers, such as UTF-16 text in an archive. `encoding` is the
// text's by iconv's name, if it is given. Throws UsageError for an unknown one.
std::unique_ptr<Bytes> decoded(std::unique_ptr<Bytes> encoded, std::string const& encoding = {});

}  // namespace freshet
