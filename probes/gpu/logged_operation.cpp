#include "gpu/logged_operation.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "paths.h"

namespace probe {
namespace {

Verdict unreadable(const std::string& what) {
  return skipped("the log's operation cannot be replayed: " + what);
}

Dimensions numbers(std::string text, const std::string& what) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == ',' || c == 'x' || c == '_'; }, ' ');
  Dimensions values;
  for (const std::string& word : split(text, ' ')) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), values.emplace_back());
    if (error != std::errc() || end != word.data() + word.size())
      throw unreadable("its " + what + " is not a list of 32-bit numbers");
  }
  return values;
}

// PyTorch pads its lists to three entries, so more than `count` is not an error.
Dimensions first_numbers(const std::string& text, std::size_t count, const std::string& what) {
  Dimensions values = numbers(text, what);
  if (values.size() < count) throw unreadable("its " + what + " is missing or cut short");
  values.resize(count);
  return values;
}

cudnnDataType_t known_type(const std::string& name) {
  const std::optional<cudnnDataType_t> type = type_called(name);
  if (!type) throw unreadable("its data type is unknown");
  return *type;
}

// From words such as "BIAS RELU_FWD". Activations have cuDNN's names, or XLA's.
std::vector<FusedStep> fused_steps(const std::string& words) {
  constexpr std::size_t max_steps = 8;
  static const std::map<std::string, FusedStep> steps{
      {"BIAS", {CUDNN_POINTWISE_ADD, FusedStep::Operand::bias}},
      {"SIDE_INPUT", {CUDNN_POINTWISE_ADD, FusedStep::Operand::side_input}},
      {"IDENTITY", {CUDNN_POINTWISE_IDENTITY}},
      {"kNone", {CUDNN_POINTWISE_IDENTITY}},
      {"RELU_FWD", {CUDNN_POINTWISE_RELU_FWD}},
      {"kRelu", {CUDNN_POINTWISE_RELU_FWD}},
      {"kRelu6", {CUDNN_POINTWISE_RELU_FWD}},
      {"kLeakyRelu", {CUDNN_POINTWISE_RELU_FWD}},
      {"ELU_FWD", {CUDNN_POINTWISE_ELU_FWD}},
      {"kElu", {CUDNN_POINTWISE_ELU_FWD}},
      {"TANH_FWD", {CUDNN_POINTWISE_TANH_FWD}},
      {"SIGMOID_FWD", {CUDNN_POINTWISE_SIGMOID_FWD}},
      {"GELU_FWD", {CUDNN_POINTWISE_GELU_FWD}},
      {"SWISH_FWD", {CUDNN_POINTWISE_SWISH_FWD}}};
  std::vector<FusedStep> fused;
  for (const std::string& word : split(words, ' ')) {
    if (!steps.contains(word) || fused.size() == max_steps)
      throw unreadable("it is fused with more than a bias and an activation");
    fused.push_back(steps.at(word));
  }
  return fused;
}

void check_ranks(const Convolution& it) {
  if (it.input.size() < 4 || it.input.size() > 5 || it.filter.size() != it.input.size())
    throw unreadable("its input and filter do not both have four or five dimensions");
}

LoggedConvolution from_fields(const Request& request) {
  Convolution it{numbers(request.argument("input"), "input"), numbers(request.argument("filter"), "filter")};
  check_ranks(it);
  const std::size_t space = it.input.size() - 2;
  it.padding = first_numbers(request.argument("padding"), space, "padding");
  it.stride = first_numbers(request.argument("stride"), space, "stride");
  it.dilation = first_numbers(request.argument("dilation"), space, "dilation");
  it.groups = first_numbers(request.argument("groups"), 1, "group count")[0];
  if (const std::string strides = request.argument("input_strides"); !strides.empty())
    it.input_strides = first_numbers(strides, it.input.size(), "input's layout");
  if (const std::string after = request.argument("post_padding"); !after.empty())
    it.post_padding = first_numbers(after, space, "padding");
  it.type = known_type(request.argument("type"));
  const std::string format = request.argument("format");
  if (format != "NCHW" && format != "NHWC") throw unreadable("its filter's layout is not NCHW or NHWC");
  it.format = format == "NHWC" ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
  const std::string pass = request.argument("pass");
  return {it,
          pass == "data"     ? Pass::backward_data
          : pass == "filter" ? Pass::backward_filter
                             : Pass::forward,
          type_called(request.argument("output_type")), fused_steps(request.argument("fused"))};
}

Attention checked(Attention attention) {
  for (const Dimensions* sizes : {&attention.query, &attention.key, &attention.value}) {
    if (sizes->size() != 4) throw unreadable("its queries, keys and values do not all have four dimensions");
  }
  return attention;
}

