#include <gtest/gtest.h>

#include "partition/name_table.hpp"

namespace freshet {
namespace {

TEST(Name, ComesOutAsItWentIn) {
  std::vector<std::string> const spellings{"0",
                                           "7",
                                           "007",
                                           "-7",
                                           "+7",
                                           "7.0",
                                           "4294967303",
                                           "9223372036854775807",
                                           "9223372036854775808",
                                           "18446744073709551615",
                                           "18446744073709551623",
                                           "0.0.0.7",
                                           "10.0.0.7",
                                           "10.0.0.07",
                                           "10.0.0.256",
                                           "10.0.0",
                                           "10.0.0.7.",
                                           "10.0.0.7.1",
                                           "Zoë",
                                           "a b"};
  Epochs epochs;
  NameTable table(epochs);
  for (std::string const& spelling : spellings) {
    Name const name = Name::of(spelling);
    EXPECT_EQ(table.name(table.find_or_add(name, name.hash(), true)).spelling(), spelling);
  }
  EXPECT_EQ(table.size().owned, std::ssize(spellings)) << "no two are the same vertex";
}

TEST(Name, IntegersAndAddressesTakeNoText) {
  EXPECT_FALSE(Name::of("9223372036854775807").is_text());
  EXPECT_FALSE(Name::of("255.255.255.255").is_text());
  EXPECT_TRUE(Name::of("007").is_text());
}

TEST(NameTable, FindsEveryNameWhileItGrowsGradually) {
  Epochs epochs;
  NameTable names(epochs);
  auto const spelling = [](int n) {
    if (n % 4 == 3) return std::to_string(n + (std::uint64_t{1} << 40));
    if (n % 4 == 2)
      return "10." + std::to_string(n >> 16) + '.' + std::to_string(n >> 8 & 255) + '.' +
             std::to_string(n & 255);
    return (n % 4 == 0 ? "" : "host-") + std::to_string(n);
  };
  auto const find_or_add = [&](int n) {
    std::string const text = spelling(n);
    return names.find_or_add(Name::of(text), Name::of(text).hash(), true).index;
  };
  constexpr int kNames = 200'000;
  for (int n = 0; n < kNames; ++n) ASSERT_TRUE(find_or_add(n) == n && find_or_add(n / 2) == n / 2);
  for (int n = 0; n < kNames; ++n) ASSERT_EQ(find_or_add(n), n);
}

TEST(NameTable, KeepsNamesApartWhoseHashesCollide) {
  Epochs epochs;
  NameTable table(epochs);
  for (int pass = 0; pass < 2; ++pass) {
    for (int i = 0; i < 200; ++i) {
      std::string const text = "name " + std::to_string(i);
      Name const name{kTextTag | 42, text};
      EXPECT_EQ(table.find_or_add(name, name.hash(), i % 2 == 0), i % 2 == 0 ? Vertex{i / 2} : ghost(i / 2));
    }
  }
}

}  // namespace
}  // namespace freshet
