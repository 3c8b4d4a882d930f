#include "engine/sources/shared_source.hpp"

#include "io/json.hpp"

namespace freshet {

SharedSource::SharedSource(Group& group, SourceSpec const& spec) : name_(display_name(spec.location)) {
  group.together([&] {
    if (!group.is_root()) return;
    source_ = open_source(spec);
    traits_ = source_->traits();
  });
  traits_ = group.from_root(traits_);
  if (!traits_.divisible) return;

  // The others follow rank 0's reading.
  std::string const decided = group.broadcast(source_ ? to_cbor(source_->reading().value_or(Reading{})) : "");
  try {
    SourceSpec same = spec;
    same.decided = reading_from_cbor(decided);
    if (!group.is_root()) source_ = open_source(same);
  } catch (Error const&) {
    source_.reset();  // the file is on rank 0's own disk
  }
  if (group.all(source_ && source_->traits().divisible && source_->traits().bytes == traits_.bytes)) {
    source_->divide({number(group.rank()), group.size()});
  } else if (!group.is_root()) {
    source_.reset();
  }
}

}  // namespace freshet
