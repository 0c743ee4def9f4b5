#include <re2/re2.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "device_probes.h"
#include "gpu/cuda_driver.h"
#include "gpu/cudnn_convolution.h"
#include "gpu/deviceless.h"
#include "gpu/granted_gpus.h"
#include "gpu/logged_operation.h"

namespace probe {
namespace {

// Another job may be using the GPU, so allocate at most this much, and at most half of the free memory.
constexpr double max_total_bytes = 2.0 * (1U << 30U);

struct Footprint {
  double input;
  double filter;
  double output;

  double sum() const { return input + filter + output; }
};

std::string whole(double number) {
  return std::to_string(static_cast<std::uint64_t>(std::min(number, 1e19)));
}

std::string mebibytes(double bytes) {
  return whole(std::ceil(bytes / (1U << 20U))) + " MiB";
}

// Strides can leave gaps, so this can be more than the count of elements.
double input_span(const Convolution& it) {
  double span = 1;
  for (std::size_t i = 0; i < it.input_strides.size(); ++i) span += (it.input[i] - 1.0) * it.input_strides[i];
  return std::max(span, element_count(it.input));
}

Footprint footprint_of(const Convolution& it) {
  const double size = it.type == CUDNN_DATA_DOUBLE ? 8 : it.type == CUDNN_DATA_FLOAT ? 4 : 2;
  return {input_span(it) * size, element_count(it.filter) * size, element_count(output_of(it)) * size};
}

Verdict too_large(double needed, double free) {
  observe("replay.state", "too-large");
  observe("replay.needs", whole(needed));
  observe("replay.free", whole(free));
  return failed("it needs " + mebibytes(needed) + ", and " + mebibytes(free) + " are free");
}

// NVML works even on a GPU that is too full to create a context.
void check_room(const Loader& loader, double needed) {
  const Nvml nvml(loader.open("libnvidia-ml.so.1"));
  const Grant grant = granted_gpus(nvml, nvml.gpus());
  if (grant.gpus.empty() || !grant.identified) return;
  std::uint64_t free = 0;
  std::uint64_t total = 0;
  for (const Nvml::GpuInfo& gpu_info : grant.gpus) {
    if (!gpu_info.memory) return;
    free = std::max(free, gpu_info.memory->free);
    total = std::max(total, gpu_info.memory->total);
  }
  if (needed <= static_cast<double>(free)) return;
  observe("replay.total", std::to_string(total));
  throw too_large(needed, static_cast<double>(free));
}

Verdict run(const Loader& loader, const Library& cudnn, const CudnnConvolution& convolution,
            const LoggedConvolution& logged) {
  const Dimensions& strides = logged.convolution.input_strides;
  if (std::any_of(strides.begin(), strides.end(), [](int stride) { return stride < 0; }))
    return skipped("a negative stride would reach outside the probe's memory");
  const Footprint bytes = footprint_of(logged.convolution);
  check_room(loader, bytes.sum());
  Gpu gpu(loader);
  const CudnnHandle handle(cudnn);
  const int algorithms = logged.pass == Pass::forward         ? int{CUDNN_CONVOLUTION_FWD_ALGO_COUNT}
                         : logged.pass == Pass::backward_data ? int{CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT}
                                                              : int{CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT};
  const Algorithm algorithm = convolution.choose(handle, logged.pass, algorithms);
  const double needed = bytes.sum() + static_cast<double>(algorithm.workspace_bytes);
  const auto free = static_cast<double>(gpu.free_bytes());
  if (needed > free) return too_large(needed, free);
  if (needed > std::min(max_total_bytes, free / 2))
    return skipped("it needs " + mebibytes(needed) + ", more than a probe may allocate");
  const auto allocate = [&](double size) { return gpu.allocate(static_cast<std::size_t>(size)); };
  convolution.run(handle, logged.pass, algorithm,
                  {allocate(bytes.input), allocate(bytes.filter), allocate(bytes.output)},
                  gpu.allocate(algorithm.workspace_bytes));
  gpu.finish();
  observe("replay.state", "ran");
  return passed("it runs on the " + gpu.name());
}

// Only some statuses are about the convolution. The others, such as a missing sub-library, are about the installation.
void observe_refusal(const std::string& detail, const Convolution& it) {
  std::string status;
  std::string reason;
  if (!RE2::PartialMatch(
          detail,
          R"(gave CUDNN_STATUS_(BAD_PARAM|NOT_SUPPORTED)(?:_SHAPE\w*|_DATA_TYPE|_LAYOUT|_PADDING|_OUT_OF_BOUND)?(?:$|: (?s:(.*))))",
          &status, &reason)) {
    return;
  }
  const double largest = std::max({input_span(it), element_count(it.filter), element_count(output_of(it))});
  const bool overflows = status == "NOT_SUPPORTED" && largest > INT_MAX;
  observe("replay.state", overflows ? "overflow" : "refused");
  observe("replay.refusal", status);
  if (overflows) observe("replay.elements", whole(largest));
  if (!reason.empty()) observe("replay.reason", reason);
}

// Through the API that cuDNN 5 to 9 share, which has no fusion and takes only these types.
Verdict replay_here(const Request& request, const Operation& operation) {
  const auto* convolution = std::get_if<LoggedConvolution>(&operation);
  const cudnnDataType_t type = type_of(operation);
  if (convolution == nullptr || end_padding(convolution->convolution) != convolution->convolution.padding ||
      type == CUDNN_DATA_INT8 || type == CUDNN_DATA_FP8_E4M3 || type == CUDNN_DATA_FP8_E5M2)
    return skipped("only a floating-point convolution with even padding is run");
  const LoggedConvolution& logged = *convolution;
  const Convolution& it = logged.convolution;
  const Loader loader(request);
  const Library cudnn = open_cudnn(request, loader);
  const CudnnVersion version = cudnn_version(cudnn);
  if (version.major < (it.type == CUDNN_DATA_BFLOAT16 ? 8 : it.groups != 1 ? 7 : 5))
    return skipped("cuDNN " + version.text + " is too old to be the one that the log is from");
  Verdict verdict;
  try {
    verdict = run(loader, cudnn, CudnnConvolution(cudnn, it), logged);
  } catch (const Verdict& thrown) {
    verdict = thrown;
  }
  if (verdict.status == "failed") observe_refusal(verdict.detail, it);
  if (verdict.status == "skipped")
    verdict.detail = "its descriptors are accepted, which proves nothing; " + verdict.detail;
  return {verdict.status, "with cuDNN " + version.text + ": " + verdict.detail};
}

}  // namespace

Verdict replay(const Request& request) {
  const Operation operation = read_operation(request);
  const std::string what = text_of(operation);
  observe("replay.convolution", what);
  const Verdict asked = replay_without_device(request, operation);
  const auto answer = [&](const Verdict& verdict) { return Verdict{verdict.status, what + ", " + verdict.detail}; };
  // This machine's GPU says less than a description of the log's, unless the crash was here.
  const std::string place = request.argument("place");
  if (place == "elsewhere" || (place == "unknown" && asked.status != "skipped")) return answer(asked);
  Verdict run;
  try {
    run = replay_here(request, operation);
  } catch (const Verdict& thrown) {
    run = thrown;
  }
  return answer(run.status == "skipped" && asked.status != "skipped" ? asked : run);
}

}  // namespace probe
