#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Whether these first bytes are those of a pickled dump of PyTorch's flight recorder.
bool is_recorder_pickle(std::string_view head);

// Converts a pickle of dicts, lists, tuples, strings and numbers. Nothing in it is run. Returns nullopt if it holds
// anything else, is damaged, or expands too far.
std::optional<std::string> pickle_to_json(std::string_view pickle);

}  // namespace checkfail
