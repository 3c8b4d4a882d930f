// The names of a rank's vertices, owned and ghost, in both directions. One writer adds names while
// readers look them up. A vertex keeps its index for the life of the store.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include <freshet/types.hpp>

#include "base/prefetch.hpp"
#include "base/stable_array.hpp"
#include "partition/epochs.hpp"
#include "partition/packed_name.hpp"

namespace freshet {

class NameTable {
 public:
  explicit NameTable(Epochs& epochs);

  // The vertex must be one that a finished batch covers, or that find() gave.
  [[nodiscard]] Name name(Vertex v) const {
    std::uint64_t const word = word_of(v);
    return word < kTextTag ? Name{word, {}} : TextPool::read(record_in(word));
  }

  // A reader must hold an Epochs::Pin. The vertex that it finds may be newer than any finished batch.
  [[nodiscard, gnu::always_inline]] std::optional<Vertex> find(Name name, std::uint64_t hash) const {
    Vertex const v = probe(name, hash).vertex;
    return v != kNone ? std::optional(v) : std::nullopt;
  }
  // The same for hot loops, in which GCC passes an optional through memory.
  static constexpr Vertex kNone{-kMostVertices};
  [[nodiscard, gnu::always_inline]] Vertex find_or_none(Name name, std::uint64_t hash) const {
    return probe(name, hash).vertex;
  }

  void prefetch(std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_relaxed);
    prefetch_line(index.entries() + index.home(hash));
  }

  // ---- For the writer.

  // Asks for the cache lines of a name's text. Call it some time after prefetch().
  void prefetch_text(Name name, std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_relaxed);
    for (std::size_t at = index.home(hash);; at = index.after(at)) {
      std::uint64_t const entry = index.entries()[at].load(std::memory_order_relaxed);
      if (entry == 0) return;
      if (entry >> kAddressBits != text_tag(hash)) continue;
      prefetch_line(record_in(entry) - sizeof(Vertex));
      return prefetch_line(record_in(entry) + TextPool::kHeader + name.text.size() - 1);
    }
  }
  [[gnu::always_inline]] Vertex find_or_add(Name name, std::uint64_t hash, bool owned) {
    Probe const found = probe(name, hash);
    return found.vertex != kNone ? found.vertex : add(name, found.place, hash, owned);
  }
  [[nodiscard]] Cover size() const { return size_; }

  // For a table that no reader has yet: room for so many names, and a name that is known to be new.
  void reserve(std::size_t names);
  Vertex append(Name name, bool owned);
  // Enters the appended names in the index. Until then find() does not see them.
  void index_appended();

 private:
  // An entry is [tag:34][vertex + 2^29 : 30], or zero. Small integers and addresses are their own tag,
  // so they cost one cache line. Other integers are tagged by their hash, and compared in full. So is a
  // text, but its entry is [tag:16][address of its record:48], and the vertex lies just before the record.
  using Entry = std::atomic<std::uint64_t>;
  static constexpr int kVertexBits = 30;
  static constexpr int kAddressBits = 48;
  static constexpr std::uint64_t kHashedTag = std::uint64_t{2} << 32;

  // Open addressing. The low bits of the address hold the logarithm of the size.
  struct Index {
    std::uintptr_t word;
    [[nodiscard]] Entry* entries() const { return std::bit_cast<Entry*>(word & ~std::uintptr_t{63}); }
    [[nodiscard]] std::size_t size() const { return std::size_t{1} << (word & 63); }
    [[nodiscard]] std::size_t home(std::uint64_t hash) const { return (hash << 32) >> (64 - (word & 63)); }
    [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (size() - 1); }
  };
  struct Probe {
    Entry* place;
    Vertex vertex;
  };

  static std::uint64_t tag_of(Name name, std::uint64_t hash) {
    if (name.code >> 32 == 0) return name.code;
    if (name.code >> 32 == kAddressTag >> 32) return std::uint64_t{1} << 32 | (name.code & 0xffffffff);
    return kHashedTag | hash >> 32;
  }
  // The top bits of a hash pick the rank, and the low half the place.
  static std::uint64_t text_tag(std::uint64_t hash) {
    return kTextTag >> kAddressBits | (hash >> 32 & 0x3fff);
  }
  static char const* record_in(std::uint64_t word) {
    return std::bit_cast<char const*>(word & ((std::uint64_t{1} << kAddressBits) - 1));
  }
  [[nodiscard]] std::uint64_t word_of(Vertex v) const {
    return v.is_ghost() ? ghosts_[~v.index] : owned_[v.index];
  }
  [[nodiscard]] std::uint64_t entry_for(Name name, std::uint64_t hash, Vertex v) const {
    if (name.is_text()) return text_tag(hash) << kAddressBits | word_of(v);
    return tag_of(name, hash) << kVertexBits | static_cast<std::uint64_t>(v.index + kMostVertices);
  }
  static Vertex vertex_in(std::uint64_t entry) {
    return {static_cast<std::int32_t>(entry & ((1U << kVertexBits) - 1)) - kMostVertices};
  }

  [[nodiscard, gnu::always_inline]] Probe probe(Name wanted, std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_acquire);  // pairs with publish()
    bool const is_text = wanted.is_text();
    std::uint64_t const tag = is_text ? text_tag(hash) : tag_of(wanted, hash);
    for (std::size_t at = index.home(hash);; at = index.after(at)) {
      Entry* const place = index.entries() + at;
      std::uint64_t const entry = place->load(std::memory_order_acquire);  // pairs with add()
      if (entry == 0) return {place, kNone};
      if (is_text) {
        if (entry >> kAddressBits != tag || TextPool::read(record_in(entry)) != wanted) continue;
        Vertex v{};
        std::memcpy(&v, record_in(entry) - sizeof v, sizeof v);
        return {place, v};
      }
      if (entry >> kVertexBits == tag && (tag < kHashedTag || word_of(vertex_in(entry)) == wanted.code))
        return {place, vertex_in(entry)};
    }
  }

  Vertex add(Name name, Entry* place, std::uint64_t hash, bool owned);
  std::uint64_t keep_text(Name name, Vertex v);
  void resize(int logarithm);
  void grow_gradually(Entry const* filled);
  void copy_entry(std::uint64_t entry) const;
  void publish(Pages pages, Index index);
  static void insert(Index index, std::uint64_t hash, std::uint64_t entry);
  void insert_all(Index index, std::int32_t from, std::int32_t to) const;

  Epochs& epochs_;
  std::atomic<Index> index_{};
  StableArray<std::uint64_t> owned_;  // a name's code, or for text the tagged address of its record
  StableArray<std::uint64_t> ghosts_;
  alignas(kCacheLine) Pages index_pages_;
  Pages next_pages_;  // of a large index's successor, which has its first `copied_` places
  Index next_{};
  std::size_t copied_ = 0;
  std::vector<Pages> texts_;
  std::size_t text_used_ = 0;  // of texts_.back()
  Cover size_;
  Cover indexed_;  // by the last resize() or index_appended()
};

}  // namespace freshet
