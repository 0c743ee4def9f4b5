#include "gpu/operation.h"

#include <algorithm>
#include <array>

namespace probe {
namespace {

struct TypeNames {
  cudnnDataType_t type;
  std::array<std::string_view, 3> names;  // The usual one, cuDNN's and TensorFlow's, and XLA's.
};

constexpr std::array<TypeNames, 7> type_names{{
    {CUDNN_DATA_FLOAT, {"float32", "FLOAT", "f32"}},
    {CUDNN_DATA_HALF, {"float16", "HALF", "f16"}},
    {CUDNN_DATA_DOUBLE, {"float64", "DOUBLE", "f64"}},
    {CUDNN_DATA_BFLOAT16, {"bfloat16", "BFLOAT16", "bf16"}},
    {CUDNN_DATA_INT8, {"int8", "INT8", "s8"}},
    {CUDNN_DATA_FP8_E4M3, {"float8_e4m3", "FP8_E4M3", "f8e4m3fn"}},
    {CUDNN_DATA_FP8_E5M2, {"float8_e5m2", "FP8_E5M2", "f8e5m2"}},
}};

}  // namespace

std::optional<cudnnDataType_t> type_called(const std::string& name) {
  for (const TypeNames& entry : type_names) {
    if (std::ranges::count(entry.names, name) > 0) return entry.type;
  }
  return std::nullopt;
}

std::string name_of(cudnnDataType_t type) {
  return std::string(std::ranges::find(type_names, type, &TypeNames::type)->names[0]);
}

cudnnDataType_t type_of(const Operation& operation) {
  const auto* attention = std::get_if<Attention>(&operation);
  return attention != nullptr ? attention->type : std::get<LoggedConvolution>(operation).convolution.type;
}

std::string text_of(const Operation& operation) {
  if (const auto* attention = std::get_if<Attention>(&operation))
    return "queries " + text_of(attention->query) + ", keys " + text_of(attention->key);
  const auto& logged = std::get<LoggedConvolution>(operation);
  return text_of(logged.convolution.input) + " by " + text_of(logged.convolution.filter) + ", " + name_of(logged.pass) +
         (logged.fused.empty() ? "" : ", fused");
}

}  // namespace probe
