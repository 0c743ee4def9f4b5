#pragma once

#include <string>
#include <vector>

#include "model/findings.h"
#include "model/line.h"
#include "rulebook/matcher.h"

namespace checkfail {

constexpr std::size_t max_facts = 500;

// Weak facts come from prose. Once a weak rule's literals have appeared on this many lines, they are routine output.
constexpr int max_weak_tries = 1000;

// Reads facts and frameworks' markers from lines. The first value of a fact wins, unless it is weak.
class FactReader {
 public:
  FactReader(const Matcher& matcher, Findings& findings)
      : matcher_(matcher), findings_(findings), spent_(matcher.targets().size()), tries_(spent_.size()) {}

  // `candidates` are the matcher's candidate targets for this line.
  void read(const Line& line, const std::string& file, const std::vector<std::size_t>& candidates);

  // Whether a target can yield nothing more, so that its literals no longer need to be triggers.
  bool spent(std::size_t target) const { return spent_[target]; }

 private:
  // A rule whose `after` pattern matched, and that waits for the next non-blank line.
  struct Waiting {
    std::size_t rule;
    Values captures;
  };

  bool apply(const FactRule& rule, const Line& line, const std::string& file, const Values& earlier);

  const Matcher& matcher_;
  Findings& findings_;
  std::vector<bool> spent_;
  std::vector<int> tries_;
  std::vector<Waiting> waiting_;
  std::int64_t markers_seen_ = 0;
};

}  // namespace checkfail
