// Floods, scans and sudden fan-ins, as incidents. It reads the tape and no row, and is exact because each of
// its steps is a function of the stream.
#include "comm/name_mail.hpp"
#include "kernels/bursts/incidents.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet::bursts {
namespace {

class Bursts final : public Analysis {
 public:
  Bursts(Setup& setup, double least) : scorer_(setup, least), incidents_(scorer_.half_life()) {}

  Facts compute(Round& round) override {
    scorer_.start(round);
    if (!std::exchange(has_begun_, true) && round.wants_difference())
      round.give_named_alerts(incidents_.list_open());
    return facts(round);
  }

  Facts update(Round& round) override {
    while (Tape::Stretch const* const stretch = round.readers().tape().read(round.first())) {
      round.check_cancelled();
      scorer_.score(round, *stretch);
      follow(round.group(), *stretch);
      round.give_named_alerts(incidents_.take_alerts());
    }
    return facts(round);
  }

  Table table(Round& /*round*/) override { return incidents_.table(); }

  [[nodiscard]] bool has_alerts() const override { return true; }
  [[nodiscard]] bool is_exact() const override { return true; }
  void go_on_from(Analysis& earlier) override { *this = std::move(dynamic_cast<Bursts&>(earlier)); }

  [[nodiscard]] std::string learnt() const override {
    std::string bytes;
    scorer_.save(bytes);
    incidents_.save(bytes);
    return bytes;
  }
  // Incidents that go on are to have their ends, also under another half-life.
  void recall(std::string_view learnt, Rank rank, int ranks) override {
    Unpacker bytes(learnt);
    scorer_.recall(bytes, rank, ranks);
    if (rank == kRoot) incidents_.recall(bytes);
  }

 private:
  // Brings the stretch's excesses to rank 0, and takes them there in order.
  void follow(Group& group, Tape::Stretch const& stretch) {
    Mail<Excess> excesses(group.size());
    NameMail names(group.size());
    for (std::size_t i = 0; i < stretch.insertions.size(); ++i) {
      Tape::Insertion const& each = stretch.insertions[i];
      if (!(scorer_.source(i).is_excessive || scorer_.target(i).is_excessive) ||
          each.source_owner != group.rank())
        continue;
      excesses.post(kRoot,
                    {{each.position, stretch.rises[each.rise].clock}, scorer_.source(i), scorer_.target(i)});
      names.post(kRoot, each.source);
      names.post(kRoot, each.target);
    }
    if (group.exchange(excesses) > 0) names.exchange(group);

    std::vector<std::tuple<Position, Rank, std::size_t>> order;
    for (Rank const from : group.ranks()) {
      for (std::size_t at = 0; Excess const& excess : excesses.in[from])
        order.emplace_back(excess.at.position, from, at++);
    }
    if (group.size() > 1) std::ranges::sort(order);
    auto rise = stretch.rises.begin() + 1;
    auto const follow_clock = [&](Position until) {
      for (; rise != stretch.rises.end() && rise->position <= until; ++rise) incidents_.follow_clock(*rise);
    };
    for (auto const& [position, from, at] : order) {
      follow_clock(position);
      incidents_.add(excesses.in[from][at], names.name(from, 2 * at), names.name(from, 2 * at + 1));
    }
    follow_clock(stretch.end);
  }

  Facts facts(Round& round) const {
    auto const [total, open] = round.group().from_root(std::array{incidents_.total(), incidents_.open()});
    Facts all{{"incidents", total}, {"open", open}, {"least", scorer_.least()}};
    scorer_.add_facts(all);
    return all;
  }

  Scorer scorer_;
  Incidents incidents_;
  bool has_begun_ = false;
};

}  // namespace
}  // namespace freshet::bursts

namespace freshet {

std::unique_ptr<Analysis> make_bursts(Setup& setup) {
  double const least = setup.keys.number("least").value_or(250);
  if (least < 1) setup.keys.refuse("least must be at least 1");
  setup.needs = {.positions = true, .tape = true, .only_tape = true};
  return std::make_unique<bursts::Bursts>(setup, least);
}

}  // namespace freshet
