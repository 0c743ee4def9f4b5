#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "triage/report.h"

namespace checkfail::triage {

// Something that a group's reports have in common, and the other failures mostly lack.
struct Trait {
  Facet facet = framework;
  std::string value;
  int count = 0;   // The group's reports that have it,
  int stated = 0;  // out of those that state this facet.
  int others = 0;  // The same two for the other failures.
  int others_stated = 0;
  std::string text;  // "all 14 have cuDNN 9.1, against 3 of 120 others".
};

// Fisher's exact test, one-sided: the chance that randomly drawn reports would have the value this often.
double chance_of(const Trait& trait);

// How many reports have each value of each facet, at every precision: 9.1.0 counts for 9.1 and 9 too.
// It points into the reports.
class Census {
 public:
  void add(const Report& report);

  // What sets these reports apart from the rest of `all`, which includes them. The most significant comes first.
  std::vector<Trait> traits_against(const Census& all) const;

 private:
  struct Count {
    int stated = 0;
    std::map<std::string_view, int> values;
  };
  // A framework's version is compared only within that framework, which is then the second part.
  using Question = std::pair<Facet, std::string_view>;

  int reports_ = 0;
  std::map<Question, Count> counts_;
};

}  // namespace checkfail::triage
