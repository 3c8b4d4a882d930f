#include "engine/checkpoints.hpp"

#include <fmt/core.h>

#include "comm/router.hpp"
#include "io/checkpoint/part.hpp"

namespace freshet {

void refuse_checkpoint(RunOptions const& options, std::string const& reason) {
  throw Error(fmt::format("cannot resume from {}: {}", options.checkpoint, reason));
}

Checkpoints::Checkpoints(Group& group, RunOptions const& options, Store const& store)
    : group_(group), options_(options), store_(store) {
  group.together([&] {
    if (group.is_root()) folder_.emplace(options.checkpoint);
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
void Checkpoints::restore(Writer& writer) {
  Manifest const& manifest = latest_.value();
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
      for (ChangeBlock const& mine : router.route(block)) writer.load(mine);
    }
  }
  writer.finish_loading(manifest.position(), manifest.streams.back().clock,
                        group_.is_root() ? manifest.counts : Counts{});
  since_saving_.lap();
}

std::optional<std::uint64_t> Checkpoints::save(Writer const& writer, Bookmark const& graph,
                                               std::vector<Bookmark> streams) {
  since_saving_.lap();
  if (latest_ && latest_->position() == streams.back().position) return std::nullopt;
  Manifest manifest{.generation = latest_ ? latest_->generation + 1 : 1,
                    .directed = store_.options.directed,
                    .weighted = group_.any(store_.weighted.load(std::memory_order_relaxed)),
                    .window = options_.window,
                    .counts = group_.sum(writer.counts()),
                    .graph = graph,
                    .streams = std::move(streams)};
  Seal const mine =
      write_part(part_path(options_.checkpoint, manifest.generation, number(group_.rank())), store_);
  manifest.parts = group_.gather_at_root(std::vector{mine});
  std::uint64_t const bytes = group_.sum(mine.bytes + (folder_ ? folder_->commit(manifest).bytes : 0));
  latest_ = std::move(manifest);
  since_saving_.lap();
  return bytes;
}

}  // namespace freshet
