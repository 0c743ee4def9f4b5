#pragma once

#include <string>
#include <vector>

#include "installation.h"
#include "packages/metadata/inventory.h"

namespace probe {

// A Python file or a library that a distribution installed.
struct RecordedFile {
  std::string path;  // Relative to the distribution's folder.
  std::string hash;  // Empty if conda installed it.
  std::uintmax_t size = 0;
};

struct InstalledDistribution : checkfail::Distribution {
  std::vector<RecordedFile> files;
  std::string conda_version;  // What conda's records say that it installed under this name.
};

// Returns the distributions in the order of sys.path, hidden copies included.
std::vector<InstalledDistribution> read_distributions(const Installation& installation);

// Whether a top-level name is one that packages ship by accident, such as `tests`.
bool is_stray(const std::string& top);

}  // namespace probe
