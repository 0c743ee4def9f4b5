#include "gpu/variations.h"

#include <climits>
#include <cstdint>

namespace probe {
namespace {

// Tensor cores work on groups of this many values.
constexpr int tile = 8;

int rounded_up(int count, std::int64_t unit) {
  const std::int64_t rounded = (count + (unit - 1)) / unit * unit;
  return rounded > INT_MAX ? count : static_cast<int>(rounded);
}

// The closest first. Nothing stands in for float64 but float32.
std::vector<cudnnDataType_t> other_types(cudnnDataType_t type) {
  if (type == CUDNN_DATA_DOUBLE) return {CUDNN_DATA_FLOAT};
  std::vector<cudnnDataType_t> types{CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16, CUDNN_DATA_FLOAT};
  std::erase(types, type);
  return types;
}

void add_layouts(const LoggedConvolution& logged, std::vector<Variation>& found) {
  const Convolution& it = logged.convolution;
  LoggedConvolution changed = logged;
  changed.convolution.input_strides.clear();
  if (!it.input_strides.empty() && it.input_strides != packed_strides(it.input, it.format))
    found.push_back({"layout", "make the input contiguous", changed});
  const bool last = it.format == CUDNN_TENSOR_NHWC;
  changed.convolution.format = last ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
  found.push_back({"layout", last ? "put the channels first" : "put the channels last", changed});
}

void add_channel_padding(const LoggedConvolution& logged, std::vector<Variation>& found) {
  const Convolution& it = logged.convolution;
  // Channels that do not agree are a mistake in the model, which padding would only hide.
  if (it.groups < 1 || it.filter[1] < 1 || it.input[1] != std::int64_t{it.filter[1]} * it.groups) return;
  Dimensions previous = it.filter;
  for (const int unit : {1, 4, tile, 16}) {
    LoggedConvolution changed = logged;
    Convolution& padded = changed.convolution;
    padded.input_strides.clear();
    padded.input[1] = rounded_up(it.input[1], std::int64_t{unit} * it.groups);
    padded.filter[1] = padded.input[1] / it.groups;
    padded.filter[0] = rounded_up(it.filter[0], std::int64_t{unit} * it.groups);
    if (padded.filter == previous) continue;
    previous = padded.filter;
    found.push_back({"channels",
                     "pad the channels to " + std::to_string(padded.input[1]) + " in and " +
                         std::to_string(padded.filter[0]) + " out",
                     changed});
  }
}

std::vector<Variation> single_changes(const LoggedConvolution& logged) {
  std::vector<Variation> found;
  add_layouts(logged, found);
  if (!logged.fused.empty())
    found.push_back({"unfused", "run the convolution apart from its bias and activation",
                     LoggedConvolution{logged.convolution, logged.pass}});
  add_channel_padding(logged, found);
  for (LoggedConvolution changed = logged; (changed.convolution.input[0] /= 2) > 0;)
    found.push_back({"batch", "use a batch of " + std::to_string(changed.convolution.input[0]), changed});
  for (const cudnnDataType_t type : other_types(logged.convolution.type)) {
    LoggedConvolution changed = logged;
    changed.convolution.type = type;
    changed.output_type.reset();
    found.push_back({"type", "use " + name_of(type), changed});
  }
  return found;
}

std::vector<Variation> single_changes(const Attention& attention) {
  std::vector<Variation> found;
  Attention padded = attention;
  for (Dimensions* sizes : {&padded.query, &padded.key, &padded.value}) sizes->back() = rounded_up(sizes->back(), tile);
  if (padded.query != attention.query || padded.value != attention.value)
    found.push_back({"channels", "pad the head size to " + std::to_string(padded.value.back()), padded});
  for (const cudnnDataType_t type : other_types(attention.type))
    found.push_back({"type", "use " + name_of(type), Attention{attention.query, attention.key, attention.value, type}});
  return found;
}

std::vector<Variation> single_changes(const Operation& operation) {
  return std::visit([](const auto& it) { return single_changes(it); }, operation);
}

}  // namespace

std::vector<Variation> variations_of(const Operation& operation) {
  const std::vector<Variation> singles = single_changes(operation);
  std::vector<Variation> all = singles;
  for (const Variation& first : singles) {
    if (first.kind == "batch" || first.kind == "type") continue;
    for (Variation& second : single_changes(first.operation)) {
      if (second.kind == first.kind || second.kind == "layout" || second.kind == "batch") continue;
      second.text = first.text + ", and " + second.text;
      all.push_back(std::move(second));
    }
  }
  return all;
}

}  // namespace probe
