#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "packages/metadata/version.h"

// Requirements and their environment markers, as PEP 508 defines them.

namespace checkfail {

using Markers = std::map<std::string, std::string, std::less<>>;  // python_version, sys_platform and so on.

struct Requirement {
  std::string name;  // In normal form.
  std::vector<std::string> extras;
  Range range;
  std::string marker;

  // Without the marker. It holds only characters of names and versions.
  std::string text() const;
};

// In lower case, with one '-' for each run of '-', '_' and '.'.
std::string normal_name(std::string_view name);

// Returns nullopt if the text is malformed. A requirement on a URL allows any version.
std::optional<Requirement> parse_requirement(std::string_view text);

// Whether a marker holds, with `extra` requested. An empty marker does. One that is malformed, or that needs a value
// that `markers` lacks, does not.
bool marker_holds(std::string_view marker, const Markers& markers, const std::string& extra = "");

}  // namespace checkfail
