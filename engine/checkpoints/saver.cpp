#include "engine/checkpoints/saver.hpp"

#include <cstdio>

#include "engine/control/start_together.hpp"
#include "io/checkpoint/part.hpp"

namespace freshet {

void Saver::start(Manifest manifest, std::unique_ptr<Snapshot> snapshot, MayCommit may_commit,
                  OnSaved on_saved) {
  snapshot_ = std::move(snapshot);
  abandoned_ = false;
  start_together(ingest_group_, [&](std::function<bool()> may_run) {
    outcome_ =
        std::async(std::launch::async, [this, may_run = std::move(may_run), manifest, may_commit, on_saved] {
          return may_run() ? save(manifest, may_commit, on_saved) : std::nullopt;
        });
  });
}

std::optional<Manifest> Saver::collect() {
  outcome_.wait();
  snapshot_.reset();
  try {
    return outcome_.get();
  } catch (SharedFailure const& failure) {
    throw Error(failure.what());  // ingest's own ranks have yet to agree on it
  }
}

std::optional<Manifest> Saver::save(Manifest manifest, MayCommit const& may_commit, OnSaved const& on_saved) {
  std::string const part = part_path(path_, manifest.generation, number(group_.rank()));
  std::optional<std::uint64_t> bytes;
  try {
    group_.together([&] {
      std::optional<Seal> const mine = write_part(part, *snapshot_, manifest.repeat, abandoned_);
      if (!group_.all(mine && (folder_ == nullptr || may_commit(abandoned_))))
        return void(std::remove(part.c_str()));
      manifest.parts = group_.gather_at_root(std::vector{mine.value()});
      bytes = group_.sum(mine.value().bytes + (folder_ != nullptr ? folder_->commit(manifest).bytes : 0));
    });
  } catch (SharedFailure const&) {
    std::remove(part.c_str());  // the disk may be full
    throw;
  }
  if (!bytes) return std::nullopt;
  group_.together([&] {
    if (folder_ == nullptr) return;
    folder_->keep_only(manifest);
    on_saved(*bytes);
  });
  return manifest;
}

}  // namespace freshet
