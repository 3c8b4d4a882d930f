#include "kernels/triangles/row_exchange.hpp"

namespace freshet::triangles {

RowExchange::RowExchange(Round& round)
    : round_(round), headers_(round.group().size()), contents_(round.group().size()) {}

void RowExchange::run(std::size_t count, FunctionRef<void(std::size_t)> pack,
                      FunctionRef<void(std::span<SentRow const>)> take) {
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
    left = group.exchange(headers_, count - next);
    group.exchange(contents_);
    take(unpack());
  }
}

void RowExchange::send(SentRow const& sent, Vertex neighbour) {
  Rank const to = round_.id(neighbour).owner;
  std::vector<Header>& headers = headers_.out[to];
  if (!neighbour.is_ghost() || (!headers.empty() && headers.back().vertex == sent.vertex.owned())) return;
  auto const put = [&](Neighbours list) {
    for (Vertex const v : list) contents_.post(to, round_.id(v));
    load_ += list.size();
    return static_cast<std::uint32_t>(list.size());
  };
  headers.push_back({sent.vertex.owned(), put(sent.row), put(sent.gained), put(sent.lost)});
}

std::vector<SentRow> RowExchange::unpack() {
  std::size_t total = 0;
  for (auto const& ids : contents_.in) total += ids.size();
  arrived_.clear();
  arrived_.reserve(total);  // so that the arrivals' spans stay valid

  std::vector<SentRow> arrivals;
  for (Rank const from : round_.group().ranks()) {
    std::span<VertexId const> ids = contents_.in[from];
    for (Header const& header : headers_.in[from]) {
      arrivals.push_back({ghosts_.find({header.vertex, from}).value(), translate(ids, header.row),
                          translate(ids, header.gained), translate(ids, header.lost)});
    }
  }
  return arrivals;
}

// Takes `count` from the front of `ids`.
Neighbours RowExchange::translate(std::span<VertexId const>& ids, std::uint32_t count) {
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
