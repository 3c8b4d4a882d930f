#include "comm/router.hpp"

#include <algorithm>
#include <type_traits>

namespace freshet {
namespace {

// Which fields some rank's block has beside its changes.
struct Fields {
  bool texts;
  bool weights;
  bool times;
  bool clocks;

  Fields operator+(Fields other) const {
    return {texts || other.texts, weights || other.weights, times || other.times, clocks || other.clocks};
  }
};

// The changes of `to` were taken from `from`. These two give them their values and the texts of their names.
void copy_values(ChangeBlock const& from, ChangeBlock& to) {
  for (auto const field : {&ChangeBlock::weights, &ChangeBlock::times, &ChangeBlock::clocks}) {
    std::vector<double> const& values = from.*field;
    if (values.empty()) continue;
    (to.*field).resize(to.changes.size());
    std::ranges::transform(to.changes, (to.*field).begin(),
                           [&](Change const& change) { return values[change.index]; });
  }
}

[[gnu::flatten]] void copy_texts(ChangeBlock const& from, ChangeBlock& to) {
  if (from.texts.bytes.empty()) return;
  for (Change& change : to.changes) {
    change.source = to.texts.repack(change.source, from.texts);
    change.target = to.texts.repack(change.target, from.texts);
  }
}

}  // namespace

Router::Router(Group& group) : group_(group), out_(group.size()), in_(group.size()) {}

PerRank<ChangeBlock> const& Router::route(ChangeBlock& block) {
  if (group_.size() == 1) {
    std::uint32_t index = 0;
    for (Change& change : block.changes) change.index = index++;
    std::swap(in_[kRoot], block);
    return in_;
  }
  Fields const mine{!block.texts.bytes.empty(), !block.weights.empty(), !block.times.empty(),
                    !block.clocks.empty()};
  sort_by_owner(block);
  Fields const all = deliver(
      [](ChangeBlock & of) -> auto& { return of.changes; }, mine);
  auto const deliver_if = [&](bool is_there, auto const& field) {
    if (is_there) return void(deliver(field, mine));
    for (ChangeBlock& got : in_) field(got).clear();
  };
  deliver_if(
      all.texts, [](ChangeBlock & of) -> auto& { return of.texts.bytes; });
  deliver_if(
      all.weights, [](ChangeBlock & of) -> auto& { return of.weights; });
  deliver_if(
      all.times, [](ChangeBlock & of) -> auto& { return of.times; });
  deliver_if(
      all.clocks, [](ChangeBlock & of) -> auto& { return of.clocks; });
  return in_;
}

void Router::sort_by_owner(ChangeBlock& block) {
  owners_.resize(block.changes.size());
  std::ranges::transform(block.changes, owners_.begin(), [&, ranks = group_.size()](Change const& change) {
    return Owners{owner_of(block.texts.unpack(change.source), ranks),
                  owner_of(block.texts.unpack(change.target), ranks)};
  });
  scatter(block.changes);
  for (Rank const rank : group_.ranks()) {
    copy_values(block, out_[rank]);
    if (rank != group_.rank()) copy_texts(block, out_[rank]);
  }
  std::swap(out_[group_.rank()].texts, block.texts);
}

// A counting sort. If both owners are one, it writes the same place twice, since a branch is a coin toss.
void Router::scatter(std::vector<Change> const& changes) {
  PerRank<std::size_t> counts(group_.size());
  for (auto const [first, second] : owners_) {
    ++counts[first];
    counts[second] += static_cast<std::size_t>(second != first);
  }
  PerRank<Change*> next(group_.size());
  for (Rank const rank : group_.ranks()) {
    out_[rank].changes.resize(counts[rank]);
    next[rank] = out_[rank].changes.data();
  }
  for (std::uint32_t index = 0; auto const [first, second] : owners_) {
    Change* const one = next[first];
    Change* const other = next[second];
    *one = *other = changes[index];
    one->index = other->index = index++;
    next[first] = one + 1;
    next[second] = other + 1;
  }
}

// Lends one field of every block to the mail, so that nothing is copied and the buffers are kept.
template <class Field, class Term>
Term Router::deliver(Field const& field, Term term) {
  Mail<typename std::remove_reference_t<decltype(field(out_[kRoot]))>::value_type> mail(group_.size());
  auto const trade = [&] {
    for (Rank const rank : group_.ranks()) {
      mail.out[rank].swap(field(out_[rank]));
      mail.in[rank].swap(field(in_[rank]));
    }
  };
  trade();
  term = group_.exchange(mail, term);
  trade();
  return term;
}

}  // namespace freshet
