#include "engine/checkpoints/saver.hpp"

#include <cstdio>

#include "engine/control/start_together.hpp"
#include "io/checkpoint/part.hpp"

namespace freshet {

void Saver::start(Manifest manifest, std::unique_ptr<Snapshot> snapshot, std::vector<FutureMemory> memories,
                  MayCommit may_commit, OnSaved on_saved) {
  snapshot_ = std::move(snapshot);
  memories_ = std::move(memories);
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
  memories_.clear();
  try {
    return outcome_.get();
  } catch (SharedFailure const& failure) {
    throw Error(failure.what());  // ingest's own ranks have yet to agree on it
  }
}

// Those that every rank has. Nothing if the save is abandoned first.
std::optional<std::vector<Memory const*>> Saver::wait_for_memories() {
  std::vector<Memory const*> whole;
  for (FutureMemory const& memory : memories_) {
    while (!abandoned_ && memory.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    }
    if (group_.any(abandoned_)) return std::nullopt;
    if (group_.all(memory.get().has_value())) whole.push_back(&memory.get().value());
  }
  return whole;
}

std::optional<Manifest> Saver::save(Manifest manifest, MayCommit const& may_commit, OnSaved const& on_saved) {
  std::string const part = part_path(path_, manifest.generation, number(group_.rank()));
  std::string const learnt = part_path(path_, manifest.generation, group_.size() + number(group_.rank()));
  auto const remove_files = [&] { std::remove(part.c_str()), std::remove(learnt.c_str()); };
  std::optional<std::uint64_t> bytes;
  try {
    group_.together([&] {
      std::optional<Seal> const mine = write_part(part, *snapshot_, manifest.repeat, abandoned_);
      auto const memories = wait_for_memories();
      std::vector<Seal> of_memories;
      if (memories && !memories->empty()) of_memories.push_back(write_memories(learnt, *memories));
      if (!group_.all(mine && memories && may_commit(abandoned_))) return remove_files();
      std::uint64_t const written = mine.value().bytes + (of_memories.empty() ? 0 : of_memories[0].bytes);
      manifest.parts = group_.gather_at_root(std::vector{mine.value()});
      manifest.memories = group_.gather_at_root(std::move(of_memories));
      bytes = group_.sum(written + (folder_ != nullptr ? folder_->commit(manifest).bytes : 0));
    });
  } catch (SharedFailure const&) {
    remove_files();  // the disk may be full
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
