#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "rulebook/rules.h"

// Whether two reports show the same crash. A fingerprint is too strict for that: it changes when the reporter leaves
// out the traceback, or a release rewords the message. A wrong match costs more than a missed one.

namespace checkfail::history {

// What is compared of a crash. It is small, so it can be kept in place of the diagnosis.
struct CrashKey {
  std::string fingerprint;         // Empty if it is weak.
  std::string type;                // The exception's, without its module.
  std::vector<std::string> words;  // Of the message, in lower case, without numbers, directories and filler words.
  std::set<std::string> names;     // Those of `words` that are identifiers, error codes or in quotes.
  std::vector<std::string> sites;  // "file:function" of the innermost frames that matter, innermost first.
  std::string cause;               // If one is likely or confirmed.
  bool common = false;             // Unrelated faults print this message.
};

// The key of a diagnosis without an origin matches nothing.
CrashKey crash_key(const Diagnosis& diagnosis, const Rulebook& book);

// Symmetric, but not transitive: a bare message can match two tracebacks that do not match each other.
bool same_crash(const CrashKey& a, const CrashKey& b);

}  // namespace checkfail::history
