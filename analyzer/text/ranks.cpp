#include "text/ranks.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"

namespace checkfail {

std::string ranges_of(std::vector<int> ranks) {
  constexpr std::size_t max_ranges = 8;
  std::ranges::sort(ranks);
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    if (ranges.size() == max_ranges) return join(ranges, ", ") + ", ...";
    while (last + 1 < ranks.size() && ranks[last + 1] - 1L <= ranks[last]) ++last;
    ranges.push_back(ranks[first] == ranks[last] ? std::to_string(ranks[first])
                                                 : fmt::format("{}-{}", ranks[first], ranks[last]));
  }
  return join(ranges, ", ");
}

std::string name_ranks(const std::vector<int>& ranks) {
  const bool one = std::ranges::all_of(ranks, [&](int rank) { return rank == ranks[0]; });
  return (one ? "rank " : "ranks ") + ranges_of(ranks);
}

}  // namespace checkfail
