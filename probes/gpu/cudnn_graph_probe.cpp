#include <algorithm>

#include "device_probes.h"
#include "gpu/known_answer.h"

namespace probe {
namespace {

using Descriptor = cudnnBackendDescriptor_t;
using Numbers = std::vector<std::int64_t>;

constexpr std::size_t max_workspace_bytes = 256U << 20U;

// Owns the backend API's descriptors, which refer to each other and so are destroyed together.
class Backend {
 public:
  explicit Backend(const Library& cudnn) : cudnn_(cudnn) {}
  ~Backend() {
    auto* destroy =
        reinterpret_cast<decltype(cudnnBackendDestroyDescriptor)*>(cudnn_.find("cudnnBackendDestroyDescriptor"));
    if (destroy != nullptr) std::for_each(made_.rbegin(), made_.rend(), destroy);
  }
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  Descriptor create(cudnnBackendDescriptorType_t type) {
    Descriptor descriptor = nullptr;
    PROBE_CUDNN(cudnn_, cudnnBackendCreateDescriptor, type, &descriptor);
    return made_.emplace_back(descriptor);
  }

  template <typename Value>
  void set(Descriptor on, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
           const std::vector<Value>& values) {
    PROBE_CUDNN(cudnn_, cudnnBackendSetAttribute, on, name, type, std::ssize(values), values.data());
  }
  void set_numbers(Descriptor on, cudnnBackendAttributeName_t name, const Dimensions& values) {
    set(on, name, CUDNN_TYPE_INT64, Numbers(values.begin(), values.end()));
  }
  void link(Descriptor on, cudnnBackendAttributeName_t name, Descriptor other) {
    set<Descriptor>(on, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {other});
  }

  // Returns `values` filled in, without the entries that cuDNN did not use.
  template <typename Value>
  std::vector<Value> get(Descriptor from, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                         std::vector<Value> values) {
    std::int64_t count = 0;
    PROBE_CUDNN(cudnn_, cudnnBackendGetAttribute, from, name, type, std::ssize(values), &count, values.data());
    values.resize(static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, std::ssize(values))));
    return values;
  }

  cudnnStatus_t try_to_finalize(Descriptor descriptor) { return PROBE_CALL(cudnn_, cudnnBackendFinalize, descriptor); }
  Descriptor finalize(Descriptor descriptor, const std::string& what) {
    check_cudnn(cudnn_, try_to_finalize(descriptor), "finalizing " + what);
    return descriptor;
  }

 private:
  const Library& cudnn_;
  std::vector<Descriptor> made_;
};

Descriptor tensor(Backend& backend, int id, const Dimensions& dimensions) {
  Descriptor it = backend.create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  backend.set(it, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT});
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_DIMENSIONS, dimensions);
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_STRIDES, packed_strides(dimensions, CUDNN_TENSOR_NCHW));
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_UNIQUE_ID, {id});
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16});
  return backend.finalize(it, "a tensor");
}

Descriptor settings(Backend& backend, const Convolution& convolution) {
  Descriptor it = backend.create(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  backend.set(it, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT});
  backend.set(it, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, std::vector{CUDNN_CROSS_CORRELATION});
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2});
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, convolution.padding);
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, convolution.padding);
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_DILATIONS, convolution.dilation);
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, convolution.stride);
  return backend.finalize(it, "the convolution");
}

Descriptor forward_operation(Backend& backend) {
  const Convolution convolution = KnownAnswer::convolution(CUDNN_DATA_FLOAT);
  Descriptor it = backend.create(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
  backend.link(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, tensor(backend, 'x', convolution.input));
  backend.link(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, tensor(backend, 'w', convolution.filter));
  backend.link(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, tensor(backend, 'y', KnownAnswer::output()));
  backend.link(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, settings(backend, convolution));
  backend.set(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, std::vector{1.0F});
  backend.set(it, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, std::vector{0.0F});
  return backend.finalize(it, "the operation");
}

std::vector<Descriptor> suggested_engines(Backend& backend, const CudnnHandle& handle, Descriptor operation) {
  Descriptor graph = backend.create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  backend.link(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, operation);
  backend.set(graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle.get()});
  Descriptor heuristics = backend.create(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  backend.link(heuristics, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, backend.finalize(graph, "the graph"));
  backend.set(heuristics, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, std::vector{CUDNN_HEUR_MODE_INSTANT});
  std::vector<Descriptor> engines(32);
  for (Descriptor& engine : engines) engine = backend.create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  return backend.get(backend.finalize(heuristics, "the heuristics"), CUDNN_ATTR_ENGINEHEUR_RESULTS,
                     CUDNN_TYPE_BACKEND_DESCRIPTOR, engines);
}

// FFT and Winograd have rounding errors, so their results could differ from the CPU's on a healthy GPU.
bool is_exact(Backend& backend, Descriptor configuration) {
  Descriptor engine = backend.create(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  backend.get(configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{engine});
  const auto notes = backend.get(engine, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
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
Plan first_plan(Backend& backend, const CudnnHandle& handle, const std::vector<Descriptor>& engines) {
  bool any_fits = false;
  for (Descriptor engine : engines) {
    Descriptor plan = backend.create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    backend.set(plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle.get()});
    backend.link(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine);
    if (backend.try_to_finalize(plan) != CUDNN_STATUS_SUCCESS) continue;
    any_fits = true;
    const Numbers size = backend.get(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, Numbers(1));
    const auto bytes = static_cast<std::size_t>(size.empty() ? 0 : size[0]);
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

}  // namespace

Verdict cudnn_graph(const Request& request) {
  const Loader loader(request);
  const Library cudnn = open_cudnn(request, loader);
  const CudnnVersion version = cudnn_version(cudnn);
  if (version.major < 8) return skipped("cuDNN " + version.text + " has no graph API");
  // The operation needs no GPU, and already makes cuDNN load its engines.
  Backend description(cudnn);
  Descriptor operation = forward_operation(description);

  Gpu gpu(loader);
  const CudnnHandle handle(cudnn);
  Backend backend(cudnn);
  const Plan plan = first_plan(backend, handle, suggested_engines(backend, handle, operation));
  const KnownAnswer answer(gpu, CUDNN_DATA_FLOAT, Pass::forward);
  PROBE_CUDNN(cudnn, cudnnBackendExecute, handle.get(), plan.descriptor,
              bind(backend, answer.operands(), gpu.allocate(plan.workspace_bytes)));
  answer.check("graph.wrong");
  observe("graph.wrong", "0");
  return passed("a convolution through the graph API on the " + gpu.name() + " agrees with the CPU");
}

}  // namespace probe
