// The manual of release 0.1.0 gave this name for the header below.
#pragma once

#include <freshet/verify.hpp>
