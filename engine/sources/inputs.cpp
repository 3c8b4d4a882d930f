#include "engine/sources/inputs.hpp"

#include <cstdlib>

#include <freshet/group.hpp>

#include "engine/sources/file_order.hpp"
#include "engine/sources/memory_check.hpp"
#include "io/checkpoint/migration.hpp"
#include "io/name_list.hpp"
#include "io/order/merged_files.hpp"

namespace freshet {

Inputs::Inputs(Group& group, RunOptions const& options, Inbox* inbox, Needs needs,
               std::optional<Manifest> const& checkpoint)
    : group_(group),
      options_(options),
      directed_(options.directed),
      needs_(needs),
      checkpoint_(checkpoint),
      inputs_(1 + options.streams.size()) {
  if (std::ranges::count(options.streams, "-") + (options.graph == "-" ? 1 : 0) > 1)
    throw UsageError("standard input can be only one of the sources");
  if (checkpoint && has_same_reading_options(*checkpoint, options)) stored_ = checkpoint->readings;
  stored_.resize(inputs_.size());
  for (std::size_t index = options.graph.empty() ? 1 : 0; index < inputs_.size(); ++index) {
    auto& [source, reading, has_times_to_order, merged_until] = inputs_[index];
    bool const is_pushed = inbox != nullptr && index == options.streams.size();
    source = is_pushed ? std::make_unique<SharedSource>(kPushed, inbox->source(group, options.names))
                       : open(index, kNoClock);
    reading = source->reading();
    if (reading && options.order == LineOrder::file) reading->spans.clear();
    has_times_to_order =
        options.order == LineOrder::time && (index > 0 || options.window) &&
        group.from_root(reading && is_file(reading->source) &&
                        (reading->columns.time != Reading::Columns::kNone || reading->is_provisional));
    if (index == 0) continue;
    has_live_stream_ |= source->traits().live;
    if (!source->traits().live && options.streams[index - 1] != "-") source.reset();
  }
  are_all_open_ = true;
  if (inputs_[0].has_times_to_order) order_files(0, 1);
  for (std::size_t first = 1, end = 1; first < inputs_.size(); first = std::max(end, first + 1)) {
    for (end = first; end < inputs_.size() && inputs_[end].has_times_to_order;) ++end;
    if (end > first) order_files(first, end);
  }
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
    notices.emplace_back("--tick is for pipes, TCP, Kafka and pushes, and does nothing to a file");
  return notices;
}

// The starting graph is loaded as a whole, so it only loses its wild times.
void Inputs::order_files(std::size_t first, std::size_t end) {
  std::vector<Reading> readings;
  for (std::size_t index = first; index < end && group_.is_root(); ++index)
    readings.push_back(inputs_[index].reading.value());
  plan_file_order(group_, options_, end - first, readings, first > 0, spec_of(first).reach,
                  [&](std::size_t i) {
                    SourceSpec spec = spec_of(first + i);
                    spec.max_time_jump.reset();
                    spec.reach.reset();
                    return std::make_unique<SharedSource>(group_, spec);
                  });
  bool const merges = group_.from_root(needs_merging(readings));
  for (std::size_t index = first; index < end; ++index) {
    if (group_.is_root()) inputs_[index].reading = readings[index - first];
    if (merges) inputs_[index].merged_until = index == first ? end : index;
    inputs_[index].source.reset();
  }
}

void Inputs::note_begun(std::size_t index, Reading const& now, std::uint64_t lines,
                        std::vector<std::optional<Reading>>& readings) const {
  Input const& input = inputs_[index];
  for (std::size_t i = index; i < input.merged_until; ++i) readings[i] = inputs_[i].reading;
  if (input.merged_until > 0) return;
  // A file is read again from its start, and a feed goes on under its latest header.
  Reading& stored =
      readings[index].emplace(input.reading && !input.reading->is_provisional ? *input.reading : now);
  // Lines that the file has gained meanwhile were applied as they came.
  if (!stored.spans.empty()) stored.spans.back().end = std::max(stored.spans.back().end, lines);
}

std::unique_ptr<SharedSource> Inputs::take(std::size_t index, double clock) {
  Input& input = inputs_[index];
  if (input.merged_until > 0) {
    std::vector<SourceSpec> specs;
    for (std::size_t i = index; i < input.merged_until; ++i) specs.push_back(spec_of(i));
    input.source =
        std::make_unique<SharedSource>("", group_.is_root() ? open_merged(std::move(specs)) : nullptr);
  }
  if (!input.source) return index == 0 && options_.graph.empty() ? nullptr : open(index, clock);
  input.source->set_clock(clock);
  return std::move(input.source);
}

SourceSpec Inputs::spec_of(std::size_t index) const {
  std::string const& location = index == 0 ? options_.graph : options_.streams[index - 1];
  SourceSpec spec =
      spec_for(options_, index == 0 ? SourceSpec::Role::graph : SourceSpec::Role::stream, location);
  spec.directed = are_all_open_ ? directed() : directed_;
  spec.wants_weights = needs_.weights;
  if (needs_.tape && spec.wants_times && index > 0) {
    constexpr double kHour = 3600;
    if (needs_.only_tape && spec.needs_times_for.empty()) spec.needs_times_for = "bursts";
    spec.reach = spec.reach.value_or(kHour);
  }
  spec.decided = inputs_[index].reading ? inputs_[index].reading : stored_[index];
  if (index > 1) spec.previous = inputs_[index - 1].reading;
  if (checkpoint_) migrate_reading(*checkpoint_, index, spec);
  // What a checkpoint has taken in is read again as it was, and a feed that has had no times needs none now.
  if (checkpoint_ && checkpoint_->position() > Position{} &&
      (is_file(location) || checkpoint_->streams.back().clock == kNoClock))
    spec.needs_times_for = {};
  return spec;
}

std::unique_ptr<SharedSource> Inputs::open(std::size_t index, double clock) {
  SourceSpec spec = spec_of(index);
  if (clock != kNoClock) spec.clock = clock;
  auto source = std::make_unique<SharedSource>(group_, spec);
  if (!directed_ && !are_all_open_) directed_ = source->traits().directed;
  return source;
}

std::vector<Reading> Inputs::readings() const {
  std::vector<Reading> all;
  for (Input const& input : inputs_) {
    if (input.reading) all.emplace_back(*input.reading).directed = directed();
  }
  return all;
}

bool Inputs::have_weights() const {
  return std::ranges::any_of(inputs_, [](Input const& input) {
    return input.reading && input.reading->columns.weight != Reading::Columns::kNone;
  });
}

std::vector<std::string> read_names(Group& group, std::string const& path, RunOptions const& options) {
  std::string lines;
  group.together([&] {
    if (!group.is_root()) return;
    for (std::string const& name : read_name_list(path, options)) lines += name + '\n';
  });
  lines = group.broadcast(lines);
  std::vector<std::string> names;
  for (std::size_t at = 0; at < lines.size(); at += names.back().size() + 1) {
    names.push_back(lines.substr(at, lines.find('\n', at) - at));
  }
  return names;
}

}  // namespace freshet
