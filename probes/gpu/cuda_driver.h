#pragma once

#include <cuda.h>

#include <climits>
#include <string>
#include <vector>

#include "gpu/library.h"
#include "gpu/loader.h"
#include "gpu/nvml.h"

namespace probe {

// Returns text such as "CUDA_ERROR_NO_DEVICE (100)", or "error 100" if the driver has no name for it.
std::string cuda_error_text(const Library& cuda, CUresult result);

// The GPUs visible to this process, by CUDA ordinal. Other jobs may be using them too.
struct UsableGpus {
  std::vector<int> ordinals;            // Those in default compute mode with enough free memory.
  std::vector<std::string> left_alone;  // Why each of the others was skipped.
  int lowest_capability = INT_MAX;      // Among the usable ones; 70 for 7.0.
};

// Creates no context. Throws a `skipped` Verdict if no GPU is usable.
UsableGpus usable_gpus(const Loader& loader);

// A CUDA context on a usable GPU. Its functions throw a `failed` Verdict on error.
class Gpu {
 public:
  Gpu(const Loader& loader, int ordinal);
  explicit Gpu(const Loader& loader) : Gpu(loader, usable_gpus(loader).ordinals[0]) {}
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const std::string& name() const { return name_; }
  const Library& driver() const { return cuda_; }
  void check(CUresult result, const std::string& call) const;

  std::size_t free_bytes() const;

  // Waits for all queued work. Asynchronous errors are reported only then.
  void finish() const;

  // Returns zeroed device memory that lives as long as the Gpu; null for 0 bytes.
  void* allocate(std::size_t bytes);

  template <typename Value>
  void* upload(const std::vector<Value>& values) {
    void* memory = allocate(values.size() * sizeof(Value));
    check(PROBE_CALL(cuda_, cuMemcpyHtoD, reinterpret_cast<CUdeviceptr>(memory), values.data(),
                     values.size() * sizeof(Value)),
          "cuMemcpyHtoD");
    return memory;
  }

  template <typename Value>
  std::vector<Value> download(const void* memory, std::size_t count) const {
    std::vector<Value> values(count);
    finish();
    check(PROBE_CALL(cuda_, cuMemcpyDtoH, values.data(), reinterpret_cast<CUdeviceptr>(memory), count * sizeof(Value)),
          "cuMemcpyDtoH");
    return values;
  }

 private:
  Library cuda_;
  CUdevice device_ = 0;
  std::string name_;
};

#define PROBE_CUDA(gpu, function, ...) \
  (gpu).check(PROBE_CALL((gpu).driver(), function __VA_OPT__(, ) __VA_ARGS__), #function)

}  // namespace probe
