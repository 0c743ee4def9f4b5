#pragma once

#include "probes.h"

namespace probe {

// The probes that check what is installed and what loads. They need no GPU.
Verdict framework_build(const Request& request);
Verdict packages(const Request& request);
Verdict imports(const Request& request);
Verdict symbols(const Request& request);
Verdict library_loader(const Request& request);
Verdict driver(const Request& request);
Verdict cudnn_load(const Request& request);

// Not used by the rules: it sends the installed packages as JSON, from which fixes are computed.
Verdict inventory(const Request& request);

inline Probes library_probes() {
  return {
      {"framework.build", framework_build},
      {"packages", packages},
      {"inventory", inventory},
      {"imports", imports},
      {"symbols", symbols},
      {"loader", NEEDS_CUDA_HEADERS(library_loader)},
      {"driver", NEEDS_CUDA_HEADERS(driver)},
      {"cudnn.load", NEEDS_CUDA_HEADERS(cudnn_load)},
  };
}

}  // namespace probe
