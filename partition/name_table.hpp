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

  // For a vertex that a finished batch covers, or that find() gave.
  [[nodiscard]] Name name(Vertex v) const {
    std::uint64_t const word = v.is_ghost() ? ghosts_[~v.index] : owned_[v.index];
    return word < kTextTag ? Name{word, {}} : TextPool::read(std::bit_cast<char const*>(word - kTextTag));
  }

  // A reader holds an Epochs::Pin. The vertex may be newer than any finished batch.
  [[nodiscard, gnu::always_inline]] std::optional<Vertex> find(Name name, std::uint64_t hash) const {
    std::uint64_t const entry = probe(name, hash).entry;
    if (entry == 0) return std::nullopt;
    return vertex_in(entry);
  }

  // ---- For the writer.

  void prefetch(std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_relaxed);
    prefetch_line(index.entries() + index.home(hash));
  }
  // For a text, some time after prefetch(), and then some time after that.
  void prefetch_word(std::uint64_t hash) const {
    if (std::uint64_t const* const word = likely_word(hash)) prefetch_line(word);
  }
  void prefetch_text(std::uint64_t hash) const {
    if (std::uint64_t const* const word = likely_word(hash); word != nullptr && *word >= kTextTag) {
      char const* const record = std::bit_cast<char const*>(*word - kTextTag);
      prefetch_line(record);
      prefetch_line(record + kCacheLine / 2);
    }
  }
  [[gnu::always_inline]] Vertex find_or_add(Name name, std::uint64_t hash, bool owned) {
    auto const [place, entry] = probe(name, hash);
    return entry != 0 ? vertex_in(entry) : add(name, place, hash, owned);
  }
  [[nodiscard]] Cover size() const { return size_; }

  // For a table that no reader has yet: room for so many names, and a name that is known to be new.
  void reserve(std::size_t names);
  Vertex append(Name name, bool owned);
  // After appending. Until then those names are not found.
  void index_appended();

 private:
  // An entry is [tag:34][vertex + 2^29 : 30], or zero. Small integers and addresses are their own tag,
  // so they cost one cache line. Other names are tagged by their hash, and compared in full.
  using Entry = std::atomic<std::uint64_t>;
  static constexpr int kVertexBits = 30;
  static constexpr std::uint64_t kHashedTag = std::uint64_t{2} << 32;

  // Open addressing. The low bits of the address hold the logarithm of the size.
  struct Index {
    std::uintptr_t word;
    [[nodiscard]] Entry* entries() const { return std::bit_cast<Entry*>(word & ~std::uintptr_t{63}); }
    [[nodiscard]] std::size_t size() const { return std::size_t{1} << (word & 63); }
    [[nodiscard]] std::size_t home(std::uint64_t hash) const { return (hash << 32) >> (64 - (word & 63)); }
  };
  struct Probe {
    Entry* place;
    std::uint64_t entry;
  };

  static std::uint64_t tag_of(Name name, std::uint64_t hash) {
    if (name.code >> 32 == 0) return name.code;
    if (name.code >> 32 == kAddressTag >> 32) return std::uint64_t{1} << 32 | (name.code & 0xffffffff);
    return kHashedTag | hash >> 31;
  }
  static std::uint64_t entry_for(Name name, std::uint64_t hash, Vertex v) {
    return tag_of(name, hash) << kVertexBits | static_cast<std::uint64_t>(v.index + kMostVertices);
  }
  static Vertex vertex_in(std::uint64_t entry) {
    return {static_cast<std::int32_t>(entry & ((1U << kVertexBits) - 1)) - kMostVertices};
  }

  [[nodiscard, gnu::always_inline]] Probe probe(Name wanted, std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_acquire);  // pairs with publish()
    std::uint64_t const tag = tag_of(wanted, hash);
    for (std::size_t at = index.home(hash);; at = (at + 1) & (index.size() - 1)) {
      Entry* const place = index.entries() + at;
      std::uint64_t const entry = place->load(std::memory_order_acquire);  // pairs with add()
      if (entry == 0) return {place, 0};
      if (entry >> kVertexBits == tag && (tag < kHashedTag || name(vertex_in(entry)) == wanted)) {
        return {place, entry};
      }
    }
  }

  // Of the first name whose tag is that hash's.
  [[nodiscard]] std::uint64_t const* likely_word(std::uint64_t hash) const {
    Index const index = index_.load(std::memory_order_relaxed);
    for (std::size_t at = index.home(hash);; at = (at + 1) & (index.size() - 1)) {
      std::uint64_t const entry = index.entries()[at].load(std::memory_order_relaxed);
      if (entry == 0) return nullptr;
      if (entry >> kVertexBits != (kHashedTag | hash >> 31)) continue;
      Vertex const v = vertex_in(entry);
      return v.is_ghost() ? &ghosts_[~v.index] : &owned_[v.index];
    }
  }

  Vertex add(Name name, Entry* place, std::uint64_t hash, bool owned);
  std::uint64_t keep_text(Name name);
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
