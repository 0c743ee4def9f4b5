#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "input/source.h"

namespace checkfail {

constexpr std::size_t scan_block_size = 256UL << 10U;

// How many lines before and after a trigger are always passed to the receiver.
constexpr int trigger_window = 12;

enum class Reading {
  automatic,   // Every line if the text fits in one block, else only around triggers.
  triggered,   // Only around triggers, whatever the size.
  every_line,  // The slow reference mode, which `triggered` must agree with.
};

struct Trigger {
  std::size_t offset;  // Inside the literal.
  bool window;         // False if the surrounding lines are not needed, as for a fact.
};

struct ScanHooks {
  // The triggers in a block, in any order.
  std::function<std::vector<Trigger>(std::string_view block)> find_triggers;
  // Receives lines in order, without terminal codes or the newline. A line longer than a block comes in
  // pieces that share its number and overlap a little.
  std::function<void(std::string_view text, std::int64_t number)> line;
  // True while the receiver needs every line, trigger or not.
  std::function<bool()> awake;
  // Optional: called with the size of each block.
  std::function<void(std::size_t bytes)> progress;
};

struct ScanSummary {
  std::int64_t lines = 0;
  bool blank = true;
  bool ends_mid_line = false;
};

// Reads a text of any length in constant memory. Its last lines are always passed to the receiver.
ScanSummary scan(Source& text, Reading reading, const ScanHooks& hooks);

}  // namespace checkfail
