#include "gpu/backend.h"

#include <array>

namespace probe {
namespace {

struct TensorForm {
  int id;
  Dimensions sizes;
  cudnnDataType_t type;
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  Dimensions strides;                                               // Empty if it is packed in that format.
  cudnnBackendAttributeName_t flag = CUDNN_ATTR_TENSOR_DIMENSIONS;  // Else a flag to set: virtual, or by value.
};

Descriptor tensor(Backend& backend, const TensorForm& form) {
  Descriptor it = backend.create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  backend.set(it, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{form.type});
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_DIMENSIONS, form.sizes);
  backend.set(it, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64,
              form.strides.empty() ? wide_packed_strides(form.sizes, form.format)
                                   : Numbers(form.strides.begin(), form.strides.end()));
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_UNIQUE_ID, {form.id});
  backend.set_numbers(it, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16});
  if (form.flag != CUDNN_ATTR_TENSOR_DIMENSIONS) backend.set<char>(it, form.flag, CUDNN_TYPE_BOOLEAN, {1});
  return backend.finalize(it, "a tensor");
}

cudnnDataType_t compute_type(cudnnDataType_t type) {
  return type == CUDNN_DATA_DOUBLE ? type : type == CUDNN_DATA_INT8 ? CUDNN_DATA_INT32 : CUDNN_DATA_FLOAT;
}

Descriptor settings(Backend& backend, const Convolution& convolution) {
  Descriptor it = backend.create(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  backend.set(it, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{compute_type(convolution.type)});
  backend.set(it, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, std::vector{CUDNN_CROSS_CORRELATION});
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {static_cast<int>(convolution.stride.size())});
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, convolution.padding);
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, end_padding(convolution));
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_DILATIONS, convolution.dilation);
  backend.set_numbers(it, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, convolution.stride);
  return backend.finalize(it, "the convolution");
}

struct PassNames {
  cudnnBackendDescriptorType_t descriptor;
  cudnnBackendAttributeName_t input, filter, output, settings, alpha, beta;
};

constexpr std::array<PassNames, 3> pass_names{{
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
}};

Descriptor convolution_node(Backend& backend, const LoggedConvolution& logged, Descriptor output) {
  const Convolution& convolution = logged.convolution;
  const PassNames& names = pass_names.at(static_cast<std::size_t>(logged.pass));
  Descriptor it = backend.create(names.descriptor);
  backend.link(
      it, names.input,
      tensor(backend, {'x', convolution.input, convolution.type, convolution.format, convolution.input_strides}));
  backend.link(it, names.filter, tensor(backend, {'w', convolution.filter, convolution.type, convolution.format}));
  backend.link(it, names.output, output);
  backend.link(it, names.settings, settings(backend, convolution));
  for (const auto& [name, value] : {std::pair(names.alpha, 1.0), {names.beta, 0.0}}) {
    convolution.type == CUDNN_DATA_DOUBLE
        ? backend.set(it, name, CUDNN_TYPE_DOUBLE, std::vector{value})
        : backend.set(it, name, CUDNN_TYPE_FLOAT, std::vector{static_cast<float>(value)});
  }
  return backend.finalize(it, "the operation");
}

Descriptor pointwise_node(Backend& backend, cudnnPointwiseMode_t mode, Descriptor input, Descriptor other,
                          Descriptor output) {
  Descriptor function = backend.create(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
  backend.set(function, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, std::vector{mode});
  backend.set(function, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT});
  Descriptor it = backend.create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  backend.link(it, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, backend.finalize(function, "a fused function"));
  backend.link(it, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, input);
  if (other != nullptr) backend.link(it, CUDNN_ATTR_OPERATION_POINTWISE_BDESC, other);
  backend.link(it, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, output);
  return backend.finalize(it, "a fused operation");
}

