#include <algorithm>

#include "device_probes.h"
#include "gpu/backend.h"
#include "gpu/gpu_profile.h"
#include "gpu/known_answer.h"

namespace probe {
namespace {

constexpr std::size_t max_workspace_bytes = 256U << 20U;

// FFT and Winograd have rounding errors, so their results could differ from the CPU's on a healthy GPU.
bool is_exact(Backend& backend, Descriptor configuration) {
  const auto notes =
      backend.get(engine_of(backend, configuration), CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                  std::vector<cudnnBackendNumericalNote_t>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
  return std::none_of(notes.begin(), notes.end(), [](cudnnBackendNumericalNote_t note) {
    return note == CUDNN_NUMERICAL_NOTE_FFT || note == CUDNN_NUMERICAL_NOTE_WINOGRAD;
  });
}

struct Plan {
  Descriptor descriptor;
  std::size_t workspace_bytes;
};

// The heuristics also suggest engines that turn out to be unsupported, so one rejection is not a failure.
Plan first_plan(Backend& backend, const Target& target, const std::vector<Descriptor>& nodes) {
  const std::vector<Descriptor> engines = suggested_engines(backend, target, nodes, CUDNN_HEUR_MODE_INSTANT);
  observe(target.handle != nullptr ? "graph.engines" : "graph.profile_engines", std::to_string(engines.size()));
  bool any_fits = false;
  for (Descriptor engine : engines) {
    Descriptor plan = plan_for(backend, target, engine);
    if (backend.try_to_finalize(plan) != CUDNN_STATUS_SUCCESS) continue;
    any_fits = true;
    const std::size_t bytes = workspace_of(backend, plan);
    if (bytes <= max_workspace_bytes && is_exact(backend, engine)) return {plan, bytes};
  }
  if (any_fits) throw skipped("every engine that cuDNN offers has rounding errors or needs too much memory");
  throw failed("none of the " + std::to_string(engines.size()) +
               " engines that cuDNN suggests can run a small convolution");
}

Descriptor bind(Backend& backend, const Operands& on, void* workspace) {
  Descriptor it = backend.create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  backend.set(it, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
              std::vector{on.input, on.filter, on.output});
  backend.set_numbers(it, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {'x', 'w', 'y'});
  backend.set(it, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, std::vector{workspace});
  return backend.finalize(it, "the operands");
}

// Shows that this cuDNN would plan the test for such a GPU, and lets the table's profile be compared with a real one.
void plan_for_profile(const Library& cudnn, const GpuProfile& profile, const std::vector<Descriptor>& nodes) {
  Backend backend(cudnn);
  try {
    const Target target = described_gpu(backend, profile);
    observe("graph.profile", profile.json);
    first_plan(backend, target, nodes);
    observe("graph.profile_planned", "true");
  } catch (const Verdict& verdict) {
    observe("graph.profile_planned", verdict.detail);
  }
}

}  // namespace

Verdict cudnn_graph(const Request& request) {
  const Loader loader(request);
  const Library cudnn = open_cudnn(request, loader);
  const CudnnVersion version = cudnn_version(cudnn);
  if (version.major < 8) return skipped("cuDNN " + version.text + " has no graph API");
  // The operation needs no GPU, and already makes cuDNN load its engines.
  Backend description(cudnn);
  const std::vector<Descriptor> nodes =
      describe(description, LoggedConvolution{KnownAnswer::convolution(CUDNN_DATA_FLOAT)});
  if (const auto profile = version.major >= 9 ? profile_in(request) : std::nullopt)
    plan_for_profile(cudnn, *profile, nodes);

  Gpu gpu(loader);
  const CudnnHandle handle(cudnn);
  Backend backend(cudnn);
  const Plan plan = first_plan(backend, {.handle = handle.get()}, nodes);
  if (const std::string real = version.major >= 9 ? real_profile(backend, handle.get()) : ""; !real.empty())
    observe("graph.real_profile", real);
  const KnownAnswer answer(gpu, CUDNN_DATA_FLOAT, Pass::forward);
  PROBE_CUDNN(cudnn, cudnnBackendExecute, handle.get(), plan.descriptor,
              bind(backend, answer.operands(), gpu.allocate(plan.workspace_bytes)));
  answer.check("graph.wrong");
  observe("graph.wrong", "0");
  return passed("a convolution through the graph API on the " + gpu.name() + " agrees with the CPU");
}

}  // namespace probe
