// Reads a source to its end and spells out what it gave.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <freshet/error.hpp>

#include "base/fork_join.hpp"
#include "io/source.hpp"

namespace freshet::reading {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A folder that lasts as long as this object.
class Folder {
 public:
  Folder() : path_(testing::TempDir() + "freshet-io-XXXXXX") { EXPECT_NE(::mkdtemp(path_.data()), nullptr); }
  Folder(Folder const&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path(std::string const& name) const { return path_ + "/" + name; }
  [[nodiscard]] std::string write(std::string const& name, std::string const& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

 private:
  std::string path_;
};

struct Outcome {
  // Like `1>2;-1>2;3>4=0.5@60;5;!7;`: an insertion, a deletion, one with a weight and a time, a listed
  // vertex, and a fault in line 7.
  std::string changes;
  std::string faults;  // their causes, and the message of an Error
  std::vector<std::string> notices;
  SourceTraits traits;
  std::uint64_t lines = 0;
  std::uint64_t records = 0;

  void add(Piece const& piece) {
    auto fault = piece.faults.begin();
    for (std::size_t at = 0; at <= piece.block.changes.size(); ++at) {
      for (; fault != piece.faults.end() && fault->changes_before == at; ++fault) {
        changes += fault->kind == Fault::Kind::fatal       ? "!fatal;"
                   : fault->kind == Fault::Kind::discarded ? "!discarded;"
                                                           : fmt::format("!{};", lines + fault->line);
        faults += fault->cause + '\n';
      }
      if (at < piece.block.changes.size()) add(piece.block, at);
    }
    for (std::string const& notice : piece.notices) {
      if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
    }
    lines += piece.lines;
    records += piece.records;
  }

  void add(ChangeBlock const& block, std::size_t at) {
    Change const& change = block.changes[at];
    if (change.op == Op::remove) changes += '-';
    block.texts.unpack(change.source).append_to(changes);
    if (change.op != Op::vertex) block.texts.unpack(change.target).append_to(changes += '>');
    if (!block.weights.empty() && block.weights.at(at) != 1) changes += fmt::format("={}", block.weights[at]);
    if (!block.times.empty() && block.times.at(at) != kNoTime) changes += fmt::format("@{}", block.times[at]);
    changes += ';';
  }
};

inline Outcome read_source(SourceSpec const& spec, int shares = 1, int writers = 1) {
  Outcome outcome;
  ForkJoin threads(writers);
  try {
    std::vector<std::unique_ptr<Source>> readers;
    for (int index = 0; index < shares; ++index) {
      readers.push_back(open_source(spec));
      outcome.traits = readers.back()->traits();
      if (!outcome.traits.divisible) break;
      readers.back()->divide({index, shares});
    }
    for (auto const& reader : readers) reader->parse_on(threads);
    Piece piece;
    for (bool more = true; more;) {
      more = false;
      for (auto const& reader : readers) {
        reader->read(piece);
        outcome.add(piece);
        more |= !piece.last;
      }
    }
    if (!outcome.changes.ends_with("!fatal;")) readers[0]->check_complete(outcome.records);
  } catch (UsageError const& error) {
    outcome.faults += fmt::format("usage: {}", error.what());
  } catch (Error const& error) {
    outcome.faults += error.what();
  }
  return outcome;
}

// Reads `bytes` as a file called `name`. Three readers, or three writers, must find the same as one.
inline Outcome read_file(std::string const& name, std::string const& bytes, SourceSpec spec = {}) {
  Folder const folder;
  spec.location = folder.write(name, bytes);
  Outcome whole = read_source(spec);
  for (Outcome const& shared : {read_source(spec, 3), read_source(spec, 1, 3)}) {
    EXPECT_TRUE(shared.changes == whole.changes);
    EXPECT_EQ(shared.faults, whole.faults);
  }
  return whole;
}

inline Outcome read_text(std::string const& text, SourceSpec const& spec = {}) {
  return read_file("input", text, spec);
}

inline SourceSpec as_graph(std::optional<bool> directed = {}) {
  return {.role = SourceSpec::Role::graph, .directed = directed};
}

inline std::string repeated(std::string const& text, std::size_t times) {
  std::string all;
  for (std::size_t count = 0; count < times; ++count) all += text;
  return all;
}

}  // namespace freshet::reading
