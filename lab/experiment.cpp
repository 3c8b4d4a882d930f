#include <iterator>
#include <sstream>

#include <freshet/error.hpp>
#include <freshet/lab.hpp>

namespace freshet::lab {

Edits edits(std::string const& text) {
  Edits all;
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ';');) {
    std::istringstream stream(item);
    std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    double time = kNoTime;
    if (words.size() > 2 && words.back().starts_with('@')) {
      time = Keys(item, "").as_number("time", words.back().substr(1));
      words.pop_back();
    }
    if (words.size() == 1) {
      all.push_back({Op::vertex, words[0], words[0]});
    } else if (words.size() == 3 && words[0] == "-") {
      all.push_back({Op::remove, words[1], words[2]});
    } else if ((words.size() == 2 || words.size() == 3) && words[0] != "-") {
      double const weight = words.size() == 2 ? 1 : Keys(item, "").as_number("weight", words[2]);
      all.push_back({Op::insert, words[0], words[1], weight, time});
    } else if (!words.empty()) {
      throw UsageError("'" + item + "' is none of `u v`, `u v weight`, `- u v` and `u`");
    }
  }
  return all;
}

verify::History Experiment::history(Edits const& changes) const {
  verify::History made(verify::Rules{directed, std::nullopt, drop_isolated, repeat});
  for (Edit const& edit : graph) made.load(edit);
  for (Edit const& edit : changes) made.append(edit);
  return made;
}

}  // namespace freshet::lab
