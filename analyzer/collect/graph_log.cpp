#include "collect/graph_log.h"

#include <algorithm>

#include "text/json.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::string last_part(const std::string& name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

std::vector<std::int64_t> numbers_at(const Json& object, const char* key) {
  constexpr std::size_t max_numbers = 8;
  std::vector<std::int64_t> numbers;
  for (const Json& entry : list_at(object, key)) {
    if (entry.is_number_integer() && numbers.size() < max_numbers) numbers.push_back(entry.get<std::int64_t>());
  }
  return numbers;
}

std::string list_text(const Json& object, const char* key) {
  std::string text;
  for (const std::int64_t number : numbers_at(object, key))
    text.append(text.empty() ? "" : ",").append(std::to_string(number));
  return text;
}

// The library and its front end write the same things under other keys.
class LoggedGraph {
 public:
  explicit LoggedGraph(const Json& graph) : graph_(graph) {}

  Values facts() const {
    const Json& nodes = list_at(graph_, "nodes");
    const std::string kind = nodes.empty() ? "" : text_at(nodes[0], "tag") + text_at(nodes[0], "operation");
    if (kind == "SDPA" || kind == "SDPA_FWD" || contains(kind, "_SDPA_FWD_")) return attention(nodes[0]);
    if (kind == "CONV_FPROP" || contains(kind, "CONVOLUTION_FORWARD")) return convolution(nodes, "");
    if (kind == "CONV_DGRAD" || contains(kind, "CONVOLUTION_BACKWARD_DATA")) return convolution(nodes, "data");
    if (kind == "CONV_WGRAD" || contains(kind, "CONVOLUTION_BACKWARD_FILTER")) return convolution(nodes, "filter");
    return {};
  }

 private:
  // The tensor at the first of these ports that the node has. A node names it by its uid or by its name.
  const Json& tensor_at(const Json& node, std::initializer_list<const char*> ports) const {
    for (const char* port : ports) {
      for (const Json* holder : {&node, &child(node, "inputs"), &child(node, "outputs")}) {
        const Json& id = child(*holder, port);
        if (id.is_null()) continue;
        for (const Json& tensor : child(graph_, "tensors")) {
          if (child(tensor, "uid") == id || child(tensor, "name") == id) return tensor;
        }
      }
    }
    return child(node, "");
  }

  std::string type_of(const Json& tensor) const {
    const std::string own = text_at(tensor, "data_type") + last_part(text_at(tensor, "dataType"), "CUDNN_DATA_");
    return own.empty() || own == "NOT_SET" ? text_at(child(graph_, "context"), "io_data_type") : own;
  }

  Values attention(const Json& node) const {
    return {{"attention.type", type_of(tensor_at(node, {"Q"}))},
            {"attention.query", list_text(tensor_at(node, {"Q"}), "dim")},
            {"attention.key", list_text(tensor_at(node, {"K"}), "dim")},
            {"attention.value", list_text(tensor_at(node, {"V"}), "dim")}};
  }

  std::string step_of(const Json& node) const {
    std::string mode = last_part(text_at(node, "pointwiseMode"), "CUDNN_POINTWISE_") + text_at(node, "mode");
    if (mode != "ADD") return mode.empty() ? "OTHER" : mode;
    const std::vector<std::int64_t> sizes = numbers_at(tensor_at(node, {"B", "IN_1"}), "dim");
    return std::ranges::count(sizes, 1) + 1 >= std::ssize(sizes) ? "BIAS" : "SIDE_INPUT";
  }

  Values convolution(const Json& nodes, const std::string& pass) const {
    const Json& node = nodes[0];
    const Json& input = tensor_at(node, {"X", "dX", "DX"});
    const Json& filter = tensor_at(node, {"W", "dW", "DW"});
    const std::vector<std::int64_t> sizes = numbers_at(input, "dim");
    const std::vector<std::int64_t> filter_sizes = numbers_at(filter, "dim");
    if (sizes.size() < 2 || filter_sizes.size() < 2) return {};
    // The tensor that a pass computes may have no strides yet, but the gradient that it starts from does.
    const std::vector<std::int64_t> strides =
        numbers_at(pass.empty() ? input : tensor_at(node, {"dY", "DY"}), "stride");
    const bool channels_last = strides.size() > 2 && strides[1] == 1 && strides.back() != 1;
    const bool grouped = filter_sizes[1] > 0 && sizes[1] > 0 && sizes[1] % filter_sizes[1] == 0;
    std::vector<std::string> fused;
    for (std::size_t i = 1; i < nodes.size(); ++i) fused.push_back(step_of(nodes[i]));
    return {{"convolution.type", type_of(pass == "data" ? filter : input)},
            {"convolution.output_type", pass.empty() ? type_of(tensor_at(nodes.back(), {"Y", "OUT_0"})) : ""},
            {"convolution.input", list_text(input, "dim")},
            {"convolution.input_strides", list_text(input, "stride")},
            {"convolution.filter", list_text(filter, "dim")},
            {"convolution.format", channels_last ? "NHWC" : "NCHW"},
            {"convolution.padding", list_text(node, node.contains("pre_padding") ? "pre_padding" : "pad")},
            {"convolution.post_padding", list_text(node, "post_padding")},
            {"convolution.stride", list_text(node, "stride")},
            {"convolution.dilation", list_text(node, "dilation")},
            {"convolution.groups", std::to_string(grouped ? sizes[1] / filter_sizes[1] : 1)},
            {"convolution.pass", pass},
            {"convolution.fused", join(fused, " ")}};
  }

  const Json& graph_;
};

}  // namespace

bool GraphLog::take(std::string_view line) {
  const bool whole = contains(line, triggers[0]) || (contains(line, triggers[1]) && contains(line, "io_data_type"));
  if (!whole || line.find('{') == std::string_view::npos) return false;
  last_ = line.substr(line.find('{'), line.rfind('}') + 1 - line.find('{'));
  return true;
}

Values GraphLog::facts() const {
  constexpr std::size_t max_fact_bytes = 300;
  if (last_.empty()) return {};
  const Json whole = parse_json(last_);
  const Json& graph = whole.contains("operationGraph") ? child(whole, "operationGraph") : whole;
  if (!graph.contains("nodes") || !graph.contains("tensors")) return {};
  Values facts = LoggedGraph(graph).facts();
  if (std::ranges::any_of(facts, [](const auto& fact) { return fact.second.size() > max_fact_bytes; })) facts.clear();
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  facts["convolution.source"] = "graph";
  if (const std::string version = text_at(whole, "cudnn_backend_version"); version.size() < 12 && !version.empty())
    facts["cudnn.loaded"] = version;
  return facts;
}

}  // namespace checkfail
