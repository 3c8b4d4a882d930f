// For a host program: Engine, with its RunOptions, Host, events and results. See docs/library.md.
#pragma once

#include "engine/engine.hpp"
