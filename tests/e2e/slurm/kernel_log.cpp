// Preloaded in place of the kernel's log, which a test must not write to. Its last line is MOCK_KERNEL_LOG.

#include <cstdio>
#include <ctime>

#include "../../mocks/behaviour.h"

extern "C" int klogctl(int, char* buffer, int size) {
  timespec awake{};
  clock_gettime(CLOCK_MONOTONIC, &awake);
  return std::snprintf(buffer, static_cast<std::size_t>(size), "<6>[    0.000000] Linux\n<4>[%5ld.000000] %s\n",
                       awake.tv_sec, setting("MOCK_KERNEL_LOG").c_str());
}
