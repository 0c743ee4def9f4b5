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
};

// Reads files, folders and archives as one job. Throws Error, as read_inputs() does.
Findings collect(const std::vector<std::string>& paths, const Matcher& matcher, const CollectOptions& options = {});

// The same for bytes at hand.
Findings collect_bytes(const std::string& name, std::string_view bytes, const Matcher& matcher,
                       const CollectOptions& options = {});

// Several of them, each a name and its bytes, as one job. One that cannot be read is only warned about.
Findings collect_texts(const std::vector<std::pair<std::string, std::string_view>>& texts, const Matcher& matcher,
                       const CollectOptions& options = {});

// Adds the caller's word that the program ended with this status, which is not 0.
void add_exit_status(Findings& findings, int status, const Matcher& matcher);

}  // namespace checkfail
