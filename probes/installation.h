#pragma once

#include <string>
#include <vector>

#include "packages/metadata/requirement.h"
#include "protocol.h"

namespace probe {

// The files of the environment under test.
class Installation {
 public:
  // Asks the interpreter for its search path. Imports no package.
  explicit Installation(const Request& request);

  // Returns the files that match a path pattern from the rules, possibly none. It looks under the first sys.path
  // directory that has a match; or, after "@prefix/", under the environment's root; or, after "@program/", among the
  // program and the libraries next to or linked to it.
  std::vector<std::string> find(const std::string& pattern) const;

  // The ELF file that the process starts from, with symlinks and shims resolved. May be empty.
  const std::string& executable() const { return executable_; }

  const std::string& prefix() const { return prefix_; }
  const std::vector<std::string>& import_path() const { return import_path_; }
  const checkfail::Markers& markers() const { return markers_; }

  // Whether the interpreter was queried and did not respond, so that its packages are unknown.
  bool unreadable() const { return unreadable_; }

 private:
  std::vector<std::string> program_files() const;

  std::string executable_;
  std::string program_;
  std::string prefix_;
  std::vector<std::string> import_path_;
  checkfail::Markers markers_;
  bool unreadable_ = false;
};

}  // namespace probe
