#pragma once

#include <string>
#include <vector>

namespace checkfail {

// "0-5, 7". A long list ends in "...".
std::string ranges_of(std::vector<int> ranks);

// "rank 3", "ranks 0-5, 7".
std::string name_ranks(const std::vector<int>& ranks);

}  // namespace checkfail
