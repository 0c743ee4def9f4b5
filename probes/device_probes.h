#pragma once

#include "probes.h"

namespace probe {

// The probes that query a GPU or run work on one.
Verdict devices(const Request& request);
Verdict cuda(const Request& request);
Verdict cudnn_create(const Request& request);
Verdict cudnn_convolution(const Request& request);
Verdict cudnn_graph(const Request& request);
Verdict replay(const Request& request);

inline Probes device_probes() {
  return {
      {"devices", NEEDS_CUDA_HEADERS(devices)},           {"cuda", NEEDS_CUDA_HEADERS(cuda)},
      {"cudnn.create", NEEDS_CUDA_HEADERS(cudnn_create)}, {"cudnn.convolution", NEEDS_CUDA_HEADERS(cudnn_convolution)},
      {"cudnn.graph", NEEDS_CUDA_HEADERS(cudnn_graph)},   {"replay", NEEDS_CUDA_HEADERS(replay)},
  };
}

}  // namespace probe
