// The two kinds of failure that users see. The message names the cause, and is shown as it is.
#pragma once

#include <stdexcept>

namespace freshet {

// Bad data, failed I/O or a failed analysis: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An option that is wrong whatever the data: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace freshet
