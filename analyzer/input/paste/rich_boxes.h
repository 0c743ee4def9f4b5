#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace checkfail {

// Rich folds a frame's long path inside its box, which is 80 columns wide when the output is a file:
//
//   │ /opt/venv/lib/python3.12/site-packages/transformers/models/dis │
//   │ tilbert/modeling_distilbert.py:572 in forward                  │
//
// Returns the two as one line of the box, or nothing if `first` is not an unfinished frame that `next` continues.
std::optional<std::string> join_boxed_frame(std::string_view first, std::string_view next);

}  // namespace checkfail
