// Numbers and names, for people at a terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <freshet/text.hpp>

namespace freshet {

// 1,234,567
std::string grouped(std::uint64_t count);
// 1 round, 2 rounds
std::string counted(std::uint64_t count, std::string_view noun);
// 1.23 M
std::string scaled(double amount);
// 12 ms, 1.23 s
std::string duration(double seconds);
// 2024-03-01 12:30:00 in UTC, or "time 12.5" for seconds that are unlikely to count from 1970
std::string date(double clock);

}  // namespace freshet
