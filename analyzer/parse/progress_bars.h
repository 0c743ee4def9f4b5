#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace checkfail {

// Tells a progress bar that moves from one that is only redrawn, as each open bar is when its program dies.
class ProgressBars {
 public:
  // Returns whether a line of progress shows new work. A bar does if it has moved since it was last seen, or is
  // complete when it is first seen. Lines may be given in either direction.
  bool shows_work(std::string_view line);

  void clear() { seen_.clear(); }

 private:
  std::vector<std::pair<std::string, std::string>> seen_;  // Each bar's description, and its last position.
};

}  // namespace checkfail
