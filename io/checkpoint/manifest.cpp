#include "io/checkpoint/manifest.hpp"

#include <array>

#include <nlohmann/json.hpp>

#include <freshet/error.hpp>

#include "io/checkpoint/migration.hpp"
#include "io/json.hpp"

namespace freshet {
namespace {

// These are stored as they lie in memory, so changing one makes a new version of the format.
static_assert(sizeof(Bookmark) == 32 && sizeof(Seal) == 16 && sizeof(ClockReset) == 16);

constexpr Position kNowhere{~std::uint64_t{0}};

constexpr std::array kCounters{&Counts::inserted, &Counts::deleted, &Counts::expired,
                               &Counts::repeated, &Counts::absent,  &Counts::loops};

template <class T>
void put_list(std::string& block, std::vector<T> const& items) {
  put<std::uint64_t>(block, items.size());
  for (T const& item : items) put(block, item);
}

template <class T>
std::vector<T> take_list(BlockReader& file) {
  std::vector<T> items;
  for (auto left = file.take<std::uint64_t>(); left > 0; --left) items.push_back(file.take<T>());
  return items;
}

// What has no row of its own. It is CBOR, since a column's name need not be UTF-8.
std::string encode_map(Manifest const& manifest) {
  nlohmann::ordered_json map = json_of(manifest.options);
  for_each_option([&](auto /*field*/, Option const& option) {
    if (option.scope == Option::Scope::this_run) map.erase(option.key());
  });
  if (manifest.options.window.value_or(0).word == Length::Word::step) map["window"] = "step";
  for (std::optional<Reading> const& reading : manifest.readings)
    map["readings"].push_back(reading ? json_of(*reading) : nullptr);
  map["late"] = manifest.counts.late;
  for (auto const& [key, offset] : manifest.offsets)
    map["offsets"].push_back({key.first, key.second, offset.next, offset.lines});
  for (Seal const& seal : manifest.memories) map["memories"].push_back({seal.bytes, seal.checksum});
  std::string bytes;
  nlohmann::ordered_json::to_cbor(map, bytes);
  return bytes;
}

void decode_map(BlockReader& file, Manifest& manifest) {
  auto const map = nlohmann::json::from_cbor(file.take_bytes(file.take<std::uint64_t>()), true, false);
  if (!map.is_object()) file.refuse("its options are no map");
  try {
    manifest.options = options_from(map);
    manifest.counts.late =
        map.contains("late") && map["late"].is_number_unsigned() ? map["late"].get<std::uint64_t>() : 0;
    for (nlohmann::json const& reading : map.value("readings", nlohmann::json()))
      manifest.readings.push_back(reading_from(reading));
    for (nlohmann::json const& row : map.value("offsets", nlohmann::json()))
      manifest.offsets[{row.at(0), row.at(1)}] = {row.at(2), row.at(3)};
    for (nlohmann::json const& row : map.value("memories", nlohmann::json()))
      manifest.memories.push_back({row.at(0), row.at(1)});
  } catch (nlohmann::json::exception const& error) {
    file.refuse(error.what());
  } catch (Error const& error) {
    file.refuse(error.what());
  }
}

}  // namespace

// A field at a time, since each term is one long chain of multiplications.
void fingerprint_terms(ChangeBlock const& block, Position base, bool with_times,
                       std::vector<std::uint64_t>& terms) {
  terms.assign(block.changes.size(), 0);
  auto const mix_in = [all = terms.data(), size = terms.size()](auto const& word_of) {
    for (std::size_t i = 0; i < size; ++i) all[i] = mix(all[i] ^ word_of(i));
  };
  auto const mix_in_reals = [&](double const* reals, double usual) {
    if (reals == nullptr)
      return mix_in([=](std::size_t /*i*/) { return std::bit_cast<std::uint64_t>(usual); });
    mix_in([=](std::size_t i) { return std::bit_cast<std::uint64_t>(reals[i]); });
  };
  Change const* const changes = block.changes.data();
  mix_in([=](std::size_t i) { return number(base) + i + 1; });
  mix_in([=](std::size_t i) { return static_cast<std::uint64_t>(changes[i].op); });
  mix_in([&](std::size_t i) { return block.texts.unpack(changes[i].source).code; });
  mix_in([&](std::size_t i) { return block.texts.unpack(changes[i].target).code; });
  mix_in_reals(block.weights.empty() ? nullptr : block.weights.data(), 1);
  mix_in_reals(block.times.empty() || !with_times ? nullptr : block.times.data(), kNoTime);
}

Seal write_manifest(std::string path, Manifest const& manifest) {
  std::string block;
  put(block, manifest.generation);
  put<std::uint64_t>(block, manifest.directed ? 1 : 0);
  put<std::uint64_t>(block, manifest.weighted ? 1 : 0);
  put(block, manifest.window.value_or(0));
  for (auto const counter : kCounters) put(block, manifest.counts.*counter);
  put(block, manifest.graph);
  put_list(block, manifest.streams);
  put_list(block, manifest.parts);
  put(block, manifest.first_release_until.value_or(kNowhere));
  put_list(block, manifest.clock_resets);
  put(block, manifest.counts.ticks);
  put<std::uint64_t>(block, manifest.drop_isolated ? 1 : 0);
  put(block, static_cast<std::uint64_t>(manifest.repeat));
  put(block, manifest.kept);
  put<std::uint64_t>(block, manifest.is_repeat_chosen ? 1 : 0);
  put<std::uint64_t>(block, manifest.has_repeated_event ? 1 : 0);
  put(block, manifest.least_weight);
  std::string const map = encode_map(manifest);
  put<std::uint64_t>(block, map.size());
  block += map;
  BlockWriter file(std::move(path));
  file.write(block);
  return file.commit();
}

namespace {

Manifest read_rows(std::string path) {
  BlockReader file(std::move(path));
  if (!file.next_block()) file.refuse("it is cut off");
  Manifest manifest;
  manifest.generation = file.take<std::uint64_t>();
  manifest.directed = file.take<std::uint64_t>() != 0;
  manifest.weighted = file.take<std::uint64_t>() != 0;
  if (auto const window = file.take<double>(); window > 0) manifest.window = window;
  for (auto const counter : kCounters) manifest.counts.*counter = file.take<std::uint64_t>();
  manifest.graph = file.take<Bookmark>();
  manifest.streams = take_list<Bookmark>(file);
  manifest.parts = take_list<Seal>(file);
  if (manifest.streams.empty() || manifest.parts.empty()) file.refuse("one of its lists is empty");
  if (!file.has_more_in_block()) {
    manifest.first_release_until = manifest.position();
    return manifest;
  }
  if (auto const until = file.take<Position>(); until != kNowhere) manifest.first_release_until = until;
  manifest.clock_resets = take_list<ClockReset>(file);
  if (file.version() == 1) return manifest;
  manifest.counts.ticks = file.take<std::uint64_t>();
  manifest.drop_isolated = file.take<std::uint64_t>() != 0;
  auto const repeat = file.take<std::uint64_t>();
  manifest.kept = file.take<KeptTimes>();
  if (repeat > static_cast<std::uint64_t>(Repeat::events) || manifest.kept > KeptTimes::all)
    file.refuse("it has an unknown option");
  manifest.repeat = static_cast<Repeat>(repeat);
  if (file.version() == 2) return manifest;
  manifest.is_repeat_chosen = file.take<std::uint64_t>() != 0;
  manifest.has_repeated_event = file.take<std::uint64_t>() != 0;
  manifest.least_weight = file.take<double>();
  decode_map(file, manifest);
  return manifest;
}

}  // namespace

Manifest read_manifest(std::string path) {
  Manifest manifest = read_rows(std::move(path));
  manifest.is_migrated = migrate_options(manifest.options);
  return manifest;
}

void refuse_checkpoint(RunOptions const& options, std::string const& reason) {
  throw Error("cannot resume from " + options.checkpoint + ": " + reason);
}

void take_stored_options(Manifest const& manifest, RunOptions& options) {
  // A feed that has yet to give a line may still say that it is directed.
  if (!options.directed && (manifest.directed || !manifest.is_empty())) options.directed = manifest.directed;
  if (!options.window) options.window = manifest.options.window;
  if (!options.window) options.window = manifest.window;
  if (!options.drop_isolated) options.drop_isolated = manifest.drop_isolated;
  if (!options.repeat && manifest.is_repeat_chosen) options.repeat = manifest.repeat;
  RunOptions const left_out;
  for_each_option([&](auto field, Option const& option) {
    if (option.scope != Option::Scope::this_run && options.*field == left_out.*field)
      options.*field = manifest.options.*field;
  });
}

bool has_same_reading_options(Manifest const& manifest, RunOptions const& options) {
  bool are_same = true;
  for_each_option([&](auto field, Option const& option) {
    if (option.scope == Option::Scope::reading) are_same &= options.*field == manifest.options.*field;
  });
  return are_same;
}

}  // namespace freshet
