#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gpu/cudnn_library.h"
#include "gpu/operation.h"

// cuDNN's graph API, as far as the probes use it.

namespace probe {

using Descriptor = cudnnBackendDescriptor_t;
using Numbers = std::vector<std::int64_t>;

// Owns descriptors, which refer to each other and so are destroyed together. Its functions throw a `failed` Verdict on
// a cuDNN error.
class Backend {
 public:
  explicit Backend(const Library& cudnn) : cudnn_(cudnn) {}
  ~Backend() {
    auto* destroy =
        reinterpret_cast<decltype(cudnnBackendDestroyDescriptor)*>(cudnn_.find("cudnnBackendDestroyDescriptor"));
    if (destroy != nullptr) std::for_each(made_.rbegin(), made_.rend(), destroy);
  }
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  Descriptor create(cudnnBackendDescriptorType_t type) {
    Descriptor descriptor = nullptr;
    PROBE_CUDNN(cudnn_, cudnnBackendCreateDescriptor, type, &descriptor);
    return made_.emplace_back(descriptor);
  }

  template <typename Value>
  void set(Descriptor on, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
           const std::vector<Value>& values) {
    PROBE_CUDNN(cudnn_, cudnnBackendSetAttribute, on, name, type, std::ssize(values), values.data());
  }
  void set_numbers(Descriptor on, cudnnBackendAttributeName_t name, const Dimensions& values) {
    set(on, name, CUDNN_TYPE_INT64, Numbers(values.begin(), values.end()));
  }
  void link(Descriptor on, cudnnBackendAttributeName_t name, Descriptor other) {
    set<Descriptor>(on, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {other});
  }

  // Returns `values` filled in, without the entries that cuDNN did not use.
  template <typename Value>
  std::vector<Value> get(Descriptor from, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                         std::vector<Value> values) {
    std::int64_t count = 0;
    PROBE_CUDNN(cudnn_, cudnnBackendGetAttribute, from, name, type, std::ssize(values), &count, values.data());
    values.resize(static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, std::ssize(values))));
    return values;
  }

  cudnnStatus_t try_to_finalize(Descriptor descriptor) { return PROBE_CALL(cudnn_, cudnnBackendFinalize, descriptor); }
  Descriptor finalize(Descriptor descriptor, const std::string& what) {
    check_cudnn(cudnn_, try_to_finalize(descriptor), "finalizing " + what);
    return descriptor;
  }

 private:
  const Library& cudnn_;
  std::vector<Descriptor> made_;
};

// What is planned for: the GPU behind a handle, or else one that is only described.
struct Target {
  cudnnHandle_t handle = nullptr;
  Descriptor device = nullptr;
};

// Returns the operation's nodes. A convolution's tensors have the ids 'x', 'w' and 'y'.
std::vector<Descriptor> describe(Backend& backend, const Operation& operation);

// Returns the engine configurations that cuDNN suggests, each of which has passed its checks of support.
std::vector<Descriptor> suggested_engines(Backend& backend, const Target& target, const std::vector<Descriptor>& nodes,
                                          cudnnBackendHeurMode_t mode);

Descriptor engine_of(Backend& backend, Descriptor configuration);

// Returns a plan that is still to be finalized.
Descriptor plan_for(Backend& backend, const Target& target, Descriptor configuration);

std::size_t workspace_of(Backend& backend, Descriptor plan);

}  // namespace probe
