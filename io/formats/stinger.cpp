#include "io/formats/stinger.hpp"

#include <array>
#include <cstring>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/format.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kMagic = 0x1234ABCD;
constexpr std::size_t kWord = sizeof kMagic;
constexpr std::size_t kPieceChanges = 16384;

class Words {
 public:
  explicit Words(std::unique_ptr<Bytes> bytes)
      : bytes_(std::move(bytes)), buffer_(2 * kWord * kPieceChanges, '\0') {}

  [[nodiscard]] std::size_t ready() const { return (end_ - begin_) / kWord; }

  // Reads once. Throws Error at the end, since only words that the header declares are asked for.
  void refill() {
    if (!try_refill()) throw Error("the file is shorter than its header declares");
  }

  std::uint64_t take() {
    while (ready() == 0) refill();
    std::uint64_t word = 0;
    std::memcpy(&word, &buffer_[begin_], kWord);
    begin_ += kWord;
    return swapped_ ? __builtin_bswap64(word) : word;
  }

  void take_magic() {
    std::uint64_t const word = take();
    swapped_ = word != kMagic;
    if (swapped_ && __builtin_bswap64(word) != kMagic)
      throw Error("the file lacks STINGER's first word, 0x1234ABCD");
  }

  void skip(std::uint64_t count) {
    for (; count > 0; --count) take();
  }

  // After the last word: false until the end has come. Throws Error if anything else does.
  bool ends() {
    bool const ended = begin_ == end_ && !try_refill();
    if (begin_ != end_) throw Error("the file is longer than its header declares");
    return ended;
  }

 private:
  bool try_refill() {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    auto const got = bytes_->read(std::span(buffer_).subspan(end_));
    end_ += got.value_or(0);
    return got.has_value();
  }

  std::unique_ptr<Bytes> bytes_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool swapped_ = false;
};

class Stinger : public Source {
 public:
  Stinger(SourceSpec const& spec, bool live) : both_arcs_(spec.directed.value_or(false)), live_(live) {
    refuse_columns(spec, "a STINGER file");
  }

  [[nodiscard]] SourceTraits traits() const final { return {.directed = false, .live = live_}; }
  [[nodiscard]] std::optional<Reading> reading() const final { return Reading{"stinger"}; }

  void read(Piece& piece) final {
    piece.clear();
    try {
      ended_ = ended_ || fill(piece);
    } catch (Error const& error) {
      piece.faults.push_back({Fault::Kind::fatal, 0, piece.block.changes.size(), error.what()});
      ended_ = true;
    }
    level(piece.block);
    piece.last = ended_;
  }

 protected:
  // True at the end.
  virtual bool fill(Piece& piece) = 0;

  void add_edge(Piece& piece, std::uint64_t i, std::uint64_t j, Op op, double weight = 1) const {
    add_change(piece.block, {PackedName::integer(i), PackedName::integer(j), op}, weight);
    if (both_arcs_ && i != j)
      add_change(piece.block, {PackedName::integer(j), PackedName::integer(i), op}, weight);
  }

 private:
  bool both_arcs_;
  bool live_;
  bool ended_ = false;
};

class Graph final : public Stinger {
 public:
  Graph(SourceSpec const& spec, std::function<std::unique_ptr<Bytes>()> const& open)
      : Stinger(spec, false),
        offsets_(open()),
        neighbours_(open()),
        weights_(open()),
        lists_vertices_(spec.role == SourceSpec::Role::graph) {
    for (Words* words : {&offsets_, &neighbours_, &weights_}) {
      words->take_magic();
      vertices_ = words->take();
      entries_ = words->take();
    }
    check_declared(vertices_, kMostDeclaredVertices, "vertices");
    check_declared(entries_, kMostDeclaredEdges, "edges");
    if (offsets_.take() != 0) throw Error("the first offset of the STINGER graph is not 0");
    neighbours_.skip(vertices_ + 1);
    weights_.skip(vertices_ + 1 + entries_);
  }

