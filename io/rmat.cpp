#include "io/rmat.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/compile.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "base/fork_join.hpp"

namespace freshet {
namespace {

constexpr std::string_view kPrefix = "rmat:";
constexpr std::uint64_t kLargestScale = 40;
constexpr std::uint64_t kMostChanges = std::uint64_t{1} << 56;
constexpr std::uint64_t kPieceChanges = 16384;

// Draws the quadrants of five levels at once, by Walker's alias method. The table is built in whole
// numbers, so that it is the same on every machine.
class Quadrants {
 public:
  static constexpr unsigned kLevels = 5;

  Quadrants() {
    constexpr std::array<std::uint64_t, 4> percent{57, 19, 19, 5};
    constexpr std::uint64_t full = 10'000'000'000;  // 100^kLevels
    std::array<std::uint64_t, kOutcomes> weight{};
    std::vector<std::uint32_t> light;
    std::vector<std::uint32_t> heavy;
    for (std::uint32_t outcome = 0; outcome < kOutcomes; ++outcome) {
      weight[outcome] = kOutcomes;
      for (unsigned level = 0; level < kLevels; ++level) {
        weight[outcome] *= percent[(outcome >> (kLevels + level) & 1) * 2 + (outcome >> level & 1)];
      }
      (weight[outcome] < full ? light : heavy).push_back(outcome);
      slots_[outcome] = {0, outcome};
    }
    while (!light.empty() && !heavy.empty()) {
      std::uint32_t const small = light.back();
      std::uint32_t const large = heavy.back();
      light.pop_back();
      slots_[small] = {static_cast<std::uint32_t>((weight[small] << (32 - 2 * kLevels)) / full), large};
      weight[large] -= full - weight[small];
      if (weight[large] < full) {
        heavy.pop_back();
        light.push_back(large);
      }
    }
  }

  // Five bits of the row, above five bits of the column.
  [[nodiscard]] std::uint32_t draw(std::uint32_t random) const {
    std::uint32_t const own = random % kOutcomes;
    Slot const slot = slots_[own];
    std::uint32_t const keep = -static_cast<std::uint32_t>(random / kOutcomes < slot.threshold);
    return (own & keep) | (slot.alias & ~keep);  // a branch here cannot be predicted
  }

 private:
  static constexpr std::uint32_t kOutcomes = 1U << (2 * kLevels);
  struct Slot {
    std::uint32_t threshold;
    std::uint32_t alias;
  };
  std::array<Slot, kOutcomes> slots_{};
};

class Rmat {
 public:
  Rmat(RmatOptions const& options, SourceSpec::Role role) : options_(options), role_(role) {
    auto const require = [](bool holds, std::string_view what) {
      if (!holds) throw UsageError(fmt::format("rmat: {}", what));
    };
    require(options.scale >= 1 && options.scale <= kLargestScale, "the scale must be from 1 to 40");
    require(options.edge_factor <= kMostChanges >> options.scale, "the edge factor gives over 2^56 edges");
    require(options.changes <= kMostChanges, "the number of changes must be at most 2^56");
    require(options.delete_share >= 0 && options.delete_share <= 1, "the delete share must be from 0 to 1");
  }

  [[nodiscard]] std::uint64_t size() const { return is_graph() ? graph_size() : options_.changes; }
  [[nodiscard]] Change operator[](std::uint64_t number) const {
    if (is_graph()) return edge(number, Op::insert);
    return deletes(number) ? edge(victim(number), Op::remove) : edge(graph_size() + number, Op::insert);
  }

 private:
  enum class Draw : std::uint64_t { edge, op, victim, scramble };

  [[nodiscard]] bool is_graph() const { return role_ == SourceSpec::Role::graph; }
  [[nodiscard]] std::uint64_t graph_size() const { return options_.edge_factor << options_.scale; }

  // `turn` is below 16.
  [[nodiscard]] std::uint64_t random(Draw draw, std::uint64_t number, std::uint64_t turn = 0) const {
    return mix(key_ + ((number * 16 + turn) * 4 + static_cast<std::uint64_t>(draw)) * 0x9e3779b97f4a7c15);
  }

  // A bijection on the vertices, so that a number says nothing about a degree.
  [[nodiscard]] PackedName scrambled(std::uint64_t vertex) const {
    std::uint64_t const mask = (std::uint64_t{1} << options_.scale) - 1;
    for (std::uint64_t const key : scramble_) {
      vertex = (vertex * (key | 1) + (key >> 24)) & mask;
      vertex ^= vertex >> (options_.scale + 1) / 2;
    }
    return PackedName::integer(vertex);
  }

  // The stream's edges are numbered on from the graph's.
  [[nodiscard]] Change edge(std::uint64_t number, Op op) const {
    constexpr unsigned levels = Quadrants::kLevels;
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    for (std::uint64_t turn = 0; turn * 2 * levels < options_.scale; ++turn) {
      std::uint64_t const bits = random(Draw::edge, number, turn);
      for (std::uint64_t const half : {bits, bits >> 32}) {
        std::uint32_t const drawn = quadrants_.draw(static_cast<std::uint32_t>(half));
        row = row << levels | drawn >> levels;
        column = column << levels | drawn % (1U << levels);
      }
    }
    return {scrambled(row), scrambled(column), op};
  }

