#pragma once

#include <string>
#include <vector>

#include "gpu/convolution.h"
#include "gpu/cuda_driver.h"
#include "gpu/cudnn_convolution.h"

namespace probe {

// Returns small integers: sums of their products are exact in float, in half, and in the TF32 of newer GPUs.
std::vector<float> small_numbers(std::size_t count, int seed);

// If any result is wrong, records how many as `observation` and throws a `failed` Verdict.
void check_results(const std::vector<float>& results, const std::vector<float>& expected,
                   const std::string& observation, const std::string& where);

// One pass of a small convolution, with its operands on the GPU and its expected result computed on the CPU.
class KnownAnswer {
 public:
  // `type` is float or half.
  static Convolution convolution(cudnnDataType_t type);
  static Dimensions output();

  KnownAnswer(Gpu& gpu, cudnnDataType_t type, Pass pass);

  const Operands& operands() const { return operands_; }

  // Call after running the pass. Throws as check_results() does.
  void check(const std::string& observation) const;

 private:
  void* upload(const std::vector<float>& values);

  Gpu& gpu_;
  bool is_half_;
  Pass pass_;
  Operands operands_{};
  std::vector<float> expected_;
};

}  // namespace probe
