#include "engine/sources/inputs.hpp"

#include <cstdlib>
#include <filesystem>

#include <freshet/group.hpp>

#include "engine/sources/memory_check.hpp"
#include "io/checkpoint/migration.hpp"
#include "io/name_list.hpp"

namespace freshet {

Inputs::Inputs(Group& group, RunOptions const& options, Inbox* inbox, bool wants_weights,
               std::optional<Manifest> const& checkpoint)
    : group_(group),
      options_(options),
      directed_(options.directed),
      wants_weights_(wants_weights),
      checkpoint_(checkpoint),
      inputs_(1 + options.streams.size()) {
  if (std::ranges::count(options.streams, "-") + (options.graph == "-" ? 1 : 0) > 1)
    throw UsageError("standard input can be only one of the sources");
  if (checkpoint && has_same_reading_options(*checkpoint, options)) stored_ = checkpoint->readings;
  stored_.resize(inputs_.size());
  for (std::size_t index = options.graph.empty() ? 1 : 0; index < inputs_.size(); ++index) {
    auto& [source, reading] = inputs_[index];
    bool const is_pushed = inbox != nullptr && index == options.streams.size();
    source =
        is_pushed ? std::make_unique<SharedSource>(kPushed, inbox->source(group)) : open(index, kNoClock);
    reading = source->reading();
    if (index == 0) continue;
    has_live_stream_ |= source->traits().live;
    if (!source->traits().live && options.streams[index - 1] != "-") source.reset();
  }
  directed_ = directed();
  if (auto const& graph = inputs_[0].source)
    check_memory(group, graph->name(), graph->traits().listed_vertices, directed());
}

std::vector<std::string> Inputs::notices() const {
  auto const is_standard_input = [](std::string const& location) {
    return location == "-" || location == "/dev/stdin";
  };
  bool const reads_it =
      is_standard_input(options_.graph) || std::ranges::any_of(options_.streams, is_standard_input);
  bool const forwarded = std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr;
  std::vector<std::string> notices;
  if (reads_it && forwarded && MpiRuntime::library().starts_with("Open MPI v5.")) {
    notices.emplace_back(
        "Open MPI 5's mpirun can pass on parts of standard input twice; make a FIFO with mkfifo, and give "
        "its name in place of -");
  }
  if (options_.tick && !has_live_stream_)
    notices.emplace_back("--tick is for pipes, TCP and pushes, and does nothing to a file");
  return notices;
}

std::unique_ptr<SharedSource> Inputs::take(std::size_t index, double clock) {
  std::unique_ptr<SharedSource>& source = inputs_[index].source;
  if (!source) return index == 0 ? nullptr : open(index, clock);
  source->set_clock(clock);
  return std::move(source);
}

std::unique_ptr<SharedSource> Inputs::open(std::size_t index, double clock) {
  std::string const& location = index == 0 ? options_.graph : options_.streams[index - 1];
  SourceSpec spec =
      spec_for(options_, index == 0 ? SourceSpec::Role::graph : SourceSpec::Role::stream, location);
  spec.directed = directed_;
  if (clock != kNoClock) spec.clock = clock;
  spec.wants_weights = wants_weights_;
  spec.decided = inputs_[index].reading ? inputs_[index].reading : stored_[index];
  if (checkpoint_) migrate_reading(*checkpoint_, index, spec);
  std::error_code no_file;
  // What a checkpoint has taken in is read again as it was, and a feed that has had no times needs none now.
  if (checkpoint_ && checkpoint_->position() > Position{} &&
      (std::filesystem::is_regular_file(location, no_file) || checkpoint_->streams.back().clock == kNoClock))
    spec.needs_times_for = {};
  auto source = std::make_unique<SharedSource>(group_, spec);
  if (!directed_) directed_ = source->traits().directed;
  return source;
}

std::vector<Reading> Inputs::readings() const {
  std::vector<Reading> all;
  for (Input const& input : inputs_) {
    if (input.reading) all.emplace_back(*input.reading).directed = directed();
  }
  return all;
}

std::vector<std::string> read_names(Group& group, std::string const& path) {
  std::string lines;
  group.together([&] {
    if (!group.is_root()) return;
    for (std::string const& name : read_name_list(path)) lines += name + '\n';
  });
  lines = group.broadcast(lines);
  std::vector<std::string> names;
  for (std::size_t at = 0; at < lines.size(); at += names.back().size() + 1) {
    names.push_back(lines.substr(at, lines.find('\n', at) - at));
  }
  return names;
}

}  // namespace freshet
