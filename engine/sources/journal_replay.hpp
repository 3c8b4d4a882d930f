// The journal that an earlier run has left, read back by rank 0 for all ranks.
#pragma once

#include <freshet/group.hpp>

#include "io/journal/reader.hpp"

namespace freshet {

class JournalReplay {
 public:
  JournalReplay(Group& group, std::string const& folder, Position saved) : group_(group) {
    if (group.is_root()) reader_.emplace(folder, saved);
  }

  // The next record past the checkpoint.
  std::optional<journal::Head> next() {
    std::optional<journal::Record> const record = reader_ ? reader_->next() : std::nullopt;
    record_ = record.value_or(journal::Record{});
    journal::Head const head = group_.from_root(record_.head);
    return head.has_positions() ? std::optional(head) : std::nullopt;
  }
  // Its changes but for the first `skipped`, on rank 0.
  void take_changes(std::uint64_t skipped, ChangeBlock& block, Offsets& offsets) const {
    journal::decode(record_.changes, skipped, block, offsets);
  }
  // On rank 0: those of a torn tail.
  [[nodiscard]] std::uint64_t dropped_bytes() const { return reader_ ? reader_->dropped_bytes() : 0; }

 private:
  Group& group_;
  std::optional<journal::Reader> reader_;
  journal::Record record_;
};

}  // namespace freshet
