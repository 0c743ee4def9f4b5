#pragma once

#include <string>

#include "model/diagnosis.h"

// A report's first line. It contains raw log text, which each output format must escape.

namespace checkfail {

// The first cause; null if there is none, or all are ruled out.
const Cause* leading_cause(const Diagnosis& diagnosis);

// "cause (likely): PyTorch was built without CUDA" is the label "cause (likely)" and its statement.
struct Headline {
  std::string label;  // Empty if no failure was found.
  std::string statement;

  std::string text() const { return label.empty() ? statement : label + ": " + statement; }
};

Headline headline_of(const Diagnosis& diagnosis);

// The same, but a test run with several groups has no one cause to name: "4 tests failed, with 3 different errors".
std::string first_line_of(const Diagnosis& diagnosis);

// Whether running it again unchanged can help: the leading cause says so, in every group of a test run.
bool can_retry(const Diagnosis& diagnosis);

// For a fault that probes showed without a log.
Headline headline_of(const Cause& cause);

// The cause's evidence as one paragraph, without the sentence used in the headline.
std::string evidence_after_headline(const Cause& cause);

}  // namespace checkfail
