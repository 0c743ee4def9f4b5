#pragma once

#include <string>
#include <string_view>

#include "input/source.h"

namespace checkfail::triage {

// A private temporary directory for text that cannot be reread in place (in an archive or a pipe) and is either too
// large for memory or one of a job's several files. The destructor removes it with its contents. Calls throw Error.
class Spool {
 public:
  Spool();
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  // Writes `start` and then `rest` to a file whose path ends in a sanitized `name`. Returns that path.
  std::string store(std::string_view name, std::string_view start, Source& rest) const;

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace checkfail::triage
