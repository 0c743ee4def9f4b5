#include "gpu/known_answer.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace probe {
namespace {

// Square images, and filters whose padding keeps the output as wide as the input.
constexpr int images = 2;
constexpr int channels = 3;
constexpr int filters = 4;
constexpr int side = 8;
constexpr int taps = 3;
constexpr int padding = 1;
constexpr int input_count = images * channels * side * side;
constexpr int filter_count = filters * channels * taps * taps;
constexpr int result_count = images * filters * side * side;

// Only for numbers that half represents exactly.
std::uint16_t to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = value == 0 ? 0 : ((bits & 0x7FFFFFFFU) >> 13U) - ((127U - 15U) << 10U);
  return static_cast<std::uint16_t>((bits >> 16U & 0x8000U) | magnitude);
}

// Infinity and NaN become large numbers, which still fail the comparison.
float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int mantissa = (bits & 1023) + (exponent > 0 ? 1024 : 0);
  return std::ldexp(static_cast<float>((bits & 0x8000) != 0 ? -mantissa : mantissa), std::max(exponent, 1) - 25);
}

// All three passes sum over the same triples of an input, a weight and an output.
std::vector<float> reference(Pass pass, const std::vector<float>& x, const std::vector<float>& w,
                             const std::vector<float>& y) {
  std::vector<float> result(pass == Pass::forward ? y.size() : pass == Pass::backward_data ? x.size() : w.size());
  for (int out = 0; out < result_count; ++out) {
    const int plane = out / (side * side);
    for (int tap = 0; tap < channels * taps * taps; ++tap) {
      const int row = out / side % side + tap / taps % taps - padding;
      const int column = out % side + tap % taps - padding;
      if (row < 0 || row >= side || column < 0 || column >= side) continue;
      const int in = ((plane / filters * channels + tap / (taps * taps)) * side + row) * side + column;
      const int weight = plane % filters * channels * taps * taps + tap;
      if (pass == Pass::forward) result[out] += x[in] * w[weight];
      if (pass == Pass::backward_data) result[in] += y[out] * w[weight];
      if (pass == Pass::backward_filter) result[weight] += y[out] * x[in];
    }
  }
  return result;
}

}  // namespace

std::vector<float> small_numbers(std::size_t count, int seed) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(static_cast<int>(i) * seed % 11 - 5);
  return values;
}

void check_results(const std::vector<float>& results, const std::vector<float>& expected,
                   const std::string& observation, const std::string& where) {
  int wrong = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const bool close = std::abs(results[i] - expected[i]) <= 1e-2F;  // False for NaN.
    wrong += close ? 0 : 1;
  }
  if (wrong == 0) return;
  observe(observation, std::to_string(wrong));
  throw failed(std::to_string(wrong) + " of " + std::to_string(results.size()) + " results differ from the CPU's " +
               where);
}

Convolution KnownAnswer::convolution(cudnnDataType_t type) {
  return {{images, channels, side, side}, {filters, channels, taps, taps}, {padding, padding}, {1, 1}, {1, 1}, 1, type};
}

Dimensions KnownAnswer::output() {
  return {images, filters, side, side};
}

KnownAnswer::KnownAnswer(Gpu& gpu, cudnnDataType_t type, Pass pass)
    : gpu_(gpu), is_half_(type == CUDNN_DATA_HALF), pass_(pass) {
  const std::vector<float> x = small_numbers(input_count, 7);
  const std::vector<float> w = small_numbers(filter_count, 3);
  const std::vector<float> y = small_numbers(result_count, 1);
  operands_ = {upload(x), upload(w), upload(y)};
  expected_ = reference(pass, x, w, y);
}

void* KnownAnswer::upload(const std::vector<float>& values) {
  if (!is_half_) return gpu_.upload(values);
  std::vector<std::uint16_t> halves(values.size());
  std::transform(values.begin(), values.end(), halves.begin(), to_half);
  return gpu_.upload(halves);
}

void KnownAnswer::check(const std::string& observation) const {
  const void* written = pass_ == Pass::forward         ? operands_.output
                        : pass_ == Pass::backward_data ? operands_.input
                                                       : operands_.filter;
  std::vector<float> results(expected_.size());
  if (is_half_) {
    const auto halves = gpu_.download<std::uint16_t>(written, results.size());
    std::transform(halves.begin(), halves.end(), results.begin(), from_half);
  } else {
    results = gpu_.download<float>(written, results.size());
  }
  check_results(results, expected_, observation,
                "on the " + gpu_.name() + " (" + name_of(pass_) + ", in " + (is_half_ ? "half" : "float") + ")");
}

}  // namespace probe
