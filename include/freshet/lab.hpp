// For testing an analysis: the validity lab and the serial checkers. See docs/writing-an-analysis.md.
#pragma once

#include "lab/explorer.hpp"
#include "lab/reference.hpp"
#include "lab/story.hpp"
