#pragma once

#include <string>
#include <vector>

namespace probe {

// An installed Python package, as its dist-info describes it.
struct Distribution {
  std::string name;  // In lower case, with '-' for '_' and '.'.
  std::string version;
  std::string folder;  // The sys.path entry that contains it.
  std::string installer;
  std::vector<std::string> requirements;
};

std::string normal_name(std::string name);

// Returns the packages installed in `folders`, in that order.
std::vector<Distribution> read_distributions(const std::vector<std::string>& folders);

// Whether a version definitely violates specifiers such as ">=1.2,<2". Only release numbers are compared, so an
// uncertain case, such as a pre-release, returns false.
bool breaks(const std::string& version, const std::string& specifiers);

}  // namespace probe
