#pragma once

#include <string>
#include <string_view>

#include "input/source.h"

namespace checkfail::triage {

// A private temporary folder for text that cannot be read twice where it is (in an archive, or a pipe) and is too
// large to hold, or is one of a job's several files. It is removed with its content. Calls throw Error.
class Spool {
 public:
  Spool();
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  // Stores `start` and then the rest, under a path that ends in `name` as far as is safe, and gives that path.
  std::string store(std::string_view name, std::string_view start, Source& rest) const;

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace checkfail::triage
