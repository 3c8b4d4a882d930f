#include "engine/ingest/inputs.hpp"

#include <cstdlib>
#include <filesystem>

#include <freshet/group.hpp>

#include "engine/ingest/room.hpp"
#include "io/name_list.hpp"

namespace freshet {
Inputs::Inputs(Group& group, RunOptions const& options, Inbox* inbox, bool wants_weights,
               std::optional<Manifest> const& checkpoint)
    : group_(group),
      options_(options),
      directed_(options.directed),
      wants_weights_(wants_weights),
      checkpoint_(checkpoint) {
  auto const note = [&](SharedSource const& source) {
    if (auto reading = source.reading()) readings_.push_back(std::move(*reading));
  };
  if (std::ranges::count(options.streams, "-") + (options.graph == "-" ? 1 : 0) > 1) {
    throw UsageError("standard input can be only one of the sources");
  }
  if (!options.graph.empty()) graph_ = open(SourceSpec::Role::graph, options.graph, kNoClock);
  if (graph_) note(*graph_);
  for (std::string const& location : options.streams) {
    bool const is_pushed = inbox != nullptr && &location == &options.streams.back();
    auto source = is_pushed ? std::make_unique<SharedSource>(location, inbox->source(group))
                            : open(SourceSpec::Role::stream, location, kNoClock);
    note(*source);
    has_live_stream_ |= source->traits().live;
    kept_.push_back(source->traits().live || location == "-" ? std::move(source) : nullptr);
  }
  directed_ = directed();
  if (graph_) check_room(group, graph_->name(), graph_->traits().listed_vertices, directed());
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

std::unique_ptr<SharedSource> Inputs::take_stream(std::size_t index, double clock) {
  if (!kept_[index]) return open(SourceSpec::Role::stream, options_.streams[index], clock);
  kept_[index]->set_clock(clock);
  return std::move(kept_[index]);
}

std::unique_ptr<SharedSource> Inputs::open(SourceSpec::Role role, std::string const& location, double clock) {
  SourceSpec spec = spec_for(options_, role, location);
  spec.directed = directed_;
  if (clock != kNoClock) spec.clock = clock;
  spec.wants_weights = wants_weights_;
  spec.lines.as_released = checkpoint_ && checkpoint_->clock_history.jumps_skipped_until;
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
  std::vector<Reading> all = readings_;
  for (Reading& reading : all) reading.directed = directed();
  return all;
}

SourceSpec spec_for(RunOptions const& options, SourceSpec::Role role, std::string const& location) {
  bool const is_graph = role == SourceSpec::Role::graph;
  return {
      .role = role,
      .location = location,
      .format = is_graph ? options.graph_format : options.format,
      .columns = is_graph ? options.graph_columns : options.columns,
      .directed = options.directed,
      .graph_location = options.graph,
      .wants_times = needs_times(options),
      .max_time_jump = options.max_time_jump,
      .skips_bad_lines = options.skip_bad_lines,
      .takes_times = true,
      .lines = {options.comments, options.time_unit, options.time_format, options.where,
                is_graph && std::ranges::any_of(options.streams,
                                                [](std::string const& stream) { return stream != kPushed; })},
      .window = options.window,
      .needs_times_for = is_graph && !options.streams.empty() ? ""
                         : options.window                     ? "--window"
                         : options.step                       ? "--step"
                                                              : ""};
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
