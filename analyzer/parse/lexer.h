#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "parse/format.h"
#include "search/pattern.h"

namespace checkfail {

// A line, split into its log headers and its body. Views point into the line.
struct Record {
  std::string_view text;
  std::string_view body;
  bool has_header = false;
  bool silent = false;  // Tracing, in which nothing is a failure.
  Severity severity = Severity::none;
  const Format* format = nullptr;  // Of its first header.
  std::string_view source;
  std::string_view time;
  std::string_view process;
  std::string_view host;
  std::optional<int> rank;

  bool has(HeaderUse use) const { return format != nullptr && format->header_use == use; }
};

struct FoundOpening {
  Event event;  // With the message's first line, and any other fields found on that line.
  Extent extent = Extent::line;
  std::string_view lead;  // What precedes it on the line.
};

struct FoundFrame {
  Frame frame;
  std::string_view rest;  // What follows the frame on its line.
};

struct FoundMark {
  Mark mark;
  std::optional<int> rank;
  std::string_view host;
};

// Each call looks at one line, with all formats at once, and keeps no state.

// Splits a line wherever another begins inside it. May return an empty list for a line that needs no splitting.
std::vector<std::string_view> split_glued(std::string_view line);

Record read_record(std::string_view line);
std::optional<FoundMark> find_mark(std::string_view body);
std::optional<FoundFrame> find_frame(std::string_view body);

// Returns the earliest opening, preferring any other kind to EventKind::error; std::nullopt if there is none.
std::optional<FoundOpening> find_opening(std::string_view body);

// Returns the match of the first pattern for this cue that matches, or an empty Match.
Match find_cue(Cue cue, std::string_view text);

// Whether a message so far is empty, or only introduces what is to come.
bool is_introduction(std::string_view message);

// Returns a key shared by the lines of a message whose logger prefixes every line; empty if there is no header.
std::string logger_of(const Record& record);

// Removes the "| " that Python prints before the lines of an ExceptionGroup.
std::string_view without_bars(std::string_view body);

// Runs every format's `finish` hook on a finished event.
void finish_event(Event& event);

}  // namespace checkfail
