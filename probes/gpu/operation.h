#pragma once

#include <optional>
#include <variant>

#include "gpu/convolution.h"

namespace probe {

// What follows a convolution in the same kernel.
struct FusedStep {
  enum class Operand { none, bias, side_input };

  cudnnPointwiseMode_t mode = CUDNN_POINTWISE_ADD;
  Operand operand = Operand::none;
};

struct LoggedConvolution {
  Convolution convolution;
  Pass pass = Pass::forward;
  std::optional<cudnnDataType_t> output_type;  // If it is not the input's.
  std::vector<FusedStep> fused;
};

// The forward pass of scaled dot-product attention. Sizes are batch, heads, sequence and head size.
struct Attention {
  Dimensions query;
  Dimensions key;
  Dimensions value;
  cudnnDataType_t type = CUDNN_DATA_HALF;
};

using Operation = std::variant<LoggedConvolution, Attention>;

// The data type that cuDNN, XLA or TensorFlow calls so; nullopt if the probes do not know it.
std::optional<cudnnDataType_t> type_called(const std::string& name);

std::string name_of(cudnnDataType_t type);  // "float16".
cudnnDataType_t type_of(const Operation& operation);

std::string text_of(const Operation& operation);  // "1x3x8x8 by 4x3x3x3, forward".

}  // namespace probe
