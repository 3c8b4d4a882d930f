// Gives each thing one name, however it was spelled: the rule of --names. Files, pushes, keys, lists and
// requests all go by it.
#pragma once

#include <string>
#include <string_view>

namespace freshet {

class Speller {
 public:
  // From the option's list. Throws UsageError.
  explicit Speller(std::string_view rule);

  [[nodiscard]] bool is_exact() const { return is_exact_; }
  [[nodiscard]] bool has_two_sets() const { return has_two_sets_; }

  // Whether spell() would leave it as it is, for a word of printable ASCII that is not a number. A quick
  // test.
  [[nodiscard]] bool keeps_word(std::string_view word) const {
    constexpr std::size_t kUuid = 36;
    if (folds_case_ || drops_port_) return false;
    auto const has = [&](std::size_t at, char c) { return at < word.size() && word[at] == c; };
    return !has(1, ':') && !has(2, ':') && !has(3, ':') && !has(4, ':') && word[0] != '0' &&
           !(word.size() == kUuid && word[8] == '-') && !(has(2, '-') && has(5, '-'));
  }

  // The name that `text` stands for. It is a part of `text`, or else lies in `room`. Under two-sets it starts
  // with `set`. Throws Error for a number that a spreadsheet has rounded.
  std::string_view spell(std::string_view text, std::string& room, std::string_view set = {}) const;
  // The same for a name in a key, a list or a request, which under two-sets has its set before it. It never
  // throws.
  [[nodiscard]] std::string spell_key(std::string_view text) const;

 private:
  bool is_exact_ = false;
  bool folds_case_ = false;
  bool drops_port_ = false;
  bool has_two_sets_ = false;
};

// Whether it is one of the words that programs write for a missing value, such as NA.
bool stands_for_nothing(std::string_view text);

}  // namespace freshet
