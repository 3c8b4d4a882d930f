// Values as they lie in memory, one after another, for checkpoints.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <freshet/error.hpp>

namespace freshet {

template <class T>
void put(std::string& bytes, T const& value) {
  bytes.append(reinterpret_cast<char const*>(&value), sizeof value);
}

inline void put_text(std::string& bytes, std::string_view text) {
  put<std::uint64_t>(bytes, text.size());
  bytes += text;
}

// Throws Error if the bytes end too soon.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T take() {
    T value;
    std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view take_text() { return take_bytes(take<std::uint64_t>()); }

 private:
  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) throw Error("what an analysis has stored in the checkpoint ends too soon");
    rest_.remove_prefix(count);
    return {rest_.data() - count, count};
  }

  std::string_view rest_;
};

}  // namespace freshet
