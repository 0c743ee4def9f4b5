#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "input/inputs.h"
#include "input/scanner.h"
#include "model/findings.h"
#include "rulebook/matcher.h"

namespace checkfail {

// A matcher for these rules that also knows the parsers' triggers.
Matcher make_matcher(const Rulebook& book);

struct CollectOptions {
  Reading reading = Reading::automatic;
  StandardInput standard_input = StandardInput::log;
  std::function<void(std::size_t bytes)> progress;  // Optional.
  std::function<void()> heard;                      // As in InputVisitor.
};

// Reads files, directories and archives as one job. Throws Error, as read_inputs() does.
Findings collect(const std::vector<std::string>& paths, const Matcher& matcher, const CollectOptions& options = {});

// The same for bytes in memory.
Findings collect_bytes(const std::string& name, std::string_view bytes, const Matcher& matcher,
                       const CollectOptions& options = {});

// Reads several (name, bytes) pairs as one job. One that cannot be read only produces a warning.
Findings collect_texts(const std::vector<std::pair<std::string, std::string_view>>& texts, const Matcher& matcher,
                       const CollectOptions& options = {});

// Adds an event for the non-zero exit status that the caller reported.
void add_exit_status(Findings& findings, int status, const Matcher& matcher);

}  // namespace checkfail
