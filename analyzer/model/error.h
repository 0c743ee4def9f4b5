#pragma once

#include <stdexcept>

namespace checkfail {

// checkfail cannot do its job. The text is one line for the user: what is wrong, where, and how to fix it.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace checkfail
