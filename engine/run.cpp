#include "engine/run.hpp"

#include <cmath>
#include <filesystem>

#include <fmt/format.h>

#include "base/resident.hpp"
#include "engine/checkpoints/stored_options.hpp"
#include "engine/ingest/weighing.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostAnalyses = 256;
constexpr int kMostWriters = 256;
constexpr double kMostStepsInWindow = 1e6;

void check(RunOptions const& options) {
  constexpr std::uint64_t kHighestLogLimit = std::uint64_t{1} << 32;
  if (options.batch == 0) throw UsageError("--batch must be at least 1");
  if (options.threads < 1) throw UsageError("--threads must be at least 1");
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
  if (options.analyses.size() > kMostAnalyses)
    throw UsageError(fmt::format("a run can have no more than {} analyses", kMostAnalyses));
}

// With the checkpoint's, and with the defaults that depend on other options.
RunOptions settled(RunOptions options, std::optional<Manifest> const& checkpoint) {
  if (checkpoint) take_stored_options(*checkpoint, options);
  check(options);
  options.drop_isolated = options.drop_isolated.value_or(options.window.has_value());
  options.journal = options.journal.value_or(!options.checkpoint.empty());
  return options;
}

// Ranks that share a file must cut it into the same pieces, which grow with the writers.
RunOptions for_ingest(RunOptions options, Needs needs, Group& group) {
  options.writers = group.min(options.writers);
  options.keep_times |= needs.insertions;
  return options;
}

// With a token, any analysis may yet come.
KeptTimes times_wanted(RunOptions const& options, Needs needs) {
  if (options.keep_times || !options.http_token_file.empty()) return KeptTimes::all;
  return needs.times ? KeptTimes::latest : KeptTimes::none;
}

}  // namespace

Run::Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox, Requests& from_host)
    : group_(group),
      checkpoint_(peek_at_checkpoint(group, options)),
      options_(settled(options, checkpoint_)),
      host_(host),
      control_(host.stop, options.max_time, kMostAnalyses),
      roster_(group, options_, host, control_, from_host),
      ingest_options_(for_ingest(options_, roster_.needs(), group)),
      inputs_(group, ingest_options_, host.pushes ? &inbox : nullptr, roster_.needs().weights, checkpoint_),
      stores_({inputs_.directed(), group.rank(), group.size(), 0, options.log_limit,
               options_.drop_isolated == true, Lanes{ingest_options_.writers}}),
      publisher_(listeners(), control_),
      ingest_(group, ingest_options_, inputs_, stores_, control_, publisher_, roster_) {}

Summary Run::go() {
  try {
    if (!options_.http.empty()) {
      group_.together([&] {
        http_.emplace(group_, options_, roster_.directory(), roster_.from_clients(), stores_, control_);
      });
    }
    group_.together([&] { announce(); });
    group_.together([&] { ingest_.load(); });
  } catch (SharedFailure const&) {
    roster_.join();  // answers the requests that have come meanwhile
    fail_if_cancelled();
    throw;
  }
  Costs const costs = stream();
  fail_if_cancelled();

  notify(roster_.describe_absent());
  if (ingest_.clock() != kNoClock && !options_.step) notify(roster_.describe_rare(control_.now()));
  Summary summary = summarise(costs);
  if (!summary.doubt.empty()) notify({summary.doubt});
  publisher_.publish(summary);
  fail_if_cancelled();
  if (folder_) folder_->close();
  return summary;
}

void Run::announce() {
  std::vector<std::string> const not_brought_back = roster_.bring_back();
  // First, so that a refusal leaves --out as it was.
  ingest_.resume(times_wanted(ingest_options_, roster_.needs()),
                 first_repeat(options_, roster_.needs(), host_.pushes));
  std::vector<std::string> const lacking = roster_.check_needs(ingest_.writer());
  group_.together([&] { open_output(); });
  RunOptions options = ingest_options_;
  options.analyses = roster_.texts();
  options.repeat = ingest_.writer().repeat();
  options.skip_bad_lines = inputs_.may_skip_lines();
  double const least_weight = ingest_.least_weight_in_files();
  publisher_.publish(StartEvent{
      std::move(options), group_.size(), inputs_.directed(), ingest_.position(), roster_.directory().labels(),
      std::filesystem::current_path(), http_ ? http_->address() : "", ingest_.clock_history(),
      inputs_.readings(), least_weight == WeightLimits::kAny ? std::nullopt : std::optional(least_weight)});
  notify(inputs_.notices());
  notify(ingest_.notices());
  notify(not_brought_back);
  notify(lacking);
  if (ingest_.follows_crash() && roster_.needs().positions) {
    notify({"exact alerts go on from position " + std::to_string(number(ingest_.position())) +
            "; those that the run had yet to give when it crashed, after each analysis's last result, are "
            "lost"});
  }
  if (folder_) notify(folder_->notices());
}

void Run::open_output() {
  if (!group_.is_root()) return;
  if (!options_.out.empty() || !options_.checkpoint.empty()) {
    ingest_.keep_rejected(rejected_.emplace([this] {
      return folder_ ? folder_->claim(RejectedLines::kFileName)
                     : options_.checkpoint + '/' + RejectedLines::kFileName;
    }));
  }
  if (options_.out.empty()) return;
  std::vector<std::string> inputs = options_.streams;
  inputs.push_back(options_.graph);
  folder_.emplace(options_.out, roster_.directory().labels(), inputs, options_.resume,
                  inputs_.may_skip_lines());
}

void Run::notify(std::vector<std::string> const& notices) {
  for (std::string const& notice : notices) publisher_.publish(NoticeEvent{notice});
}

std::vector<Listener> Run::listeners() {
  if (!group_.is_root()) return {};
  auto const record = [this](Event const& event) {
    if (http_) http_->note(event);
    if (folder_) folder_->add_event(to_json(event));
  };
  return {record, host_.listener};
}

Costs Run::stream() {
  Arrivals arrivals(ingest_.position(), options_.rate);
  try {
    group_.together([&] {
      roster_.start({options_, host_, stores_, control_, publisher_, arrivals, folder_ ? &*folder_ : nullptr},
                    ingest_.writer());
      if (http_) http_->queries().start();
    });
    control_.start();
    group_.together([&] { ingest_.stream(arrivals); });
  } catch (SharedFailure const& failure) {
    control_.abandon(failure.what());
  }
  ingest_.abandon_save();
  Costs const costs = roster_.join();
  if (http_) http_->queries().close();
  return costs;
}

void Run::fail_if_cancelled() {
  publisher_.flush();
  group_.together([&] {
    if (!control_.reason().empty()) throw Error(control_.reason());
  });
}

Summary Run::summarise(Costs const& costs) {
  using Count = Spread<std::uint64_t>;
  Summary summary{.failed_analyses = costs.failures};
  summary.run_seconds = control_.now();
  ingest_.summarise(summary);
  std::uint64_t const messages = group_.messages_sent();
  summary.sent_bytes = group_.sum(Count::of(group_.bytes_sent() + costs.bytes_sent));
  summary.sent_messages = group_.sum(Count::of(messages + costs.messages_sent));
  summary.peak_bytes = group_.sum(Count::of(peak_resident_bytes()));
  summary.sweep_seconds = group_.sum(Spread<double>::of(costs.compute_seconds - costs.halo_seconds));
  summary.halo_seconds = group_.sum(Spread<double>::of(costs.halo_seconds));
  return summary;
}

}  // namespace freshet
