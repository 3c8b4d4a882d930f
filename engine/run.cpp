#include "engine/run.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>

#include "engine/rounds/absent_names.hpp"
#include "engine/rounds/plans.hpp"

namespace freshet {
namespace {

// getrusage() would count the peak of the process that started this one, too.
std::uint64_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kibibytes;
  return kibibytes << 10;
}

RunOptions const& checked(RunOptions const& options) {
  constexpr std::uint64_t kHighestLogLimit = std::uint64_t{1} << 32;
  if (options.batch == 0) throw UsageError("--batch must be at least 1");
  if (options.threads < 1) throw UsageError("--threads must be at least 1");
  if (options.rate && !(*options.rate > 0 && std::isfinite(*options.rate)))
    throw UsageError("--rate must be above 0");
  if (options.window && !(*options.window > 0)) throw UsageError("--window must be above 0");
  if (options.log_limit == 0 || options.log_limit > kHighestLogLimit) {
    throw UsageError("--log-limit must be from 1 to 4294967296");
  }
  if (options.keep_rounds && options.out.empty()) throw UsageError("--keep-rounds needs --out DIR");
  if (options.resume && options.checkpoint.empty()) throw UsageError("--resume needs --checkpoint DIR");
  if (options.reset_clock_after && !options.resume) throw UsageError("--reset-clock-after needs --resume");
  return options;
}

}  // namespace

Run::Run(Group& group, RunOptions const& options, Host const& host, Inbox& inbox)
    : group_(group),
      options_(checked(options)),
      host_(host),
      plans_(plan_analyses(group, options, host.kinds)),
      inputs_(group, options, host.pushes ? &inbox : nullptr),
      store_({inputs_.directed(), group.rank(), group.size(),
              static_cast<int>(std::ranges::count(plans_, Mode::track, &AnalysisPlan::mode)),
              options.log_limit}),
      control_(host.stop, options.max_time, plans_.size() + (options.http.empty() ? 0 : 1)),
      publisher_(listeners(), control_),
      ingest_(group, options, inputs_, store_, control_, publisher_) {}

Summary Run::go() {
  if (!options_.http.empty())
    group_.together([&] { http_.emplace(group_, options_.http, labels(), store_, control_); });
  bool const resumed = ingest_.resume();  // first, so that a refusal leaves --out as it was
  group_.together([&] { open_output(); });
  publisher_.publish(StartEvent{options_, group_.size(), inputs_.directed(), store_.progress.finished(),
                                labels(), std::filesystem::current_path(), http_ ? http_->address() : "",
                                ingest_.clock_history()});
  notify(inputs_.notices());
  notify(ingest_.notices());
  if (folder_) notify(folder_->notices());
  if (!resumed) group_.together([&] { ingest_.load(); });
  Arrivals arrivals(store_.progress.finished(), options_.rate);
  group_.together([&] { make_analyses(arrivals); });
  stream(arrivals);
  fail_if_cancelled();

  for (AnalysisThread const& analysis : analyses_)
    notify(describe_absent(group_, store_, analysis.label(), analysis.named_vertices()));
  Summary const summary = summarise();
  publisher_.publish(summary);
  fail_if_cancelled();
  if (folder_) folder_->close();
  return summary;
}

std::vector<std::string> Run::labels() const {
  std::vector<std::string> labels;
  for (AnalysisPlan const& plan : plans_) labels.push_back(plan.label);
  return labels;
}

void Run::open_output() {
  if (options_.out.empty() || !group_.is_root()) return;
  std::vector<std::string> inputs = options_.streams;
  inputs.push_back(options_.graph);
  folder_.emplace(options_.out, labels(), inputs, options_.resume);
}

void Run::notify(std::vector<std::string> const& notices) {
  for (std::string const& notice : notices) publisher_.publish(NoticeEvent{notice});
}

std::vector<Listener> Run::listeners() {
  if (!group_.is_root()) return {};
  auto const record = [this](Event const& event) {
    if (http_) http_->status().note(event);
    if (folder_) folder_->add_event(to_json(event));
  };
  return {record, host_.listener};
}

void Run::make_analyses(Arrivals const& arrivals) {
  RunContext const context{
      options_, host_, store_, control_, publisher_, arrivals, folder_ ? &*folder_ : nullptr};
  std::vector<Group> groups;
  for (std::size_t i = 0; i < plans_.size(); ++i) groups.push_back(group_.duplicate());
  int trackers = 0;
  for (AnalysisPlan& plan : plans_) {
    int const tracker = plan.mode == Mode::track ? trackers++ : 0;
    analyses_.emplace_back(context, std::move(plan), std::move(groups[analyses_.size()]), tracker);
  }
}

void Run::stream(Arrivals& arrivals) {
  try {
    group_.together([&] {
      for (AnalysisThread& analysis : analyses_) analysis.start();
      if (http_) http_->queries().start(analyses_);
    });
    control_.start();
    group_.together([&] { ingest_.stream(arrivals); });
  } catch (SharedFailure const& failure) {
    control_.abandon(failure.what());
  }
  for (AnalysisThread& analysis : analyses_) analysis.join();
  if (http_) http_->queries().close();
}

void Run::fail_if_cancelled() {
  publisher_.flush();
  group_.together([&] {
    if (!control_.reason().empty()) throw Error(control_.reason());
  });
}

Summary Run::summarise() {
  Summary summary{};
  ingest_.summarise(summary);
  std::uint64_t sent = group_.bytes_sent();
  std::uint64_t messages = group_.messages_sent();
  double computing = 0;
  double halo = 0;
  for (AnalysisThread const& analysis : analyses_) {
    sent += analysis.bytes_sent();
    messages += analysis.messages_sent();
    computing += analysis.compute_seconds();
    halo += analysis.halo_seconds();
    summary.failed_analyses += static_cast<int>(analysis.failed());
  }
  summary.sent_bytes = group_.sum(Spread<std::uint64_t>::of(sent));
  summary.sent_messages = group_.sum(Spread<std::uint64_t>::of(messages));
  summary.peak_bytes = group_.sum(Spread<std::uint64_t>::of(peak_resident_bytes()));
  summary.sweep_seconds = group_.sum(Spread<double>::of(computing - halo));
  summary.halo_seconds = group_.sum(Spread<double>::of(halo));
  return summary;
}

}  // namespace freshet