  [[nodiscard]] bool deletes(std::uint64_t number) const {
    return static_cast<double>(random(Draw::op, number) >> 11) * 0x1p-53 < options_.delete_share;
  }

  // The edge that a deletion names: as often one of the graph as one that the stream inserted before.
  [[nodiscard]] std::uint64_t victim(std::uint64_t number) const {
    std::uint64_t const bits = random(Draw::victim, number);
    if (number > 0 && (graph_size() == 0 || bits >> 63 != 0)) {
      for (std::uint64_t turn = 1; turn < 16; ++turn) {
        std::uint64_t const earlier = random(Draw::victim, number, turn) % number;
        if (!deletes(earlier)) return graph_size() + earlier;
      }
    }
    return bits % std::max<std::uint64_t>(graph_size(), 1);
  }

  RmatOptions options_;
  SourceSpec::Role role_;
  std::uint64_t key_ = mix(options_.seed + 1);
  std::array<std::uint64_t, 2> scramble_{random(Draw::scramble, 0), random(Draw::scramble, 1)};
  Quadrants quadrants_;
};

class RmatSource final : public Source {
 public:
  RmatSource(RmatOptions const& options, SourceSpec::Role role) : rmat_(options, role) {}

  [[nodiscard]] SourceTraits traits() const override { return {.divisible = true}; }
  [[nodiscard]] std::optional<Reading> reading() const override { return Reading{"generated"}; }
  void divide(Share share) override {
    next_ = share.index;
    step_ = share.count;
  }
  void parse_on(ForkJoin& writers) override { writers_ = &writers; }
  void read(Piece& piece) override {
    piece.clear();
    std::uint64_t const width = kPieceChanges * writers_->size();
    std::uint64_t const first = std::min(next_ * width, rmat_.size());
    std::vector<Change>& changes = piece.block.changes;
    changes.resize(std::min(width, rmat_.size() - first));
    writers_->run([&](int writer) {
      std::size_t const end = writers_->start_of(writer + 1, changes.size());
      for (std::size_t i = writers_->start_of(writer, changes.size()); i < end; ++i)
        changes[i] = rmat_[first + i];
    });
    piece.lines = piece.records = changes.size();
    next_ += step_;
    piece.last = next_ * width >= rmat_.size();
  }

 private:
  Rmat rmat_;
  ForkJoin alone_{1};
  ForkJoin* writers_ = &alone_;
  std::uint64_t next_ = 0;  // among the pieces of all readers
  std::uint64_t step_ = 1;
};

// The options in `location`. A stream's default to those of the graph that it continues.
RmatOptions read_options(std::string_view location, SourceSpec::Role role, RmatOptions options = {}) {
  Keys keys("rmat", location.substr(kPrefix.size()));
  options.scale = keys.count("scale").value_or(options.scale);
  options.edge_factor = keys.count("edge-factor").value_or(options.edge_factor);
  options.seed = keys.count("seed").value_or(options.seed);
  std::optional<std::uint64_t> changes = 0;
  if (role == SourceSpec::Role::stream) {
    changes = keys.count("changes");
    options.delete_share = keys.number("delete-share").value_or(options.delete_share);
  }
  keys.finish();
  if (!changes) keys.refuse("a stream needs changes=N");
  if (options.scale == 0) keys.refuse("scale=S is required, from 1 to 40; a stream takes an rmat: graph's");
  options.changes = *changes;
  return options;
}

void write_text(RmatOptions const& options, SourceSpec::Role role, std::string const& path) {
  Rmat const rmat(options, role);
  if (path.empty()) return;
  auto const check = [&](bool done) {
    if (!done) throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  };
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  File file = path == "-" ? File(stdout, std::fflush) : File(std::fopen(path.c_str(), "w"), std::fclose);
  check(file != nullptr);
  std::vector<char> text(kPieceChanges * 32);  // two numbers below 2^40, a sign and three separators
  for (std::uint64_t number = 0; number < rmat.size();) {
    char* end = text.data();
    for (std::uint64_t const stop = std::min(number + kPieceChanges, rmat.size()); number < stop; ++number) {
      Change const change = rmat[number];
      if (role == SourceSpec::Role::stream) end = std::copy_n(change.op == Op::remove ? "- " : "+ ", 2, end);
      end = fmt::format_to(end, FMT_COMPILE("{} {}\n"), change.source.word, change.target.word);
    }
    check(std::fwrite(text.data(), end - text.data(), 1, file.get()) == 1);
  }
  check(file.get_deleter()(file.release()) == 0);
}

}  // namespace

void write_rmat(RmatOptions const& options, std::string const& graph_path, std::string const& stream_path) {
  write_text(options, SourceSpec::Role::graph, graph_path);
  write_text(options, SourceSpec::Role::stream, stream_path);
}

std::unique_ptr<Source> open_rmat(SourceSpec const& spec) {
  if (!spec.format.empty() || !spec.columns.empty()) throw UsageError("rmat: takes no format and no columns");
  RmatOptions graph;
  if (spec.role == SourceSpec::Role::stream && spec.graph_location.starts_with(kPrefix)) {
    graph = read_options(spec.graph_location, SourceSpec::Role::graph);
  }
  return std::make_unique<RmatSource>(read_options(spec.location, spec.role, graph), spec.role);
}

}  // namespace freshet
