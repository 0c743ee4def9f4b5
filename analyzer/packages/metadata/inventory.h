#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "packages/metadata/requirement.h"

// What is installed in a Python environment. checkfail-probe reads it, and sends it to checkfail as JSON.

namespace checkfail {

struct Distribution {
  std::string name;                   // In normal form.
  std::string version;                // Empty if a log shows the package but not its version.
  std::string installer;              // "pip", "uv", "conda", or empty.
  std::string folder;                 // The sys.path entry that has its metadata.
  bool from_source = false;           // From a directory or a repository, or on PYTHONPATH, so that no fix may move it.
  std::vector<std::string> modules;   // Its top-level modules; "google.protobuf" under a namespace.
  std::vector<std::string> declared;  // Its Requires-Dist lines.
  std::vector<std::string> gone;      // Code that its RECORD lists and that is not there, relative to `folder`.
  std::string conda_name;             // conda's own name for it, if conda installed it.

  // Those of `declared` that apply here, and what they ask of other packages' extras. apply_markers() sets them.
  std::vector<Requirement> requirements;
};

// Two distributions that install different contents under one path. The first is the one to keep: another package
// requires it, or else it is the newer.
struct Overlap {
  std::string first;
  std::string second;
  std::string file;
};

// A file that records which versions a project wants.
struct ProjectFile {
  std::string path;
  std::map<std::string, std::string> ranges;  // By package.
};

struct Inventory {
  std::map<std::string, Distribution, std::less<>> installed;  // The copy that Python finds, by name.
  bool complete = false;                                       // It was read from the environment, and not from a log.
  Markers markers;
  std::string python;  // The interpreter's path.
  std::string prefix;
  std::string pip;    // "pip" or "uv": what installs wheels here. "ensurepip" if neither can.
  std::string conda;  // The program that made this conda environment; empty in any other.
  std::string channel;
  bool externally_managed = false;  // The system's own Python, which pip refuses to change.
  std::vector<Overlap> overlaps;
  std::vector<ProjectFile> project;
  std::map<std::string, std::string> hidden;  // The project's files that hide a module, by the module's name.

  const Distribution* find(std::string_view name) const;

  // The distribution that provides a dotted module; null if none does.
  const Distribution* provider_of(std::string_view module) const;
};

// A requirement that the environment does not meet.
struct Conflict {
  std::string requirer;
  Requirement requirement;
  std::string text;  // "numba 0.57.0 requires numpy<1.25, and 1.26.4 is installed".
};

// Sets every distribution's `requirements`.
void apply_markers(Inventory& inventory);

// The unmet requirements, by the requirer's name. In an incomplete inventory nothing counts as missing.
std::vector<Conflict> conflicts_in(const Inventory& inventory);

// These distributions, and all the installed ones that they require, directly or not.
std::vector<std::string> with_dependencies(std::vector<std::string> names, const Inventory& inventory);

std::string inventory_json(const Inventory& inventory);

// Returns nullopt for text that inventory_json() did not write.
std::optional<Inventory> parse_inventory(const std::string& json);

}  // namespace checkfail
