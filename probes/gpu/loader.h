#pragma once

#include <string>
#include <vector>

#include "gpu/library.h"
#include "installation.h"
#include "protocol.h"

namespace probe {

// How the dynamic loader finds a file, in search order.
enum class Route { preload, rpath, library_path, runpath, system };

struct Copy {
  std::string path;
  Route route;
};

// Opens libraries as the crashed program would: from the directories that its framework preloads, its RPATH,
// LD_LIBRARY_PATH, its RUNPATH, and then ld.so.cache and the default directories.
//
// `asker` is the library that has the dependency, or empty for the program and its framework. A library with a RUNPATH
// inherits no RPATH, which is how LD_LIBRARY_PATH can shadow some of a wheel's libraries but not others.
class Loader {
 public:
  explicit Loader(const Request& request);

  Library open(const std::string& soname, const std::string& asker = "") const;

  // Returns the distinct files with that name, in search order. The first shadows the others.
  std::vector<Copy> copies(const std::string& soname, const std::string& asker = "") const;

  // Returns the file that the dynamic loader would find for each name that matches the pattern.
  std::vector<std::string> reachable(const std::string& pattern) const;

  // The same, but only in the directories that the program and its framework specify themselves.
  std::vector<std::string> bundled(const std::string& pattern) const;

  // Return the direct dependencies of the program and its framework; or the first that begins with `name_start`, empty
  // if there is none.
  const std::vector<std::string>& needed() const { return needed_; }
  std::string needed(const std::string& name_start) const;

  // False if the program is a script, or its framework's files were not found: it may then load from unknown
  // directories, so failing to find a library proves nothing.
  bool faithful() const { return faithful_; }

  const Installation& installation() const { return installation_; }

 private:
  std::vector<Copy> search(const std::string& pattern, const std::string& asker) const;
  Library open_with_needs(const std::string& soname, const std::string& asker, int depth) const;

  Installation installation_;
  std::vector<std::string> preloads_;
  std::vector<std::string> rpath_;
  std::vector<std::string> runpath_;
  std::vector<std::string> needed_;
  bool faithful_ = false;
};

}  // namespace probe
