#include "engine/run.hpp"

#include <cmath>
#include <filesystem>

#include "base/resident.hpp"
#include "partition/repeats.hpp"

namespace freshet {
namespace {

constexpr std::size_t kMostAnalyses = 256;  // unless the options have more
constexpr int kMostWriters = 256;
constexpr double kMostStepsInWindow = 1e6;

RunOptions const& checked(RunOptions const& options) {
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
  if (options.journal && options.checkpoint.empty()) throw UsageError("--journal needs --checkpoint DIR");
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
  return options;
}

// Ranks that share a file must cut it into the same pieces, which grow with the writers.
RunOptions for_ingest(RunOptions options, Needs needs, Group& group) {
  options.writers = group.min(options.writers);
  options.keep_times |= needs.spans;
  return options;
}

Lanes lanes_for(RunOptions const& options) {
  return {Repeats::are_kept(options.window, options.repeat.value_or(Repeat::last)) ? 1 : options.writers};
}

// With a token, any analysis may yet come.
KeptTimes times_wanted(RunOptions const& options, Needs needs) {
  if (options.keep_times || !options.http_token_file.empty()) return KeptTimes::spans;
  return needs.times ? KeptTimes::latest : KeptTimes::none;
}

}  // namespace

Run::Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox, Requests& from_host)
    : group_(group),
      options_(checked(options)),
      host_(host),
      control_(host.stop, options.max_time, std::max(kMostAnalyses, options.analyses.size())),
      roster_(group, options, host, control_, from_host),
      ingest_options_(for_ingest(options, roster_.needs(), group)),
      inputs_(group, ingest_options_, host.pushes ? &inbox : nullptr, roster_.needs().weights),
      stores_({inputs_.directed(), group.rank(), group.size(), 0, options.log_limit, options.drop_isolated,
               options.repeat.value_or(Repeat::last), options.sync, lanes_for(ingest_options_)}),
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
  Summary const summary = summarise(costs);
  publisher_.publish(summary);
  fail_if_cancelled();
  if (folder_) folder_->close();
  return summary;
}

void Run::announce() {
  std::vector<std::string> const not_brought_back = roster_.bring_back();
  ingest_.resume(
      times_wanted(ingest_options_, roster_.needs()));  // first, so that a refusal leaves --out as it was
  std::vector<std::string> const lacking = roster_.check_needs(ingest_.writer());
  group_.together([&] { open_output(); });
  RunOptions options = ingest_options_;
  options.analyses = roster_.texts();
  publisher_.publish(StartEvent{std::move(options), group_.size(), inputs_.directed(), ingest_.position(),
                                roster_.directory().labels(), std::filesystem::current_path(),
                                http_ ? http_->address() : "", ingest_.clock_history(), inputs_.readings()});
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
  if (options_.out.empty() || !group_.is_root()) return;
  std::vector<std::string> inputs = options_.streams;
  inputs.push_back(options_.graph);
  folder_.emplace(options_.out, roster_.directory().labels(), inputs, options_.resume);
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
