#include "engine/http/token.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <freshet/error.hpp>

#include "io/name_list.hpp"

namespace freshet {

Token::Token(std::string const& path) {
  for (std::string const& line : read_short_lines(path)) {
    std::string const text = boost::trim_copy(line);
    if (!text.empty() && !secret_.empty()) throw Error(path + ": a token file has one line");
    secret_ += text;
  }
  if (secret_.empty()) throw Error(path + ": the token file is empty");
}

bool Token::is_in(std::string_view authorization) const {
  constexpr std::string_view kScheme = "Bearer ";
  if (!boost::istarts_with(authorization, kScheme)) return false;
  std::string_view const given = authorization.substr(
      std::min(authorization.find_first_not_of(' ', kScheme.size()), authorization.size()));
  // Volatile, so that the compiler cannot end the loop at the first difference.
  std::size_t volatile difference = given.size() ^ secret_.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference = difference | static_cast<unsigned char>(given[i] ^ secret_[i % secret_.size()]);
  return difference == 0;
}

}  // namespace freshet
