#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "device_probes.h"
#include "framework_build.h"
#include "gpu/known_answer.h"
#include "paths.h"

namespace probe {
namespace {

// values[thread] = values[thread] * 3 + thread. Written directly in an old PTX version: the output of a current nvcc
// would fail on a healthy machine with an older driver.
constexpr const char* kernel_ptx = R"(
.version 5.0
.target sm_30
.address_size 64
.visible .entry scale(.param .u64 values) {
  .reg .u32 %thread;
  .reg .u64 %address, %offset;
  .reg .f32 %value, %addend;
  ld.param.u64 %address, [values];
  cvta.to.global.u64 %address, %address;
  mov.u32 %thread, %tid.x;
  mul.wide.u32 %offset, %thread, 4;
  add.u64 %address, %address, %offset;
  ld.global.f32 %value, [%address];
  cvt.rn.f32.u32 %addend, %thread;
  fma.rn.f32 %value, %value, 0f40400000, %addend;
  st.global.f32 [%address], %value;
  ret;
}
)";

// The module is unloaded with the context.
void run_kernel(Gpu& gpu) {
  constexpr unsigned threads = 256;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  PROBE_CUDA(gpu, cuModuleLoadData, &module, kernel_ptx);
  PROBE_CUDA(gpu, cuModuleGetFunction, &kernel, module, "scale");
  std::vector<float> values = small_numbers(threads, 7);
  void* memory = gpu.upload(values);
  std::array<void*, 1> parameters{&memory};
  PROBE_CUDA(gpu, cuLaunchKernel, kernel, 1U, 1U, 1U, threads, 1U, 1U, 0U, nullptr, parameters.data(), nullptr);
  for (unsigned i = 0; i < threads; ++i) values[i] = values[i] * 3 + static_cast<float>(i);
  check_results(gpu.download<float>(memory, threads), values, "cuda.wrong", "in a small kernel");
}

// Opens the environment's own copy, which a framework that this probe does not know may load by its path.
Library open_own_cublas(const Loader& loader, const std::string& soname) {
  if (!loader.bundled(soname).empty()) return loader.open(soname);
  for (const char* folder : {"nvidia/cu*/lib/", "@prefix/lib/"}) {
    const std::vector<std::string> files = loader.installation().find(folder + soname);
    if (!files.empty()) return Library::open(files[0]);
  }
  return {};
}

// Returns the newest major release of CUDA that has code for a compute capability.
int newest_cuda_for(int capability) {
  if (capability < 35) return 10;
  if (capability < 50) return 11;
  return capability < 75 ? 12 : INT_MAX;
}

// Opens the cuBLAS that the program links or was built for. Where that is unknown, any choice is the probe's own, and
// must not fail on a healthy machine: it is one that the driver and the GPUs support, and the environment's if
// possible.
Library open_cublas(const Request& request, const Loader& loader, const UsableGpus& gpus) {
  if (const std::string needed = loader.needed("libcublas.so"); !needed.empty()) return loader.open(needed);
  constexpr int oldest = 10;
  const auto soname = [](int major) { return "libcublas.so." + std::to_string(major); };
  if (const int built = std::atoi(built_for_cuda(request, loader.installation()).c_str()); built >= oldest) {
    const Library cublas = loader.open(soname(built));
    return cublas ? cublas : open_own_cublas(loader, soname(built));
  }
  int version = 0;
  PROBE_CALL(loader.open("libcuda.so.1"), cuDriverGetVersion, &version);
  const int newest = std::min(version / 1000, newest_cuda_for(gpus.lowest_capability));
  Library cublas;
  for (int major = newest; !cublas && major >= oldest; --major) cublas = open_own_cublas(loader, soname(major));
  for (int major = newest; !cublas && major >= oldest; --major) cublas = loader.open(soname(major));
  return cublas;
}

void check_cublas(const Library& cublas, int status, const std::string& call) {
  if (status == 0) return;
  const bool has_names = cublas.find("cublasGetStatusName") != nullptr;
  throw failed(
      call + " of " + cublas.path() + " returned " +
      (has_names ? cublas.call<const char*(int)>("cublasGetStatusName", status) : "status " + std::to_string(status)));
}

// The cuBLAS header ships only with the whole library, so the few types needed are declared here.
void run_product(const Library& cublas, Gpu& gpu) {
  using Product =
      int(void*, int, int, int, int, int, const float*, const void*, int, const void*, int, const float*, void*, int);
  constexpr int side = 32;
  constexpr int count = side * side;
  constexpr int as_it_is = 0;
  void* made = nullptr;
  check_cublas(cublas, cublas.call<int(void**)>("cublasCreate_v2", &made), "cublasCreate");
  const std::unique_ptr<void, int (*)(void*)> handle(made,
                                                     reinterpret_cast<int (*)(void*)>(cublas.find("cublasDestroy_v2")));
  const std::vector<float> a = small_numbers(count, 7);
  const std::vector<float> b = small_numbers(count, 3);
  void* c = gpu.allocate(count * sizeof(float));
  const float alpha = 1;
  const float beta = 0;
  check_cublas(cublas,
               cublas.call<Product>("cublasSgemm_v2", handle.get(), as_it_is, as_it_is, side, side, side, &alpha,
                                    gpu.upload(a), side, gpu.upload(b), side, &beta, c, side),
               "cublasSgemm");
  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < side; ++k) expected[i] += a[k * side + i % side] * b[i / side * side + k];
  }
  check_results(gpu.download<float>(c, count), expected, "cuda.wrong", "in a cuBLAS matmul");
}

// Returns a description of the failure; empty on success.
std::string test_gpu(const Loader& loader, int ordinal, const Library& cublas, bool is_first_fault) {
  std::string step = "context";
  try {
    Gpu gpu(loader, ordinal);
    step = "kernel";
    run_kernel(gpu);
    step = "cublas";
    if (cublas) run_product(cublas, gpu);
    return "";
  } catch (const Verdict& verdict) {
    if (is_first_fault) observe("cuda.step", step);
    return "GPU " + std::to_string(ordinal) + ": " + verdict.detail;
  }
}

}  // namespace

Verdict cuda(const Request& request) {
  const Loader loader(request);
  setenv("CUDA_CACHE_DISABLE", "1", 1);  // The driver would store the compiled kernel in the user's home.
  const UsableGpus gpus = usable_gpus(loader);
  const Library cublas = open_cublas(request, loader, gpus);
  if (cublas) observe("cuda.cublas", cublas.path());
  std::vector<std::string> faults;
  for (const int ordinal : gpus.ordinals) {
    std::string fault = test_gpu(loader, ordinal, cublas, faults.empty());
    if (!fault.empty()) faults.push_back(std::move(fault));
  }
  observe("cuda.tested", std::to_string(gpus.ordinals.size()));
  observe("cuda.faulty", std::to_string(faults.size()));
  if (!faults.empty()) return failed(join(faults, "; "));
  std::vector<std::string> parts = gpus.left_alone;
  if (!cublas) parts.insert(parts.begin(), "cuBLAS did not load, so it was not tested");
  parts.insert(parts.begin(), std::string(cublas ? "a kernel and a cuBLAS matmul are" : "a kernel is") +
                                  " correct on " + std::to_string(gpus.ordinals.size()) +
                                  (gpus.ordinals.size() == 1 ? " GPU" : " GPUs"));
  return passed(join(parts, "; "));
}

}  // namespace probe
