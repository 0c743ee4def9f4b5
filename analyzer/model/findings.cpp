#include "model/findings.h"

#include <algorithm>

namespace checkfail {

const InputFile& Findings::file_of(const Event& event) const {
  static const InputFile none;
  const auto file = std::ranges::find(files, event.file, &InputFile::name);
  return file != files.end() ? *file : none;
}

}  // namespace checkfail
