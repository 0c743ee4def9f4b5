// A cuDNN that convolves on the CPU, by what its descriptors were told.

#include <cudnn.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

#include "convolve.h"

struct cudnnTensorStruct {
  Shape shape;
  cudnnDataType_t type;
};
struct cudnnFilterStruct : cudnnTensorStruct {};
struct cudnnConvolutionStruct {
  int padding;
};

namespace {

constexpr std::size_t workspace_bytes = 64;

template <typename Descriptor>
cudnnStatus_t create(Descriptor** descriptor) {
  *descriptor = new Descriptor();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t describe(cudnnTensorStruct* tensor, cudnnDataType_t type, int rank, const int shape[]) {
  if (rank != 4 || (type != CUDNN_DATA_FLOAT && type != CUDNN_DATA_HALF)) return CUDNN_STATUS_NOT_SUPPORTED;
  if (*std::min_element(shape, shape + rank) <= 0) return CUDNN_STATUS_BAD_PARAM;
  std::copy_n(shape, rank, tensor->shape.begin());
  tensor->type = type;
  return CUDNN_STATUS_SUCCESS;
}

float from_half(std::uint16_t bits) {
  const float size =
      (bits & 0x7FFF) == 0 ? 0 : std::ldexp(1 + static_cast<float>(bits & 1023) / 1024, (bits >> 10 & 31) - 15);
  return bits >> 15 ? -size : size;
}

std::uint16_t to_half(float value) {
  int exponent = 0;
  const auto mantissa = static_cast<int>(std::frexp(std::abs(value), &exponent) * 2048) - 1024;
  return static_cast<std::uint16_t>(value == 0 ? 0 : (value < 0) << 15 | (exponent + 14) << 10 | mantissa);
}

Tensor read(const cudnnTensorStruct* descriptor, const void* memory) {
  Tensor tensor{descriptor->shape};
  for (int i = 0; i < count_of(tensor.shape); ++i) {
    tensor.values.push_back(descriptor->type == CUDNN_DATA_HALF
                                ? from_half(static_cast<const std::uint16_t*>(memory)[i])
                                : static_cast<const float*>(memory)[i]);
  }
  return tensor;
}

// The operands are x, w and y, and `result` is the memory of one of them.
cudnnStatus_t run(const std::string& function, std::array<std::pair<const cudnnTensorStruct*, const void*>, 3> operands,
                  cudnnConvolutionDescriptor_t convolution, const void* workspace, void* result) {
  if (breaks(function)) return CUDNN_STATUS_EXECUTION_FAILED;
  if (workspace == nullptr) return CUDNN_STATUS_BAD_PARAM;
  std::vector<Tensor> tensors;
  tensors.reserve(operands.size());
  for (const auto& [descriptor, memory] : operands) tensors.push_back(read(descriptor, memory));
  Tensor& written = tensors[result == operands[0].second ? 0 : result == operands[1].second ? 1 : 2];
  convolve(tensors[0], tensors[1], tensors[2], convolution->padding, written);
  if (operands[0].first->type == CUDNN_DATA_FLOAT) {
    std::copy(written.values.begin(), written.values.end(), static_cast<float*>(result));
    return CUDNN_STATUS_SUCCESS;
  }
  if (behaves("wrong-half:" + function)) written.values.at(17) += 1;
  std::transform(written.values.begin(), written.values.end(), static_cast<std::uint16_t*>(result), to_half);
  return CUDNN_STATUS_SUCCESS;
}

// Only the second algorithm works, so the probe has to look for it.
cudnnStatus_t workspace_for(int algorithm, std::size_t* bytes) {
  *bytes = behaves("huge-workspace") ? std::size_t{1} << 40U : workspace_bytes;
  return algorithm != 1 || behaves("no-algorithm") ? CUDNN_STATUS_NOT_SUPPORTED : CUDNN_STATUS_SUCCESS;
}

}  // namespace

std::size_t cudnnGetVersion() {
  return MOCK_VERSION;
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_BAD_PARAM) return "CUDNN_STATUS_BAD_PARAM";
  if (status == CUDNN_STATUS_NOT_SUPPORTED) return "CUDNN_STATUS_NOT_SUPPORTED";
  return status == CUDNN_STATUS_EXECUTION_FAILED ? "CUDNN_STATUS_EXECUTION_FAILED" : "CUDNN_STATUS_INTERNAL_ERROR";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t*) {
  if (behaves("abort")) {
    std::fputs("giving up\n", stderr);
    std::abort();
  }
  return behaves("no-handle") ? CUDNN_STATUS_INTERNAL_ERROR : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* descriptor) {
  return create(descriptor);
}
cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* descriptor) {
  return create(descriptor);
}
cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* descriptor) {
  return create(descriptor);
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, int rank,
                                         const int shape[], const int[]) {
  return describe(tensor, type, rank, shape);
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type, cudnnTensorFormat_t,
                                         int rank, const int shape[]) {
  return describe(filter, type, rank, shape);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convolution, int, const int padding[],
                                              const int[], const int[], cudnnConvolutionMode_t, cudnnDataType_t) {
  convolution->padding = padding[0];
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t w, int, int shape[]) {
  shape[0] = x->shape[0];
  shape[1] = w->shape[0];
  for (const int axis : {2, 3}) shape[axis] = x->shape[axis] + 2 * convolution->padding - w->shape[axis] + 1;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, cudnnTensorDescriptor_t, cudnnFilterDescriptor_t,
                                                      cudnnConvolutionDescriptor_t, cudnnTensorDescriptor_t,
                                                      cudnnConvolutionFwdAlgo_t algorithm, std::size_t* bytes) {
  return workspace_for(algorithm, bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t, cudnnFilterDescriptor_t,
                                                           cudnnTensorDescriptor_t, cudnnConvolutionDescriptor_t,
                                                           cudnnTensorDescriptor_t,
                                                           cudnnConvolutionBwdDataAlgo_t algorithm,
                                                           std::size_t* bytes) {
  return workspace_for(algorithm, bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(cudnnHandle_t, cudnnTensorDescriptor_t,
                                                             cudnnTensorDescriptor_t, cudnnConvolutionDescriptor_t,
                                                             cudnnFilterDescriptor_t,
                                                             cudnnConvolutionBwdFilterAlgo_t algorithm,
                                                             std::size_t* bytes) {
  return workspace_for(algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t, const void*, cudnnTensorDescriptor_t x_descriptor, const void* x,
                                      cudnnFilterDescriptor_t w_descriptor, const void* w,
                                      cudnnConvolutionDescriptor_t convolution, cudnnConvolutionFwdAlgo_t,
                                      void* workspace, std::size_t, const void*, cudnnTensorDescriptor_t y_descriptor,
                                      void* y) {
  return run(__func__, {{{x_descriptor, x}, {w_descriptor, w}, {y_descriptor, y}}}, convolution, workspace, y);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t, const void*, cudnnFilterDescriptor_t w_descriptor,
                                           const void* w, cudnnTensorDescriptor_t y_descriptor, const void* y,
                                           cudnnConvolutionDescriptor_t convolution, cudnnConvolutionBwdDataAlgo_t,
                                           void* workspace, std::size_t, const void*,
                                           cudnnTensorDescriptor_t x_descriptor, void* x) {
  return run(__func__, {{{x_descriptor, x}, {w_descriptor, w}, {y_descriptor, y}}}, convolution, workspace, x);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t, const void*, cudnnTensorDescriptor_t x_descriptor,
                                             const void* x, cudnnTensorDescriptor_t y_descriptor, const void* y,
                                             cudnnConvolutionDescriptor_t convolution, cudnnConvolutionBwdFilterAlgo_t,
                                             void* workspace, std::size_t, const void*,
                                             cudnnFilterDescriptor_t w_descriptor, void* w) {
  return run(__func__, {{{x_descriptor, x}, {w_descriptor, w}, {y_descriptor, y}}}, convolution, workspace, w);
}
