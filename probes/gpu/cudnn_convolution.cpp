#include "gpu/cudnn_convolution.h"

#include <optional>

namespace probe {

CudnnConvolution::CudnnConvolution(const Library& cudnn, const Convolution& convolution)
    : cudnn_(cudnn),
      is_double_(convolution.type == CUDNN_DATA_DOUBLE),
      x_(cudnn, "TensorDescriptor"),
      y_(cudnn, "TensorDescriptor"),
      w_(cudnn, "FilterDescriptor"),
      settings_(cudnn, "ConvolutionDescriptor"),
      output_(convolution.input.size()) {
  const auto& [input, filter, padding, stride, dilation, groups, type, format, input_strides, post_padding] =
      convolution;
  const auto rank = static_cast<int>(input.size());
  const Dimensions x_strides = input_strides.empty() ? packed_strides(input, format) : input_strides;
  PROBE_CUDNN(cudnn, cudnnSetTensorNdDescriptor, x_.get(), type, rank, input.data(), x_strides.data());
  PROBE_CUDNN(cudnn, cudnnSetFilterNdDescriptor, w_.get(), type, format, rank, filter.data());
  // The 16-bit types accumulate in float, as they do in the frameworks.
  PROBE_CUDNN(cudnn, cudnnSetConvolutionNdDescriptor, settings_.get(), rank - 2, padding.data(), stride.data(),
              dilation.data(), CUDNN_CROSS_CORRELATION, is_double_ ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT);
  if (groups != 1) PROBE_CUDNN(cudnn, cudnnSetConvolutionGroupCount, settings_.get(), groups);
  PROBE_CUDNN(cudnn, cudnnGetConvolutionNdForwardOutputDim, settings_.get(), x_.get(), w_.get(), rank, output_.data());
  PROBE_CUDNN(cudnn, cudnnSetTensorNdDescriptor, y_.get(), type, rank, output_.data(),
              packed_strides(output_, format).data());
}

cudnnStatus_t CudnnConvolution::ask_workspace(const CudnnHandle& handle, Pass pass, Algorithm& algorithm) const {
  if (pass == Pass::forward) {
    return PROBE_CALL(cudnn_, cudnnGetConvolutionForwardWorkspaceSize, handle.get(), x_.get(), w_.get(),
                      settings_.get(), y_.get(), static_cast<cudnnConvolutionFwdAlgo_t>(algorithm.number),
                      &algorithm.workspace_bytes);
  }
  if (pass == Pass::backward_data) {
    return PROBE_CALL(cudnn_, cudnnGetConvolutionBackwardDataWorkspaceSize, handle.get(), w_.get(), y_.get(),
                      settings_.get(), x_.get(), static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm.number),
                      &algorithm.workspace_bytes);
  }
  return PROBE_CALL(cudnn_, cudnnGetConvolutionBackwardFilterWorkspaceSize, handle.get(), x_.get(), y_.get(),
                    settings_.get(), w_.get(), static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm.number),
                    &algorithm.workspace_bytes);
}

Algorithm CudnnConvolution::choose(const CudnnHandle& handle, Pass pass, int limit) const {
  std::optional<Algorithm> best;
  for (int number = 0; number < limit; ++number) {
    Algorithm algorithm{number, 0};
    if (ask_workspace(handle, pass, algorithm) != CUDNN_STATUS_SUCCESS) continue;
    if (!best || algorithm.workspace_bytes < best->workspace_bytes) best = algorithm;
  }
  if (best) return *best;
  // The first algorithm is the most general, so its error is the most informative.
  Algorithm first{0, 0};
  check_cudnn(cudnn_, ask_workspace(handle, pass, first), "asking for a " + name_of(pass) + " algorithm");
  return first;
}

void CudnnConvolution::run(const CudnnHandle& handle, Pass pass, Algorithm algorithm, const Operands& on,
                           void* workspace) const {
  static constexpr float floats[]{1, 0};
  static constexpr double doubles[]{1, 0};
  const void* alpha = is_double_ ? static_cast<const void*>(&doubles[0]) : &floats[0];
  const void* beta = is_double_ ? static_cast<const void*>(&doubles[1]) : &floats[1];
  if (pass == Pass::forward) {
    PROBE_CUDNN(cudnn_, cudnnConvolutionForward, handle.get(), alpha, x_.get(), on.input, w_.get(), on.filter,
                settings_.get(), static_cast<cudnnConvolutionFwdAlgo_t>(algorithm.number), workspace,
                algorithm.workspace_bytes, beta, y_.get(), on.output);
  } else if (pass == Pass::backward_data) {
    PROBE_CUDNN(cudnn_, cudnnConvolutionBackwardData, handle.get(), alpha, w_.get(), on.filter, y_.get(), on.output,
                settings_.get(), static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm.number), workspace,
                algorithm.workspace_bytes, beta, x_.get(), on.input);
  } else {
    PROBE_CUDNN(cudnn_, cudnnConvolutionBackwardFilter, handle.get(), alpha, x_.get(), on.input, y_.get(), on.output,
                settings_.get(), static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm.number), workspace,
                algorithm.workspace_bytes, beta, w_.get(), on.filter);
  }
}

}  // namespace probe
