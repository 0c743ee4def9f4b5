// A libcuda.so.1 that reaches no GPU, for deviceless replay.
//
// cuDNN's engines that compile their kernels at run time look these functions up before they say what they support.
// Without a driver they would all drop out, and a supported operation would seem to have no engine. With this one they
// check and compile, and fail only when they load the result.

namespace {
constexpr int stub_library = 34;  // CUDA_ERROR_STUB_LIBRARY.
}

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
#define INERT(function)       \
  extern "C" int function() { \
    return stub_library;      \
  }

extern "C" int cuGetErrorName(int /*error*/, const char** name) {
  *name = "CUDA_ERROR_STUB_LIBRARY";
  return 0;
}

extern "C" int cuGetErrorString(int error, const char** text) {
  return cuGetErrorName(error, text);
}

INERT(cuCtxGetCurrent)
INERT(cuCtxGetLimit)
INERT(cuCtxPopCurrent)
INERT(cuCtxPushCurrent)
INERT(cuDeviceGet)
INERT(cuDeviceGetCount)
INERT(cuDriverGetVersion)
INERT(cuFuncGetAttribute)
INERT(cuFuncSetAttribute)
INERT(cuKernelGetAttribute)
INERT(cuKernelGetFunction)
INERT(cuKernelSetAttribute)
INERT(cuLaunchCooperativeKernel)
INERT(cuLaunchKernel)
INERT(cuLaunchKernelEx)
INERT(cuLibraryGetKernel)
INERT(cuLibraryLoadData)
INERT(cuLibraryLoadFromFile)
INERT(cuLibraryUnload)
INERT(cuLinkAddData)
INERT(cuLinkComplete)
INERT(cuLinkCreate)
INERT(cuLinkDestroy)
INERT(cuModuleGetFunction)
INERT(cuModuleLoad)
INERT(cuModuleLoadData)
INERT(cuModuleLoadDataEx)
INERT(cuModuleUnload)
INERT(cuOccupancyMaxPotentialClusterSize)
INERT(cuStreamGetCtx)
// NOLINTEND(readability-identifier-naming)
