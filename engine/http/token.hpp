// The secret that allows the requests which change a run.
#pragma once

#include <string>
#include <string_view>

namespace freshet {

class Token {
 public:
  // The file's one line. Throws Error, which never quotes it.
  explicit Token(std::string const& path);

  // Whether the value of an Authorization header has it. The time that this takes does not depend on how much
  // of it is right.
  [[nodiscard]] bool is_in(std::string_view authorization) const;

 private:
  std::string secret_;
};

}  // namespace freshet
