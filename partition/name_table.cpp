#include "partition/name_table.hpp"

#include <algorithm>

#include <freshet/error.hpp>

namespace freshet {

NameTable::NameTable(Epochs& epochs) : epochs_(epochs) { resize(5); }

Vertex NameTable::append(Name name, bool owned) {
  std::int32_t& count = owned ? size_.owned : size_.ghosts;
  if (count + 1 == kMostVertices) {
    throw Error("a rank would hold more than 536,870,911 vertices, or as many ghosts; run on more ranks");
  }
  StableArray<std::uint64_t>& words = owned ? owned_ : ghosts_;
  words.reserve(count + 1);
  Vertex const v = owned ? Vertex{count} : ghost(count);
  words[count] = name.is_text() ? keep_text(name, v) : name.code;
  ++count;
  return v;
}

Vertex NameTable::add(Name name, Entry* place, std::uint64_t hash, bool owned) {
  Vertex const v = append(name, owned);
  place->store(entry_for(name, hash, v), std::memory_order_release);  // pairs with probe(): the name is there
  constexpr std::size_t kLarge = 1 << 17;
  std::size_t const places = index_.load(std::memory_order_relaxed).size();
  if (places < kLarge) {
    reserve(size_.size());
  } else if (size_.size() > places / 3 * 2) {
    grow_gradually(place);
  }
  return v;
}

// So that ingest does not pause. Places are in the order of their hashes, so the new pages fill in order too.
void NameTable::grow_gradually(Entry const* filled) {
  constexpr std::size_t kPlacesForName = 16;  // which ends it before three quarters are full
  constexpr std::size_t kAhead = 2 * kPlacesForName;
  Index const index = index_.load(std::memory_order_relaxed);
  if (copied_ == 0) {
    next_pages_ = Pages(2 * sizeof(Entry) * index.size());
    next_ = {reinterpret_cast<std::uintptr_t>(next_pages_.as<Entry>()) | std::countr_zero(2 * index.size())};
  }
  if (filled < index.entries() + copied_) copy_entry(filled->load(std::memory_order_relaxed));
  for (std::size_t const end = copied_ + kPlacesForName; copied_ < end; ++copied_) {
    std::uint64_t const soon =
        index.entries()[(copied_ + kAhead) & (index.size() - 1)].load(std::memory_order_relaxed);
    if (soon >= kTextTag) prefetch_line(record_in(soon));
    copy_entry(index.entries()[copied_].load(std::memory_order_relaxed));
  }
  if (copied_ == index.size()) publish(std::move(next_pages_), next_);
}

void NameTable::copy_entry(std::uint64_t entry) const {
  if (entry == 0) return;
  if (entry >= kTextTag) return insert(next_, TextPool::read(record_in(entry)).hash(), entry);
  std::uint64_t const tag = entry >> kVertexBits;
  Name const own_tag{tag >> 32 == 0 ? tag : kAddressTag | (tag & 0xffffffff), {}};
  insert(next_, (tag < kHashedTag ? own_tag : name(vertex_in(entry))).hash(), entry);
}

void NameTable::reserve(std::size_t names) {
  std::size_t const now = index_.load(std::memory_order_relaxed).size();
  std::size_t capacity = now;
  while (names > capacity / 3 * 2) capacity *= 2;
  if (capacity > now) resize(std::countr_zero(capacity));
}

void NameTable::index_appended() {
  reserve(size_.size());
  Index const index = index_.load(std::memory_order_relaxed);
  insert_all(index, -size_.ghosts, -indexed_.ghosts);
  insert_all(index, indexed_.owned, size_.owned);
  indexed_ = size_;
}

std::uint64_t NameTable::keep_text(Name name, Vertex v) {
  std::size_t const bytes = sizeof v + TextPool::kHeader + name.text.size();
  if (texts_.empty() || text_used_ + bytes > texts_.back().bytes()) {
    std::size_t const doubled = texts_.empty() ? 1024 : std::min(2 * texts_.back().bytes(), kHugePage);
    texts_.emplace_back(std::max(bytes, doubled));
    text_used_ = 0;
  }
  char* const record = texts_.back().as<char>() + text_used_ + sizeof v;
  text_used_ += bytes;
  std::memcpy(record - sizeof v, &v, sizeof v);
  TextPool::write(name, record);
  return kTextTag | reinterpret_cast<std::uintptr_t>(record);
}

void NameTable::resize(int logarithm) {
  Pages pages(sizeof(Entry) << logarithm);
  Index const fresh{reinterpret_cast<std::uintptr_t>(pages.as<Entry>()) | logarithm};
  insert_all(fresh, -size_.ghosts, size_.owned);
  publish(std::move(pages), fresh);
}

void NameTable::publish(Pages pages, Index index) {
  indexed_ = size_;
  copied_ = 0;
  index_.store(index, std::memory_order_release);
  epochs_.retire(std::exchange(index_pages_, std::move(pages)));
}

void NameTable::insert(Index index, std::uint64_t hash, std::uint64_t entry) {
  std::size_t at = index.home(hash);
  while (index.entries()[at].load(std::memory_order_relaxed) != 0) at = index.after(at);
  index.entries()[at].store(entry, std::memory_order_relaxed);
}

void NameTable::insert_all(Index index, std::int32_t from, std::int32_t to) const {
  constexpr std::int32_t kAhead = 16;
  for (Vertex v{from}; v.index < to; ++v.index) {
    if (v.index + kAhead < to) prefetch_line(index.entries() + index.home(name({v.index + kAhead}).hash()));
    Name const known = name(v);
    insert(index, known.hash(), entry_for(known, known.hash(), v));
  }
}

}  // namespace freshet
