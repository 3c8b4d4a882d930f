// Histories and claims in one line each. `;` separates lines.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <freshet/verify.hpp>

namespace freshet::verify {

inline std::vector<std::string> split(std::string const& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);) parts.push_back(part);
  return parts;
}

// `[-] source target [weight [time]]`, or a lone vertex.
inline Edit edit(std::string const& line) {
  bool const removes = line.starts_with("- ");
  auto const words = split(line.substr(removes ? 2 : 0), ' ');
  if (words.size() == 1) return {Op::vertex, words[0], words[0]};
  return {removes ? Op::remove : Op::insert, words[0], words[1], words.size() > 2 ? std::stod(words[2]) : 1,
          words.size() > 3 ? std::stod(words[3]) : kNoTime};
}

inline History play(History history, std::string const& graph, std::string const& stream) {
  for (auto const& line : split(graph, ';')) history.load(edit(line));
  for (auto const& line : split(stream, ';')) history.append(edit(line));
  return history;
}

inline History undirected(std::string const& graph, std::string const& stream = "") {
  return play(History(false), graph, stream);
}

inline History directed(std::string const& graph, std::string const& stream = "") {
  return play(History(true), graph, stream);
}

inline Rows rows(std::string const& csv) {
  Rows table;
  for (auto const& line : split(csv, ';')) {
    (table.header.empty() ? table.header : table.cells.emplace_back()) = split(line, ',');
  }
  return table;
}

inline std::string spell(Verdict const& verdict) {
  return verdict.right() ? "right" : (verdict.wrong() ? "wrong: " : "unchecked: ") + verdict.reason;
}

// The verdict on a copy round that spans the whole history.
inline std::string judge(History const& history, std::string const& kind, std::string const& csv,
                         Facts const& facts = {}, std::string const& witness = "") {
  Claim claim{kind, "copy", 0, history.position(), false, facts, rows(csv)};
  if (!witness.empty()) claim.witness = rows(witness);
  return spell(check(claim, history));
}

inline auto IsWrong(std::string const& reason) {
  return testing::AllOf(testing::StartsWith("wrong: "), testing::HasSubstr(reason));
}

inline auto IsUnchecked(std::string const& reason) {
  return testing::AllOf(testing::StartsWith("unchecked: "), testing::HasSubstr(reason));
}

}  // namespace freshet::verify
