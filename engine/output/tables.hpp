// A result's rows, which lie spread over the ranks, on their way to rank 0. All of it is collective.
#pragma once

#include <freshet/engine.hpp>
#include <freshet/group.hpp>

#include "partition/name_table.hpp"

namespace freshet {

// The `count` highest rows, in falling order, on rank 0. The other ranks get none.
Table highest_rows(Group& group, Table const& table, std::uint64_t count);

// This rank's rows, with names for vertices.
ResultRows with_names(Group& group, NameTable const& names, Table const& table);

// The highest rows as text. Empty for a table without numbers, in which no row is higher than another.
Leaders leaders_of(Group& group, NameTable const& names, Table const& table, std::uint64_t count);

// The first row of the vertex of that name, on rank 0, if the table's rows are by vertex and it has one.
Table row_of(Group& group, Table const& table, std::optional<VertexId> vertex, std::string const& name);
[[nodiscard]] inline bool is_by_vertex(Table const& table) { return table.front().title == "vertex"; }

// Local.
std::size_t row_count(Table const& table);
std::string csv_header(Table const& table);

// Gives `write` this rank's rows as CSV, each behind `prefix`, `step` at a time. All ranks get as many calls.
void spell_rows(Group& group, NameTable const& names, Table const& table, std::string_view prefix,
                std::size_t step, FunctionRef<void(std::string_view)> write);
// Gives rank 0's `write` those of all ranks, about kRowsInPart at a time.
inline constexpr std::size_t kRowsInPart = 1 << 16;
void stream_rows(Group& group, NameTable const& names, Table const& table, std::string_view prefix,
                 FunctionRef<void(std::string_view)> write);

}  // namespace freshet
