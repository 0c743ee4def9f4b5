#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/stacks.h"

// checkfail's own samples as JSON lines, and py-spy's JSON. docs/json.md describes the former.

namespace checkfail {

constexpr std::string_view sample_opening = R"({"stack_sample":1,)";

std::string to_json_lines(const std::vector<ProcessSample>& samples);

// Reads every sample in the text, which may have lost its line breaks. `damaged` counts those that it could not read.
std::vector<ProcessSample> read_samples(std::string_view text, int& damaged);

// Returns nothing if it is not the output of `py-spy dump --json`.
std::vector<ProcessSample> read_py_spy_json(std::string_view text);

// py-spy puts the class before a method's name.
std::string without_class(std::string_view function);

}  // namespace checkfail
