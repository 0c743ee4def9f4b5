#include "device_probes.h"
#include "gpu/known_answer.h"

namespace probe {

Verdict cudnn_create(const Request& request) {
  const Loader loader(request);
  const Library cudnn = open_cudnn(request, loader);
  const Gpu gpu(loader);
  const CudnnHandle handle(cudnn);
  return passed("cuDNN " + cudnn_version(cudnn).text + " created a handle on the " + gpu.name());
}

Verdict cudnn_convolution(const Request& request) {
  // Each pass's first two algorithms multiply and add directly. FFT and Winograd, later on, have rounding errors.
  constexpr int exact_algorithms = 2;
  const Loader loader(request);
  const Library cudnn = open_cudnn(request, loader);
  Gpu gpu(loader);
  const CudnnHandle handle(cudnn);
  for (const cudnnDataType_t type : {CUDNN_DATA_FLOAT, CUDNN_DATA_HALF}) {
    const CudnnConvolution convolution(cudnn, KnownAnswer::convolution(type));
    for (const Pass pass : {Pass::forward, Pass::backward_data, Pass::backward_filter}) {
      const KnownAnswer answer(gpu, type, pass);
      const Algorithm algorithm = convolution.choose(handle, pass, exact_algorithms);
      convolution.run(handle, pass, algorithm, answer.operands(), gpu.allocate(algorithm.workspace_bytes));
      answer.check("convolution.wrong");
    }
  }
  observe("convolution.wrong", "0");
  return passed("forward and backward convolutions in float and half on the " + gpu.name() + " agree with the CPU");
}

}  // namespace probe
