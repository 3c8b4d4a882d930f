#include "io/formats/amounts.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// With `-` for a sign, without a currency, and with a space for each separator of thousands that is no mark.
std::string bare_amount(std::string_view field) {
  std::string text(field);
  for (char const* const currency : {"$", "€", "£", "¥"}) boost::replace_first(text, currency, "");
  for (char const* const space : {"\u00a0", "\u202f", "'", "’"}) boost::replace_all(text, space, " ");
  boost::replace_first(text, "−", "-");
  boost::trim(text);
  if (text.starts_with('(') && text.ends_with(')')) text = '-' + text.substr(1, text.size() - 2);
  return text;
}

// Takes the separators out of a whole number. False unless they stand between groups of three, or of two as
// in India.
bool ungroup(std::string& whole) {
  std::size_t last = std::string::npos;
  for (std::size_t at = 0; (at = whole.find_first_of(" .,", at)) != std::string::npos;
       whole.erase(last = at, 1)) {
    bool const fits = last == std::string::npos ? at > 0 && at <= (whole[0] == '-' ? 4U : 3U)
                                                : at - last == 2 || at - last == 3;
    if (!fits) return false;
  }
  return last == std::string::npos || whole.size() - last == 3;
}

}  // namespace

char decimal_mark_in(std::string_view field) {
  std::string const text = bare_amount(field);
  std::size_t const last = text.find_last_of(".,");
  if (last == std::string::npos || text.find_first_of("0123456789") == std::string::npos) return 0;
  char const mark = text[last];
  if (text.find(mark) != last) return mark == '.' ? ',' : '.';
  std::size_t const start = text.starts_with('-') ? 1 : 0;
  bool const may_group = text.size() - last == 4 && last > start && last - start <= 3 && text[start] != '0';
  return may_group ? '\0' : mark;
}

std::optional<double> as_amount(std::string_view field, char mark) {
  if (auto const plain = as_number(field);
      plain && (mark != ',' || field.find('.') == std::string_view::npos))
    return plain;
  if (mark == 0) mark = decimal_mark_in(field);
  std::string const text = bare_amount(field);
  std::size_t const end = std::min(text.find(mark == 0 ? '.' : mark), text.size());
  std::string whole = text.substr(0, end);
  auto const amount = ungroup(whole)
                          ? as_number(end == text.size() ? whole : whole + '.' + text.substr(end + 1))
                          : std::nullopt;
  if (amount && mark == 0 && text.find(',') != std::string::npos) {
    throw Error(fmt::format(
        "the comma of the weight {} may be a decimal mark, or separate thousands; give --decimal-mark "
        "comma or --decimal-mark point",
        shown(field)));
  }
  if (!amount && mark != 0 && decimal_mark_in(field) == (mark == '.' ? ',' : '.'))
    throw Error(
        fmt::format("the weight {} does not fit the decimal mark '{}' of the others; --decimal-mark sets it",
                    shown(field), mark));
  return amount;
}

}  // namespace freshet
