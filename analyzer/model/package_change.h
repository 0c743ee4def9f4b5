#pragma once

#include <string>
#include <vector>

namespace checkfail {

// What a fix asks of the installed Python packages. docs/rules.md describes the keys of the same names.
struct PackageChange {
  std::vector<std::string> install;
  std::vector<std::string> upgrade;
  std::vector<std::string> reinstall;
  std::vector<std::string> replaces;
  std::string build;
  std::string options;
  std::vector<std::string> follow;  // Named without a version, so that the installer moves them too if it must.
};

}  // namespace checkfail