 private:
  bool fill(Piece& piece) override {
    if (rows_ == 0 && !lists_vertices_) piece.notices.emplace_back(kStreamListsNoVertices);
    for (std::size_t step = 0; step < kPieceChanges; ++step) {
      if (entry_ < row_end_) {
        take_entry(piece);
      } else if (rows_ < vertices_) {
        start_row(piece);
      } else if (entry_ == entries_) {
        return weights_.ends();
      } else {
        throw Error(fmt::format("the header declares {} edges, but the offsets end at {}", entries_, entry_));
      }
    }
    return false;
  }

  void start_row(Piece& piece) {
    row_end_ = offsets_.take();
    if (row_end_ < entry_ || row_end_ > entries_) {
      throw Error(fmt::format("the offset after vertex {} is outside {} to {}", rows_, entry_, entries_));
    }
    PackedName const vertex = PackedName::integer(rows_++);
    if (lists_vertices_) add_change(piece.block, {vertex, vertex, Op::vertex});
  }

  void take_entry(Piece& piece) {
    ++entry_;
    std::uint64_t const neighbour = neighbours_.take();
    auto const weight = static_cast<double>(static_cast<std::int64_t>(weights_.take()));
    if (neighbour < vertices_) return add_edge(piece, rows_ - 1, neighbour, Op::insert, weight);
    piece.faults.push_back({Fault::Kind::bad_line, 0, piece.block.changes.size(),
                            fmt::format("vertex {} has the neighbour {}, but the header declares {} vertices",
                                        rows_ - 1, static_cast<std::int64_t>(neighbour), vertices_)});
  }

  Words offsets_;
  Words neighbours_;
  Words weights_;
  bool lists_vertices_;
  std::uint64_t vertices_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t rows_ = 0;  // begun so far
  std::uint64_t entry_ = 0;
  std::uint64_t row_end_ = 0;
};

class Actions final : public Stinger {
 public:
  Actions(SourceSpec const& spec, std::unique_ptr<Bytes> bytes, bool live)
      : Stinger(spec, live), words_(std::move(bytes)) {}

 private:
  bool fill(Piece& piece) override {
    if (declared_ == taken_) return words_.ends();
    words_.refill();
    if (!declared_ && words_.ready() >= 2) {
      words_.take_magic();
      declared_ = words_.take();
      check_declared(*declared_, kMostDeclaredEdges, "actions");
    }
    while (taken_ < declared_ && words_.ready() >= 2) take_action(piece);
    return false;
  }

  void take_action(Piece& piece) {
    ++taken_;
    auto const i = static_cast<std::int64_t>(words_.take());
    auto const j = static_cast<std::int64_t>(words_.take());
    if (i >= 0 && j >= 0) return add_edge(piece, i, j, Op::insert);
    if (i < 0 && j < 0) return add_edge(piece, ~i, ~j, Op::remove);
    piece.faults.push_back(
        {Fault::Kind::bad_line, 0, piece.block.changes.size(),
         fmt::format("action {}, ({}, {}), is half an insertion and half a deletion", taken_, i, j)});
  }

  Words words_;
  std::optional<std::uint64_t> declared_;
  std::uint64_t taken_ = 0;
};

}  // namespace

std::string_view stinger_format(std::string_view start, std::uint64_t size, SourceSpec::Role role) {
  std::array<std::uint64_t, 3> words{};
  start.copy(reinterpret_cast<char*>(words.data()), sizeof words);
  if (words[0] != kMagic) {
    for (std::uint64_t& word : words) word = __builtin_bswap64(word);
  }
  if (words[0] != kMagic || start.size() < kWord) return {};
  bool const fits_graph = size == kWord * (4 + words[1] + 2 * words[2]);
  bool const fits_actions = size == kWord * (2 + 2 * words[1]);
  return (fits_graph == fits_actions ? role == SourceSpec::Role::graph : fits_graph) ? kStingerGraph
                                                                                     : kStingerActions;
}

std::unique_ptr<Source> open_stinger_graph(SourceSpec const& spec,
                                           std::function<std::unique_ptr<Bytes>()> const& open) {
  return std::make_unique<Graph>(spec, open);
}

std::unique_ptr<Source> open_stinger_actions(SourceSpec const& spec, std::unique_ptr<Bytes> bytes,
                                             bool live) {
  return std::make_unique<Actions>(spec, std::move(bytes), live);
}

}  // namespace freshet