// TensorFlow prints the input as it gave it to cuDNN, the filter as the program did, and the node's attributes in the
// order of its data_format.
LoggedConvolution from_tensorflow(const std::string& message) {
  std::string pass;
  std::string input;
  std::string filter;
  if (!RE2::PartialMatch(
          message,
          R"(^(?:Backward (Data|Filter) function )?launch failure : input shape ?\(\[([\d,]+)\]\) filter shape ?\(\[([\d,]+)\]\))",
          &pass, &input, &filter))
    throw unreadable("TensorFlow left out its shapes");
  const auto attribute = [&](const std::string& name) {
    std::string value;
    RE2::PartialMatch(
        message, R"(Node: \S+ = Conv\w+\[(?:[^(]*?, )?)" + name + R"(=(?:DT_|"|\[)([\w, ]*\w)(?:"|\]|, \w+=))", &value);
    return value.substr(0, name == "T" ? value.find(',') : std::string::npos);
  };
  if (attribute("strides").empty()) throw unreadable("TensorFlow left out its strides and padding");
  Convolution it{numbers(input, "input"), numbers(filter, "filter")};
  check_ranks(it);
  const std::size_t space = it.input.size() - 2;
  std::rotate(it.filter.begin(), it.filter.end() - 2, it.filter.end());
  std::swap(it.filter[0], it.filter[1]);
  if (it.input[1] != it.filter[1] && it.input.back() == it.filter[1]) {
    std::rotate(it.input.begin() + 1, it.input.end() - 1, it.input.end());
    it.format = CUDNN_TENSOR_NHWC;
  }
  if (it.filter[1] > 0) it.groups = std::max(1, it.input[1] / it.filter[1]);
  it.type = known_type(attribute("T"));
  const auto spatial = [&](const std::string& name) {
    if (attribute(name).empty()) return Dimensions(space, 1);
    const Dimensions all = first_numbers(attribute(name), it.input.size(), name);
    const auto first = all.begin() + (attribute("data_format").starts_with("NC") ? 2 : 1);
    return Dimensions(first, first + static_cast<std::ptrdiff_t>(space));
  };
  it.stride = spatial("strides");
  it.dilation = spatial("dilations");
  it.padding.assign(space, 0);
  for (std::size_t i = 0; i < space && attribute("padding") == "SAME" && it.stride[i] > 0; ++i) {
    const int left_over = (it.input[i + 2] - 1) % it.stride[i];
    const double total = (it.filter[i + 2] - 1.0) * it.dilation[i] - left_over;
    it.padding[i] = static_cast<int>(std::clamp(total / 2, 0.0, 1e9));
  }
  return {it, pass == "Data" ? Pass::backward_data : pass == "Filter" ? Pass::backward_filter : Pass::forward};
}

// "f32[1,224,224,3]{2,1,3,0}".
struct HloShape {
  std::string type;
  std::string sizes;
  std::size_t innermost = 0;
};

std::vector<HloShape> shapes_in(re2::StringPiece text) {
  static const RE2 pattern(R"((\w+)\[([\d,]*)\]\{(\d)[^}]*\})");
  std::vector<HloShape> shapes;
  for (HloShape shape; RE2::FindAndConsume(&text, pattern, &shape.type, &shape.sizes, &shape.innermost);)
    shapes.push_back(shape);
  return shapes;
}

// `labels` names the shape's axes ("b01f"), and `first_two` are the two that cuDNN puts before the spatial axes.
Dimensions in_cudnn_order(const HloShape& shape, const std::string& labels, const std::string& first_two) {
  const Dimensions sizes = numbers(shape.sizes, "shape");
  Dimensions ordered;
  for (const char label : (first_two + "012").substr(0, labels.size())) {
    if (sizes.size() != labels.size() || labels.find(label) == std::string::npos)
      throw unreadable("its dimension labels do not match its shapes");
    ordered.push_back(sizes[labels.find(label)]);
  }
  return ordered;
}

// XLA omits a setting that has its default value.
Dimensions hlo_setting(const std::string& hlo, const std::string& name, std::size_t count, int usual) {
  std::string text;
  return RE2::PartialMatch(hlo, "\\b" + name + R"(=([-\dx_]+))", &text) ? first_numbers(text, count, name)
                                                                        : Dimensions(count, usual);
}

void read_window(const std::string& hlo, Convolution& it) {
  const std::size_t space = it.input.size() - 2;
  if (RE2::PartialMatch(hlo, "lhs_dilate=|batch_group_count=")) throw unreadable("cuDNN has no such setting");
  it.stride = hlo_setting(hlo, "stride", space, 1);
  it.dilation = hlo_setting(hlo, "rhs_dilate", space, 1);
  it.groups = hlo_setting(hlo, "feature_group_count", 1, 1)[0];
  const Dimensions low_high = hlo_setting(hlo, "pad", 2 * space, 0);
  for (std::size_t i = 0; i < low_high.size(); i += 2) {
    it.padding.push_back(low_high[i]);
    it.post_padding.push_back(low_high[i + 1]);
  }
}

// The labels and the window are those of the forward pass, even for a backward call.
LoggedConvolution from_hlo(const std::string& hlo) {
  std::string result;
  std::string operands;
  std::string input_labels;
  std::string filter_labels;
  std::string target;
  if (!RE2::PartialMatch(
          hlo, R"(^(.*?) custom-call\((.*?)\), window=.*?dim_labels=(\w{3,5})_(\w{3,5})->.*?__cudnn\$conv(\w+))",
          &result, &operands, &input_labels, &filter_labels, &target)) {
    throw unreadable("XLA's call is cut short");
  }
  const std::vector<HloShape> given = shapes_in(operands);
  const std::vector<HloShape> made = shapes_in(result);
  if (given.size() < 2 || made.empty()) throw unreadable("XLA left out its operands' shapes");
  const Pass pass = target == "BackwardInput"    ? Pass::backward_data
                    : target == "BackwardFilter" ? Pass::backward_filter
                                                 : Pass::forward;
  const HloShape& input = pass == Pass::backward_data ? made[0] : given[0];
  const HloShape& filter = pass == Pass::backward_filter ? made[0] : given[1];
  Convolution it{in_cudnn_order(input, input_labels, "bf"), in_cudnn_order(filter, filter_labels, "oi")};
  it.type = known_type(input.type);
  it.format = input.innermost == input_labels.find('f') ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
  read_window(hlo, it);
  // cuDNN has no 1D convolution, so XLA adds a second dimension.
  if (it.input.size() == 3) {
    for (Dimensions* sizes : {&it.input, &it.filter, &it.stride, &it.dilation}) sizes->push_back(1);
    it.padding.push_back(0);
    it.post_padding.push_back(0);
  }
  check_ranks(it);
  if (target == "Forward" || pass != Pass::forward)
    return {it, pass, pass == Pass::forward ? type_called(made[0].type) : std::nullopt};
  if (target != "BiasActivationForward") throw unreadable("it is fused with more than a bias and an activation");
  std::string activation = "kNone";
  RE2::PartialMatch(hlo, R"(activation_mode\W+(k\w+))", &activation);
  return {it, pass, type_called(made[0].type),
          fused_steps((given.size() > 3 ? "SIDE_INPUT BIAS " : "BIAS ") + activation)};
}

// The result's axes are in cuDNN's order. The operands have the heads second or third, as the program laid them out.
Attention attention_from_hlo(const std::string& hlo) {
  std::string result;
  std::string operands;
  if (!RE2::PartialMatch(hlo, R"(^(.*?) custom-call\((.*?)\), .*__cudnn\$fmha\w*Softmax(?:Dropout)?\b)", &result,
                         &operands))
    throw unreadable("only the forward pass of XLA's attention is read");
  const std::vector<HloShape> given = shapes_in(operands);
  const std::vector<HloShape> made = shapes_in(result);
  if (given.size() < 3 || made.empty()) throw unreadable("XLA left out its operands' shapes");
  Attention it = checked({numbers(given[0].sizes, "shape"), numbers(given[1].sizes, "shape"),
                          numbers(given[2].sizes, "shape"), known_type(given[0].type)});
  if (it.query[1] != first_numbers(made[0].sizes, 2, "result")[1]) {
    for (Dimensions* sizes : {&it.query, &it.key, &it.value}) std::swap((*sizes)[1], (*sizes)[2]);
  }
  return it;
}

}  // namespace

Operation read_operation(const Request& request) {
  if (const std::string hlo = request.argument("hlo"); !hlo.empty()) {
    if (hlo.find("__cudnn$fmha") != std::string::npos) return attention_from_hlo(hlo);
    return from_hlo(hlo);
  }
  if (!request.argument("query").empty()) {
    return checked({numbers(request.argument("query"), "query"), numbers(request.argument("key"), "key"),
                    numbers(request.argument("value"), "value"), known_type(request.argument("type"))});
  }
  if (!request.argument("input").empty()) return from_fields(request);
  if (!request.argument("tensorflow").empty()) return from_tensorflow(request.argument("tensorflow"));
  throw skipped("the log describes no convolution");
}

}  // namespace probe
