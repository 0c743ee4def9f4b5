#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "search/pattern.h"

namespace checkfail {

// Many patterns tried in one pass.
class PatternSet {
 public:
  // `anchored` promises that all match only at the start, so that a search can end early.
  explicit PatternSet(const std::vector<std::string>& sources, bool anchored = false);
  ~PatternSet();

  // Returns the indices of the patterns that match, in ascending order.
  std::vector<int> matching(std::string_view text) const;
  const Pattern& operator[](int index) const { return patterns_[static_cast<std::size_t>(index)]; }

 private:
  struct Compiled;
  std::vector<Pattern> patterns_;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace checkfail
