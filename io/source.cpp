#include "io/source.hpp"

#include <array>

#include <fmt/core.h>

#include "base/error.hpp"
#include "io/formats/columns.hpp"
#include "io/rmat.hpp"
#include "io/text_source.hpp"
#include "io/transport/decoder.hpp"

namespace freshet {
namespace {

std::unique_ptr<Source> open_file(SourceSpec const& spec) {
  auto file = std::make_unique<File>(spec.location);
  SourceTraits traits{.live = file->live(), .bytes = file->size()};
  if (!traits.live && spec.location != "-") {
    Decoder probe(std::make_unique<File>(spec.location));
    std::array<char, 8> start{};
    probe.read(start);
    traits.divisible = probe.plain();
  }
  // Two layers, for UTF-16 in an archive.
  auto bytes = std::make_unique<Decoder>(std::unique_ptr<Bytes>(std::make_unique<Decoder>(std::move(file))));
  return std::make_unique<TextSource>(spec, traits, lines_of(std::move(bytes), kLongestLine), read_edge_list,
                                      kLongestLine);
}

}  // namespace

std::unique_ptr<Source> open_source(SourceSpec const& spec) {
  if (spec.location.starts_with("rmat:")) return open_rmat(spec);
  ColumnChoice const checked(spec);
  try {
    return open_file(spec);
  } catch (UsageError const&) {
    throw;
  } catch (Error const& error) {
    throw Error(fmt::format("{}: {}", display_name(spec.location), error.what()));
  }
}

std::string display_name(std::string const& location) {
  return location == "-" ? "standard input" : location;
}

}  // namespace freshet
