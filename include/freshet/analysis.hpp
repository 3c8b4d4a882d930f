// For an analysis of your own: Analysis, Kind, Round and the primitives. See docs/writing-an-analysis.md.
#pragma once

#include "comm/ask.hpp"
#include "kernels/catalog.hpp"
#include "kernels/primitives/round.hpp"
#include "kernels/primitives/shares.hpp"
