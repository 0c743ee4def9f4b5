#pragma once

#include <cudnn.h>

#include <string>

#include "gpu/library.h"
#include "gpu/loader.h"

namespace probe {

// Returns the cuDNN soname that the program loads: from the request, or else from the program's own files; empty if
// neither has one. The request's must be a bare cuDNN soname, since it may come from a log.
std::string wanted_cudnn(const Request& request, const Loader& loader);

// Opens the wanted cuDNN, or else the newest on the library search path. Throws a `skipped` Verdict if it does not
// load.
Library open_cudnn(const Request& request, const Loader& loader);

struct CudnnVersion {
  int major;
  std::string text;  // "8.9.7".
};

CudnnVersion cudnn_version(const Library& cudnn);

// Throws a `failed` Verdict, with cuDNN's own reason, for any status but success.
void check_cudnn(const Library& cudnn, cudnnStatus_t status, const std::string& call);

#define PROBE_CUDNN(library, function, ...) check_cudnn(library, PROBE_CALL(library, function, __VA_ARGS__), #function)

}  // namespace probe
