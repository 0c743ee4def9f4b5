#include "gpu/logged_convolution.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

#include "paths.h"

namespace probe {
namespace {

Verdict unreadable(const std::string& what) {
  return skipped("the log's convolution cannot be replayed: " + what);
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

cudnnDataType_t type_called(const std::string& name) {
  if (name == "FLOAT" || name == "f32") return CUDNN_DATA_FLOAT;
  if (name == "HALF" || name == "f16") return CUDNN_DATA_HALF;
  if (name == "DOUBLE" || name == "f64") return CUDNN_DATA_DOUBLE;
  if (name == "BFLOAT16" || name == "bf16") return CUDNN_DATA_BFLOAT16;
  throw unreadable("its type is not half, bfloat16, float or double");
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
  it.input_strides = first_numbers(request.argument("input_strides"), it.input.size(), "input's layout");
  it.type = type_called(request.argument("type"));
  const std::string format = request.argument("format");
  if (format != "NCHW" && format != "NHWC") throw unreadable("its filter's layout is not NCHW or NHWC");
  it.format = format == "NHWC" ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
  const std::string pass = request.argument("pass");
  return {it, pass == "data" ? Pass::backward_data : pass == "filter" ? Pass::backward_filter : Pass::forward};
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
    if (low_high[i] != low_high[i + 1]) throw unreadable("its padding is asymmetric");
    it.padding.push_back(low_high[i]);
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
  it.type = type_called(input.type);
  it.format = input.innermost == input_labels.find('f') ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
  read_window(hlo, it);
  // cuDNN has no 1D convolution, so XLA adds a second dimension.
  if (it.input.size() == 3) {
    for (Dimensions* sizes : {&it.input, &it.filter, &it.stride, &it.dilation}) sizes->push_back(1);
    it.padding.push_back(0);
  }
  check_ranks(it);
  return {it, pass};
}

}  // namespace

LoggedConvolution read_convolution(const Request& request) {
  if (!request.argument("hlo").empty()) return from_hlo(request.argument("hlo"));
  if (request.argument("input").empty()) throw skipped("the log describes no convolution");
  return from_fields(request);
}

}  // namespace probe
