// What a run does. The fields are the options of `freshet run`; docs/command.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <freshet/types.hpp>

namespace freshet {

// What ingest does when a tracker that alerts is a whole log behind.
enum class WhenBehind { wait, skip };

// An option that is empty was not given. It is then as the checkpoint has it, or else has its default.
struct RunOptions {
  // Input.
  std::string graph;
  std::vector<std::string> streams;
  std::optional<bool> directed;
  std::string format;
  std::string graph_format;
  std::string columns;
  std::string graph_columns;
  std::optional<double> window;
  std::optional<double> max_time_jump;
  std::optional<bool> skip_bad_lines;

  // Ingest.
  std::uint64_t batch = 10'000;
  std::optional<double> rate;
  std::optional<std::uint64_t> limit;
  bool sync = false;

  // Analyses, each as NAME[:key=value,...].
  std::vector<std::string> analyses;
  int threads = 1;
  std::uint64_t log_limit = 4'000'000;

  // Output.
  std::string out;
  bool keep_rounds = false;
  bool trace = false;

  // Long runs.
  std::string checkpoint;
  double checkpoint_every = 600;
  bool resume = false;
  std::optional<double> max_time;
  std::string http;
  std::optional<double> reset_clock_after{};
  std::optional<bool> drop_isolated{};
  std::optional<bool> journal{};
  std::optional<double> tick{};
  bool brief = false;
  std::string http_token_file{};
  std::optional<Repeat> repeat{};
  std::optional<double> step{};
  bool keep_times = false;
  std::optional<std::string> comments{};
  std::string time_unit{};
  std::string time_format{};
  std::vector<std::string> where{};
  int writers = 1;
  // The words that gave these options, if any did. They are only for showing.
  std::vector<std::string> arguments{};

  WhenBehind when_behind = WhenBehind::wait;
  std::vector<std::string> http_hosts{};
};

}  // namespace freshet
