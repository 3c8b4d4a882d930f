// A source, opened by all ranks together.
#pragma once

#include <memory>
#include <string>

#include <freshet/group.hpp>

#include "io/source.hpp"

namespace freshet {

// Collective. The ranks share the reading if all see the same plain file; otherwise rank 0 reads.
class SharedSource {
 public:
  SharedSource(Group& group, SourceSpec const& spec);
  // One of which every rank has a part of its own, or only rank 0. One without a name says itself where a
  // fault is.
  SharedSource(std::string name, std::unique_ptr<Source> part)
      : name_(std::move(name)),
        source_(std::move(part)),
        traits_(source_ ? source_->traits() : SourceTraits{}) {}

  [[nodiscard]] SourceTraits const& traits() const { return traits_; }
  [[nodiscard]] std::string const& name() const { return name_; }
  // Local. Null on a rank that does not read.
  [[nodiscard]] Source* reader() const { return source_.get(); }
  // Local. Without the direction.
  [[nodiscard]] std::optional<Reading> reading() const {
    std::optional<Reading> known = source_ ? source_->reading() : std::nullopt;
    if (known) known->source = name_;
    return known;
  }
  void parse_on(ForkJoin& writers) const {
    if (source_) source_->parse_on(writers);
  }
  void keep_pieces_small() const {
    if (source_) source_->keep_pieces_small();
  }
  void set_clock(double clock) const {
    if (source_) source_->set_clock(clock);
  }

 private:
  std::string name_;
  std::unique_ptr<Source> source_;
  SourceTraits traits_;
};

}  // namespace freshet
