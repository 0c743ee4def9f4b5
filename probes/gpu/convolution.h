#pragma once

#include <cudnn.h>

#include <cstdint>
#include <string>
#include <vector>

namespace probe {

using Dimensions = std::vector<int>;

enum class Pass { forward, backward_data, backward_filter };

// A convolution in cuDNN's terms: dimensions are in the order N, C, then spatial, whatever the layout in memory.
struct Convolution {
  Dimensions input;
  Dimensions filter;
  Dimensions padding;
  Dimensions stride;
  Dimensions dilation;
  int groups = 1;
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  Dimensions input_strides;  // Empty if it is packed in that format.
  Dimensions post_padding;   // Empty if `padding` is on both sides.
};

std::string name_of(Pass pass);
std::string text_of(const Dimensions& dimensions);  // "1x3x224x224".

// Returns a double, since sizes from a log can overflow any integer.
double element_count(const Dimensions& dimensions);

const Dimensions& end_padding(const Convolution& convolution);

// Returns the sizes of its output, with 0 where the filter does not fit. cuDNN gives none for one that it rejects.
Dimensions output_of(const Convolution& convolution);

// Return the strides of a packed tensor; the second, clamped to INT_MAX.
std::vector<std::int64_t> wide_packed_strides(const Dimensions& dimensions, cudnnTensorFormat_t format);
Dimensions packed_strides(const Dimensions& dimensions, cudnnTensorFormat_t format);

}  // namespace probe
