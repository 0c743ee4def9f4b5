#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "packages/metadata/inventory.h"

// The tables in rules/releases/: what each release of the most-blamed packages requires, and which names it has.
// A table is read only when its package is asked about. Every function is thread-safe.

namespace checkfail {

struct Release {
  Version version;
  std::string_view date;           // "2024-10-09".
  std::string_view python;         // The versions of Python that it has a wheel for, as a range.
  std::string_view requires_line;  // Releases that require the same share it.

  std::vector<std::string> declared() const;  // Its Requires-Dist lines, without those of extras.
};

// Oldest first; empty for a package that has no table.
const std::vector<Release>& releases_of(std::string_view package);

// The package whose table covers a dotted name; empty if there is none.
std::string_view cataloged_package(std::string_view name);

// When a name was in a package. A bound is absent if it lies outside the table.
struct NameHistory {
  std::string package;
  std::optional<Version> added;    // The first series that has it.
  std::optional<Version> removed;  // The first series that no longer has it.
  Range releases;                  // The releases that are known to have it.
};

// For a module or a module's attribute, such as "numpy.float". Returns nullopt if the table knows of no change, or says
// that the installed release has the name. If it came and went twice, this is the last time before `installed`.
std::optional<NameHistory> history_of(std::string_view name, const std::optional<Version>& installed);

// The built-in tables, by file name. The build generates this function.
std::vector<std::pair<std::string_view, std::string_view>> release_tables();

}  // namespace checkfail
