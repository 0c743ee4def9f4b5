#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "behaviour.h"

// The mocks' convolution, of packed NCHW tensors in one group with a stride of one.

using Shape = std::array<int, 4>;

struct Tensor {
  Shape shape;
  std::vector<float> values;
};

inline int count_of(const Shape& shape) {
  return shape[0] * shape[1] * shape[2] * shape[3];
}

// Writes `result`, which is one of the three. It goes from each input to the outputs that it reaches, where the
// probe's reference goes the other way.
inline void convolve(Tensor& x, Tensor& w, Tensor& y, int padding, Tensor& result) {
  const auto [images, channels, height, width] = x.shape;
  const auto [filters, filter_channels, filter_height, filter_width] = w.shape;
  std::fill(result.values.begin(), result.values.end(), 0.0F);
  for (int in = 0; in < count_of(x.shape); ++in) {
    for (int tap = 0; tap < count_of(w.shape); ++tap) {
      const int row = in / width % height + padding - tap / filter_width % filter_height;
      const int column = in % width + padding - tap % filter_width;
      const int plane = in / (width * height);
      const int tap_plane = tap / (filter_width * filter_height);
      if (plane % channels != tap_plane % channels || row < 0 || row >= y.shape[2] || column < 0 ||
          column >= y.shape[3])
        continue;
      const int out = ((plane / channels * filters + tap_plane / channels) * y.shape[2] + row) * y.shape[3] + column;
      if (&result == &y) y.values.at(out) += x.values[in] * w.values[tap];
      if (&result == &x) x.values[in] += y.values.at(out) * w.values[tap];
      if (&result == &w) w.values[tap] += y.values.at(out) * x.values[in];
    }
  }
  if (behaves("wrong-number")) result.values.at(17) += 1;
}
