// libFuzzer target for `key=value` lists. Any list is read or refused, and any value survives quoting.
#include <cmath>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>

#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
  using namespace freshet;
  std::string_view const text(reinterpret_cast<char const*>(data), size);
  try {
    Keys keys("fuzz", text);
    require(keys.text("t") != "");
    require(std::isfinite(keys.number("n").value_or(0)));
    double const seconds = keys.duration("d").value_or(0);
    require(std::isfinite(seconds) && seconds >= 0);
    keys.count("c");
    keys.flag("f");
    keys.finish();
  } catch (UsageError const&) {
  }

  std::string quoted;
  for (char const letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  require(text.empty() || Keys("fuzz", "t=\"" + quoted + "\",u=1").text("t") == text);
  return 0;
}
