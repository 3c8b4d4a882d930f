#include <unordered_set>

#include <fmt/format.h>

#include <freshet/inspect.hpp>

#include "engine/output/json_line.hpp"
#include "io/json.hpp"
#include "io/source.hpp"

namespace freshet {
namespace {

constexpr std::size_t kFewShown = 5;

class Inspector {
 public:
  Inspection found;

  void take(ChangeBlock const& block, std::size_t i) {
    Change const& change = block.changes[i];
    Name const source = block.texts.unpack(change.source);
    Name const target = block.texts.unpack(change.target);
    std::optional<double> time;
    if (!block.times.empty() && block.times[i] != kNoTime) time = block.times[i];
    if (++found.changes <= kFewShown)
      found.first.push_back({change.op, source.spelling(), target.spelling(),
                             block.weights.empty() ? 1 : block.weights[i], time});
    bool const turned = !found.reading.directed && target.hash() < source.hash();
    std::uint64_t const edge = mix((turned ? target : source).hash()) ^ (turned ? source : target).hash();
    if (change.op == Op::remove) {
      ++found.deletions;
      edges_.erase(edge);
    } else if (source != target && !edges_.insert(edge).second) {
      ++found.repeats;
    }
    if (!time) return;
    if (time < found.latest) ++found.out_of_order;
    found.earliest = std::min(*time, found.earliest.value_or(*time));
    found.latest = std::max(time, found.latest);
  }

  void tell(std::string const& notice) {
    if (std::ranges::count(found.notices, notice) == 0) found.notices.push_back(notice);
  }

 private:
  std::unordered_set<std::uint64_t> edges_;  // by their hashes
};

}  // namespace

Inspection inspect(std::string const& source, RunOptions const& options) {
  if (has_many_senders(source) && !options.limit)
    throw UsageError(source.substr(0, source.find(':')) + ":// never ends; give --limit N");
  SourceSpec spec = spec_for(options, SourceSpec::Role::stream, source);
  spec.needs_times_for = {};  // it is to say that there are none
  std::unique_ptr<Source> const reader = open_source(spec);
  Inspector inspector;
  Inspection& found = inspector.found;
  found.reading.directed = options.directed.value_or(reader->traits().directed.value_or(false));
  std::uint64_t lines = 0;
  std::uint64_t records = 0;
  for (Piece piece; !piece.last && found.changes != options.limit; lines += piece.lines) {
    reader->read(piece);
    reader->offsets_after(lines);  // or they would pile up
    for (std::string const& notice : piece.notices) inspector.tell(notice);
    for (Fault const& fault : piece.faults) {
      if (fault.kind == Fault::Kind::fatal)
        throw Error(fmt::format("{}{}: {}", display_name(source),
                                fault.line == 0 ? "" : fmt::format(", line {}", lines + fault.line),
                                fault.cause));
      if (++found.bad_lines <= kFewShown)
        inspector.tell(fmt::format("line {}: {}", lines + fault.line, fault.cause));
    }
    for (std::size_t i = 0; i < piece.block.changes.size() && found.changes != options.limit; ++i)
      inspector.take(piece.block, i);
    found.comments += piece.comments;
    found.left_out += piece.left_out;
    records += piece.records;
    if (piece.last) reader->check_complete(records);
  }
  bool const directed = found.reading.directed;
  found.reading = reader->reading().value_or(Reading{});
  found.reading.source = display_name(source);
  found.reading.directed = directed || (found.reading.says_directed && !options.directed);
  if (found.reading.has_local_times && options.time_zone.empty())
    inspector.tell(
        "this kind of log has its dates in local time, and they count as UTC; --time-zone names their zone");
  return std::move(found);
}

std::string to_json(Inspection const& inspection) {
  using Json = nlohmann::ordered_json;
  auto const or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json json = json_of(inspection.reading);
  json["first"] = Json::array();
  for (Inspection::Change const& change : inspection.first) {
    json["first"].push_back({{"op", change.op == Op::remove ? "-" : "+"},
                             {"src", change.source},
                             {"dst", change.target},
                             {"weight", change.weight},
                             {"time", or_null(change.time)}});
  }
  json.update({{"changes", inspection.changes},
               {"deletions", inspection.deletions},
               {"repeats", inspection.repeats},
               {"comments", inspection.comments},
               {"left_out", inspection.left_out},
               {"bad_lines", inspection.bad_lines},
               {"earliest", or_null(inspection.earliest)},
               {"latest", or_null(inspection.latest)},
               {"in_order", inspection.out_of_order == 0},
               {"out_of_order", inspection.out_of_order},
               {"notices", inspection.notices}});
  return line_of(json);
}

}  // namespace freshet
