// R-MAT graphs (Chakrabarti, Zhan and Faloutsos, 2004) with the Graph500 parameters, and streams of
// changes to them. Each change is a function of its number, so any reader can make any piece.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <freshet/io.hpp>

#include "io/source.hpp"

namespace freshet {

// For a location that starts with `rmat:`.
std::unique_ptr<Source> open_rmat(SourceSpec const& spec);

}  // namespace freshet
