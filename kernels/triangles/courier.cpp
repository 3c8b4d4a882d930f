#include "kernels/triangles/courier.hpp"

namespace freshet::triangles {

Courier::Courier(Round& round)
    : round_(round), slips_(round.group().size()), contents_(round.group().size()) {}

void Courier::circulate(std::size_t count, FunctionRef<void(std::size_t)> pack,
                        FunctionRef<void(std::span<Parcel const>)> take) {
  constexpr std::size_t kLeastLoad = 1024;
  Group& group = round_.group();
  if (group.size() == 1) return;
  for (auto next = static_cast<std::int32_t>(ghosts_.size()); next < round_.cover().ghosts; ++next) {
    ghosts_.add(round_.id(ghost(next)), ghost(next));
  }
  std::size_t const most = kLeastLoad + round_.cover().size();
  for (std::size_t next = 0, left = 1; left > 0;) {
    round_.check_cancelled();
    for (load_ = 0; next < count && load_ < most; ++next) pack(next);
    left = group.exchange(slips_, count - next);
    group.exchange(contents_);
    take(unpack());
  }
}

void Courier::send(Parcel const& parcel, Vertex neighbour) {
  Rank const to = round_.id(neighbour).owner;
  std::vector<Slip>& slips = slips_.out[to];
  if (!neighbour.is_ghost() || (!slips.empty() && slips.back().vertex == parcel.vertex.owned())) return;
  auto const put = [&](Neighbours list) {
    for (Vertex const v : list) contents_.post(to, round_.id(v));
    load_ += list.size();
    return static_cast<std::uint32_t>(list.size());
  };
  slips.push_back({parcel.vertex.owned(), put(parcel.row), put(parcel.gained), put(parcel.lost)});
}

std::vector<Parcel> Courier::unpack() {
  std::size_t total = 0;
  for (auto const& ids : contents_.in) total += ids.size();
  arrived_.clear();
  arrived_.reserve(total);  // so that the parcels' spans stay valid

  std::vector<Parcel> parcels;
  for (Rank const from : round_.group().ranks()) {
    std::span<VertexId const> ids = contents_.in[from];
    for (Slip const& slip : slips_.in[from]) {
      parcels.push_back({ghosts_.find({slip.vertex, from}).value(), translate(ids, slip.row),
                         translate(ids, slip.gained), translate(ids, slip.lost)});
    }
  }
  return parcels;
}

// Takes `count` from the front of `ids`.
Neighbours Courier::translate(std::span<VertexId const>& ids, std::uint32_t count) {
  std::size_t const before = arrived_.size();
  for (VertexId const id : ids.first(count)) {
    if (id.owner == round_.group().rank()) {
      arrived_.push_back(id.index);
    } else if (auto const v = ghosts_.find(id)) {
      arrived_.push_back(*v);
    }
  }
  ids = ids.subspan(count);
  return Neighbours(arrived_).subspan(before);
}

}  // namespace freshet::triangles
