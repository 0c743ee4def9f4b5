#pragma once

#include "gpu/convolution.h"
#include "gpu/cudnn_library.h"

namespace probe {

// Owns a cuDNN handle or descriptor.
template <typename Object>
class Owned {
 public:
  // `kind` is the suffix of the cudnnCreate and cudnnDestroy functions, such as "TensorDescriptor".
  explicit Owned(const Library& cudnn, const std::string& kind = "")
      : destroy_(reinterpret_cast<cudnnStatus_t (*)(Object)>(cudnn.find(("cudnnDestroy" + kind).c_str()))) {
    const std::string create = "cudnnCreate" + kind;
    check_cudnn(cudnn, cudnn.call<cudnnStatus_t(Object*)>(create.c_str(), &object_), create);
  }
  ~Owned() {
    if (destroy_ != nullptr) destroy_(object_);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  Object get() const { return object_; }

 private:
  Object object_ = nullptr;
  cudnnStatus_t (*destroy_)(Object);
};

using CudnnHandle = Owned<cudnnHandle_t>;

// Device addresses. A pass writes one of the three and reads the other two.
struct Operands {
  void* input;
  void* filter;
  void* output;
};

struct Algorithm {
  int number;
  std::size_t workspace_bytes;
};

// A convolution that uses only the API common to cuDNN 5 to 9. Its functions throw a `failed` Verdict on a cuDNN error.
class CudnnConvolution {
 public:
  // Needs no handle, and so no GPU.
  CudnnConvolution(const Library& cudnn, const Convolution& convolution);

  const Dimensions& output() const { return output_; }

  // Returns the algorithm that needs the least workspace, among those numbered below `limit`.
  Algorithm choose(const CudnnHandle& handle, Pass pass, int limit) const;

  void run(const CudnnHandle& handle, Pass pass, Algorithm algorithm, const Operands& on, void* workspace) const;

 private:
  cudnnStatus_t ask_workspace(const CudnnHandle& handle, Pass pass, Algorithm& algorithm) const;

  const Library& cudnn_;
  bool is_double_;
  Owned<cudnnTensorDescriptor_t> x_;
  Owned<cudnnTensorDescriptor_t> y_;
  Owned<cudnnFilterDescriptor_t> w_;
  Owned<cudnnConvolutionDescriptor_t> settings_;
  Dimensions output_;
};

}  // namespace probe
