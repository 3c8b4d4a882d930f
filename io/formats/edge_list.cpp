#include "io/formats/table.hpp"

namespace freshet {

std::unique_ptr<Format> read_edge_list(Head& head) {
  Layout layout{.columns = ColumnChoice(head.spec).in_order().value_or(Columns::in_order("src,dst"))};
  return std::make_unique<Table>(head.spec, layout, Declared{});
}

}  // namespace freshet
