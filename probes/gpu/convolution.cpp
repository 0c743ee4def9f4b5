#include "gpu/convolution.h"

#include <algorithm>
#include <climits>
#include <numeric>

namespace probe {

std::string name_of(Pass pass) {
  return pass == Pass::forward ? "forward" : pass == Pass::backward_data ? "backward data" : "backward filter";
}

std::string text_of(const Dimensions& dimensions) {
  std::string text;
  for (const int size : dimensions) text += (text.empty() ? "" : "x") + std::to_string(size);
  return text;
}

double element_count(const Dimensions& dimensions) {
  return std::accumulate(dimensions.begin(), dimensions.end(), 1.0, std::multiplies<>());
}

const Dimensions& end_padding(const Convolution& convolution) {
  return convolution.post_padding.empty() ? convolution.padding : convolution.post_padding;
}

Dimensions output_of(const Convolution& convolution) {
  Dimensions sizes{convolution.input[0], convolution.filter[0]};
  for (std::size_t i = 0; i < convolution.stride.size(); ++i) {
    const double room = 0.0 + convolution.input[i + 2] + convolution.padding[i] + end_padding(convolution)[i] -
                        (convolution.filter[i + 2] - 1.0) * convolution.dilation[i] - 1;
    const double size = room < 0 || convolution.stride[i] <= 0 ? 0 : room / convolution.stride[i] + 1;
    sizes.push_back(static_cast<int>(std::min<double>(size, INT_MAX)));
  }
  return sizes;
}

std::vector<std::int64_t> wide_packed_strides(const Dimensions& dimensions, cudnnTensorFormat_t format) {
  std::vector<std::size_t> innermost_first(dimensions.size());
  std::iota(innermost_first.rbegin(), innermost_first.rend(), 0);
  if (format == CUDNN_TENSOR_NHWC)
    std::rotate(innermost_first.begin(), innermost_first.end() - 2, innermost_first.end() - 1);
  std::vector<std::int64_t> strides(dimensions.size());
  std::int64_t stride = 1;
  for (const std::size_t axis : innermost_first) {
    strides[axis] = stride;
    if (__builtin_mul_overflow(stride, std::max(dimensions[axis], 1), &stride)) stride = INT64_MAX;
  }
  return strides;
}

Dimensions packed_strides(const Dimensions& dimensions, cudnnTensorFormat_t format) {
  Dimensions strides(dimensions.size());
  std::ranges::transform(wide_packed_strides(dimensions, format), strides.begin(),
                         [](std::int64_t stride) { return static_cast<int>(std::min<std::int64_t>(stride, INT_MAX)); });
  return strides;
}

}  // namespace probe
