#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "packages/installers.h"

// What passes between the diagnosis and the process that tries a package fix in an overlay.

namespace checkfail {

// `import module`, or `from module import names`.
struct Import {
  std::string module;
  std::vector<std::string> names;
};

struct OverlayRequest {
  std::optional<InstallStep> step;  // Without one, the imports are made in the environment as it is.
  std::vector<Import> imports;
};

struct OverlayResult {
  enum class Status { installed, refused, unavailable };

  Status status = Status::unavailable;
  std::vector<Distribution> installed;
  std::optional<std::size_t> failed_import;  // The first that failed.
  std::string output;  // The end of what the installer or that import printed, or else the reason.
};

using Overlay = std::function<OverlayResult(const OverlayRequest&, const Inventory&)>;

}  // namespace checkfail
