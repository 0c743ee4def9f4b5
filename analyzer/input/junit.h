#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "input/source.h"

namespace checkfail {

bool is_junit(std::string_view start);

// Receives the test cases that have a <failure> or an <error>. Line numbers are the file's.
struct JunitVisitor {
  std::function<void(const std::string& test, const std::string& message, std::int64_t number)> failure;
  std::function<void()> output;  // The lines that follow are what that test printed, and not its traceback.
  std::function<void(std::string_view text, std::int64_t number)> line;
};

// Returns the number of lines read; `damage` is set if the XML is invalid or truncated.
std::int64_t read_junit(Source& text, const JunitVisitor& visitor, std::string& damage);

}  // namespace checkfail
