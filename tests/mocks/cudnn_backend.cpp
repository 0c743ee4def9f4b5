// The backend API of the mock cuDNN 8. Of its three engines the first does not fit, and the second rounds.

#include <cudnn.h>

#include <cstdint>
#include <map>

#include "convolve.h"

namespace {

enum Engine { unfit, rounding, exact, engine_count };

struct Node {
  cudnnBackendDescriptorType_t type;
  std::map<cudnnBackendAttributeName_t, std::vector<std::int64_t>> numbers;  // Pointers too.
  Engine engine = exact;

  Node& linked(cudnnBackendAttributeName_t name) const { return *reinterpret_cast<Node*>(numbers.at(name).at(0)); }
};

Node& node(cudnnBackendDescriptor_t descriptor) {
  return *static_cast<Node*>(descriptor);
}

float* memory_of(const Node& tensor, const Node& pack) {
  const auto& ids = pack.numbers.at(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto place = std::find(ids.begin(), ids.end(), tensor.numbers.at(CUDNN_ATTR_TENSOR_UNIQUE_ID)[0]) - ids.begin();
  return reinterpret_cast<float*>(pack.numbers.at(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(place));
}

Tensor read(const Node& tensor, const Node& pack) {
  Shape shape{};
  std::copy_n(tensor.numbers.at(CUDNN_ATTR_TENSOR_DIMENSIONS).begin(), shape.size(), shape.begin());
  return {shape, {memory_of(tensor, pack), memory_of(tensor, pack) + count_of(shape)}};
}

}  // namespace

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type, cudnnBackendDescriptor_t* descriptor) {
  *descriptor = new Node{type};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  delete &node(descriptor);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, std::int64_t count, const void* values) {
  if (type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_BACKEND_DESCRIPTOR || type == CUDNN_TYPE_VOID_PTR)
    std::copy_n(static_cast<const std::int64_t*>(values), count, std::back_inserter(node(descriptor).numbers[name]));
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  const Node& it = node(descriptor);
  if (it.type != CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) return CUDNN_STATUS_SUCCESS;
  const bool fits = it.linked(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).engine != unfit && !behaves("no-algorithm");
  return fits ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t, std::int64_t, std::int64_t* count, void* values) {
  auto* descriptors = static_cast<cudnnBackendDescriptor_t*>(values);
  *count = 1;
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    *count = engine_count;
    for (const Engine engine : {unfit, rounding, exact}) {
      node(descriptors[engine]).numbers = node(descriptor).numbers;  // So that a plan can find its graph.
      node(descriptors[engine]).engine = engine;
    }
  } else if (name == CUDNN_ATTR_ENGINECFG_ENGINE) {
    node(descriptors[0]).engine = node(descriptor).engine;
  } else if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE) {
    *static_cast<cudnnBackendNumericalNote_t*>(values) =
        node(descriptor).engine == rounding ? CUDNN_NUMERICAL_NOTE_WINOGRAD : CUDNN_NUMERICAL_NOTE_TENSOR_CORE;
  } else if (name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    *static_cast<std::int64_t*>(values) = 64;
  } else {
    return CUDNN_STATUS_BAD_PARAM;
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t, cudnnBackendDescriptor_t plan, cudnnBackendDescriptor_t pack) {
  if (breaks(__func__)) return CUDNN_STATUS_EXECUTION_FAILED;
  const Node& engine = node(plan).linked(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  const Node& operation = engine.linked(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH).linked(CUDNN_ATTR_OPERATIONGRAPH_OPS);
  const Node& output = operation.linked(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y);
  const Node& settings = operation.linked(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC);
  Tensor x = read(operation.linked(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X), node(pack));
  Tensor w = read(operation.linked(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W), node(pack));
  Tensor y = read(output, node(pack));
  convolve(x, w, y, static_cast<int>(settings.numbers.at(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS)[0]), y);
  if (engine.engine == rounding) y.values[0] += 0.1F;
  std::copy(y.values.begin(), y.values.end(), memory_of(output, node(pack)));
  return CUDNN_STATUS_SUCCESS;
}
