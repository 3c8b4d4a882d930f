#include "engine/checkpoints/checkpoints.hpp"

#include <cstdio>

#include <fmt/format.h>

#include "comm/router.hpp"
#include "io/checkpoint/part.hpp"

namespace freshet {
namespace {

// Their ends stay, since a part lists every vertex. Returns how many there were.
std::uint64_t drop_edges_after(double horizon, ChangeBlock& block) {
  std::uint64_t dropped = 0;
  for (std::size_t i = 0; i < block.times.size(); ++i) {
    if (block.times[i] == kNoTime || block.times[i] <= horizon) continue;
    block.changes[i] = {block.changes[i].source, block.changes[i].source, Op::vertex};
    ++dropped;
  }
  return dropped;
}

}  // namespace

void refuse_checkpoint(RunOptions const& options, std::string const& reason) {
  throw Error(fmt::format("cannot resume from {}: {}", options.checkpoint, reason));
}

Checkpoints::Checkpoints(Group& group, RunOptions const& options, Store const& store)
    : group_(group), options_(options), store_(store) {
  group.together([&] {
    if (group.is_root()) notices_ = folder_.emplace(options.checkpoint).notices();
    if (!group.from_root(folder_ && folder_->has_checkpoint())) return;
    if (!options.resume) {
      throw Error(
          fmt::format("{} holds a checkpoint; add --resume to go on from it, or choose another folder",
                      options.checkpoint));
    }
    check_options(latest_.emplace(read_manifest(manifest_path(options.checkpoint))));
  });
}

void Checkpoints::check_options(Manifest const& manifest) const {
  if (manifest.directed != store_.options.directed) {
    refuse_checkpoint(options_,
                      manifest.directed ? "it was made with --directed" : "it was made with --undirected");
  }
  if (manifest.window != options_.window) {
    refuse_checkpoint(options_, manifest.window
                                    ? fmt::format("it was made with --window {}", *manifest.window)
                                    : "it was made without --window");
  }
  if (options_.limit && Position{*options_.limit} < manifest.position()) {
    refuse_checkpoint(options_,
                      fmt::format("it is at position {}, past --limit", number(manifest.position())));
  }
}

// The ranks deal the parts among themselves, and route them as they would a starting graph.
bool Checkpoints::restore(Writer& writer) {
  Manifest& manifest = latest_.value();
  double const clock = manifest.streams.back().clock;
  double const horizon = options_.reset_clock_after.value_or(kNoTime);
  edited_ = clock > horizon;
  std::uint64_t expired = 0;
  Router router(group_);
  ChangeBlock block;
  for (std::size_t first = 0; first < manifest.parts.size(); first += group_.size()) {
    std::optional<PartReader> reader;
    if (std::size_t const part = first + number(group_.rank()); part < manifest.parts.size()) {
      reader.emplace(part_path(options_.checkpoint, manifest.generation, part), manifest.parts[part]);
    }
    for (block.clear(); group_.any(reader && reader->read(block)); block.clear()) {
      if (!manifest.weighted) block.weights.clear();
      if (!manifest.window) block.times.clear();
      if (edited_) expired += drop_edges_after(horizon, block);
      for (ChangeBlock const& mine : router.route(block)) writer.load(mine);
    }
  }
  if (edited_) {
    expired = group_.sum(expired);
    manifest.counts.expired += expired;
    manifest.clock_history.resets.push_back({manifest.position(), horizon});
    notices_.push_back(
        fmt::format("the checkpoint's clock, {}, is unset, and the next time read sets it; edges later than "
                    "{} that expire: {}",
                    clock, horizon, expired));
  }
  writer.finish_loading(manifest.position(), edited_ ? kNoClock : clock,
                        group_.is_root() ? manifest.counts : Counts{});
  since_saving_.lap();
  return edited_;
}

std::optional<std::uint64_t> Checkpoints::save(Writer const& writer, Bookmark const& graph,
                                               std::vector<Bookmark> streams) {
  since_saving_.lap();
  if (!std::exchange(edited_, false) && latest_ && latest_->position() == streams.back().position)
    return std::nullopt;
  Manifest manifest{.generation = latest_ ? latest_->generation + 1 : 1,
                    .directed = store_.options.directed,
                    .weighted = group_.any(store_.weighted.load(std::memory_order_relaxed)),
                    .window = options_.window,
                    .counts = group_.sum(writer.counts()),
                    .graph = graph,
                    .streams = std::move(streams),
                    .clock_history = clock_history()};
  std::string const part = part_path(options_.checkpoint, manifest.generation, number(group_.rank()));
  std::uint64_t bytes = 0;
  try {
    group_.together([&] {
      Seal const mine = write_part(part, store_);
      manifest.parts = group_.gather_at_root(std::vector{mine});
      bytes = group_.sum(mine.bytes + (folder_ ? folder_->commit(manifest).bytes : 0));
    });
  } catch (SharedFailure const&) {
    std::remove(part.c_str());  // the disk may be full
    throw;
  }
  if (folder_) folder_->keep_only(manifest);
  latest_ = std::move(manifest);
  since_saving_.lap();
  return bytes;
}

}  // namespace freshet
