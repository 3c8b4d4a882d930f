#include "engine/run/settings.hpp"

#include <cmath>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "engine/output/destinations.hpp"
#include "io/steps.hpp"

namespace freshet {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kMostWriters = 256;
constexpr double kMostStepsInWindow = 1e6;

void check(RunOptions const& options) {
  constexpr std::uint64_t kHighestLogLimit = std::uint64_t{1} << 32;
  if (options.batch == 0) throw UsageError("--batch must be at least 1");
  if (options.threads < 1 || options.threads > kMostThreads)
    throw UsageError("--threads must be from 1 to 1024");
  if (options.writers < 1 || options.writers > kMostWriters)
    throw UsageError("--writers must be from 1 to 256");
  if (options.rate && !(*options.rate > 0 && std::isfinite(*options.rate)))
    throw UsageError("--rate must be above 0");
  if (options.window && !(*options.window > 0)) throw UsageError("--window must be above 0");
  if (options.log_limit == 0 || options.log_limit > kHighestLogLimit) {
    throw UsageError("--log-limit must be from 1 to 4294967296");
  }
  if (options.keep_rounds && options.out.empty()) throw UsageError("--keep-rounds needs --out DIR");
  if (options.resume && options.checkpoint.empty()) throw UsageError("--resume needs --checkpoint DIR");
  if (options.reset_clock_after && !options.resume) throw UsageError("--reset-clock-after needs --resume");
  if (options.journal == true && options.checkpoint.empty())
    throw UsageError("--journal needs --checkpoint DIR");
  if (options.tick && !(*options.tick >= 1e-3 && std::isfinite(*options.tick)))
    throw UsageError("--tick must be at least 1ms");
  if (options.step && !(*options.step > 0 && std::isfinite(*options.step)))
    throw UsageError("--step must be above 0");
  if (options.step && options.window.value_or(0) > kMostStepsInWindow * *options.step)
    throw UsageError("--step must be at least a millionth of --window");
  if (options.step && options.reset_clock_after)
    throw UsageError("--reset-clock-after does not go with --step");
  if (!options.http_token_file.empty() && options.http.empty())
    throw UsageError("--http-token-file needs --http");
  if (!options.http_hosts.empty() && options.http.empty()) throw UsageError("--http-host needs --http");
  check_destinations(options);
  auto const is_kafka = [](std::string const& location) { return location.starts_with(kKafka); };
  if (!options.kafka_config.empty() && std::ranges::none_of(options.streams, is_kafka) &&
      std::ranges::none_of(options.alerts, is_kafka))
    throw UsageError("--kafka-config needs a kafka:// stream or destination");
  if (options.analyses.size() > kMostAnalyses)
    throw UsageError(fmt::format("a run can have no more than {} analyses", kMostAnalyses));
}

void settle_lengths(RunOptions& options) {
  using enum Length::Word;
  if (options.step && options.step->word == step)
    throw UsageError("--step takes a length of time, day, week, month or year");
  if (options.step) static_cast<void>(StepEnds(options));
  if (!options.window || options.window->word == none) return;
  if (options.window->word != step)
    throw UsageError(
        fmt::format("--window takes a length of time, such as 30d; for each {0} by itself, give "
                    "--step {0} --window step",
                    options.window->name()));
  if (!options.step) throw UsageError("--window step needs --step");
  if (!(*options.step > 0)) throw UsageError("--step must be above 0");
  options.window->seconds = *options.step;
}

}  // namespace

RunOptions settled(RunOptions options, std::optional<Manifest> const& checkpoint) {
  if (checkpoint) take_stored_options(*checkpoint, options);
  settle_lengths(options);
  check(options);
  options.drop_isolated = options.drop_isolated.value_or(options.window.has_value());
  options.journal = options.journal.value_or(!options.checkpoint.empty());
  return options;
}

// With a token, any analysis may yet come. But without a window, the times of a repeated edge would add up
// for good, so then they are all kept only if the user or an analysis asks for that.
KeptTimes times_wanted(RunOptions const& options, Needs needs) {
  bool const has_token = !options.http_token_file.empty();
  if (options.keep_times || (has_token && options.window)) return KeptTimes::all;
  return needs.times || needs.shows_times || has_token ? KeptTimes::latest : KeptTimes::none;
}

}  // namespace freshet