std::vector<Descriptor> nodes_of(Backend& backend, const LoggedConvolution& logged) {
  const Convolution& convolution = logged.convolution;
  const Dimensions sizes = output_of(convolution);
  const cudnnDataType_t output_type = logged.output_type.value_or(convolution.type);
  // The result of each step but the last stays inside the kernel.
  const auto result_of = [&](std::size_t step) {
    if (step == logged.fused.size()) return tensor(backend, {'y', sizes, output_type, convolution.format});
    const int id = 'A' + static_cast<int>(step);
    return tensor(backend, {id, sizes, CUDNN_DATA_FLOAT, convolution.format, {}, CUDNN_ATTR_TENSOR_IS_VIRTUAL});
  };
  Descriptor last = result_of(0);
  std::vector<Descriptor> nodes{convolution_node(backend, logged, last)};
  for (const FusedStep& step : logged.fused) {
    Descriptor other = nullptr;
    if (step.operand != FusedStep::Operand::none) {
      Dimensions shape = step.operand == FusedStep::Operand::bias ? Dimensions(sizes.size(), 1) : sizes;
      shape[1] = sizes[1];
      const bool float_bias = step.operand == FusedStep::Operand::bias && convolution.type == CUDNN_DATA_INT8;
      const int id = 'a' + static_cast<int>(nodes.size());
      other = tensor(backend, {id, shape, float_bias ? CUDNN_DATA_FLOAT : output_type, convolution.format});
    }
    Descriptor next = result_of(nodes.size());
    nodes.push_back(pointwise_node(backend, step.mode, last, other, next));
    last = next;
  }
  return nodes;
}

std::vector<Descriptor> nodes_of(Backend& backend, const Attention& attention) {
  Dimensions output = attention.query;
  output.back() = attention.value.back();
  Descriptor it = backend.create(CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR);
  backend.link(it, CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, tensor(backend, {'q', attention.query, attention.type}));
  backend.link(it, CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, tensor(backend, {'k', attention.key, attention.type}));
  backend.link(it, CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, tensor(backend, {'v', attention.value, attention.type}));
  backend.link(it, CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, tensor(backend, {'o', output, attention.type}));
  backend.link(
      it, CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC,
      tensor(backend, {'s', {1, 1, 1, 1}, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, {}, CUDNN_ATTR_TENSOR_IS_BY_VALUE}));
  return {backend.finalize(it, "the attention")};
}

}  // namespace

std::vector<Descriptor> describe(Backend& backend, const Operation& operation) {
  return std::visit([&](const auto& it) { return nodes_of(backend, it); }, operation);
}

std::vector<Descriptor> suggested_engines(Backend& backend, const Target& target, const std::vector<Descriptor>& nodes,
                                          cudnnBackendHeurMode_t mode) {
  constexpr std::size_t max_engines = 64;
  Descriptor graph = backend.create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  backend.set(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nodes);
  if (target.handle != nullptr)
    backend.set(graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{target.handle});
  Descriptor heuristics = backend.create(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  backend.link(heuristics, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, backend.finalize(graph, "the graph"));
  backend.set(heuristics, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, std::vector{mode});
  if (target.handle == nullptr) backend.link(heuristics, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, target.device);
  std::vector<Descriptor> engines(max_engines);
  for (Descriptor& engine : engines) engine = backend.create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  return backend.get(backend.finalize(heuristics, "the heuristics"), CUDNN_ATTR_ENGINEHEUR_RESULTS,
                     CUDNN_TYPE_BACKEND_DESCRIPTOR, engines);
}

Descriptor engine_of(Backend& backend, Descriptor configuration) {
  Descriptor engine = backend.create(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  backend.get(configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{engine});
  return engine;
}

Descriptor plan_for(Backend& backend, const Target& target, Descriptor configuration) {
  Descriptor plan = backend.create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  target.handle != nullptr
      ? backend.set(plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{target.handle})
      : backend.link(plan, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, target.device);
  backend.link(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
  return plan;
}

std::size_t workspace_of(Backend& backend, Descriptor plan) {
  const Numbers size = backend.get(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, Numbers(1));
  return static_cast<std::size_t>(size.empty() ? 0 : size[0]);
}

}  // namespace probe
