#include "collect/caffe_net.h"

#include <fmt/format.h>

#include <algorithm>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {

void CaffeNet::read(std::string_view line) {
  constexpr int max_net_lines = 100000;
  constexpr std::size_t max_values = 8;
  static const Pattern setting(R"re(^\s+(\w{1,20}): "?([^"]{1,200})"?$)re");
  static const Pattern step(
      R"(\] (?:Creating layer (?P<layer>\S{1,200})$|\S+ <- (?P<input>\S{1,200})|\S+ -> (?P<output>\S{1,200})|Top shape: (?P<shape>[\d ]{0,60})\(|(?P<ready>Setting up )|(?P<done>Network initialization done)))");
  if (contains(line, trigger)) {
    *this = {};
    lines_left_ = max_net_lines;
  }
  if (!reading()) return;
  --lines_left_;
  if (line == "layer {") layers_.emplace_back();
  if (const Match match = layers_.empty() ? Match() : setting.find(line)) {
    std::vector<std::string>& values = layers_.back()[std::string(match[1])];
    if (values.size() < max_values) values.emplace_back(match[2]);
  }
  const Match match = step.find(line);
  if (!match) return;
  if (!match.named("layer").empty()) {
    unfinished_ = match.named("layer");
    input_.clear();
    outputs_.clear();
  } else if (!match.named("input").empty()) {
    if (input_.empty()) input_ = shapes_[std::string(match.named("input"))];
  } else if (!match.named("output").empty()) {
    outputs_.emplace_back(match.named("output"));
  } else if (!match.named("ready").empty()) {
    unfinished_.clear();  // Caffe says this after the set-up.
  } else if (!match.named("done").empty()) {
    *this = {};
  } else if (!outputs_.empty()) {
    shapes_[outputs_.front()] = trim(match.named("shape"));
    outputs_.erase(outputs_.begin());
  }
}

Values CaffeNet::facts() const {
  const auto has = [](const Settings& layer, std::string_view key, std::string_view value) {
    const auto found = layer.find(key);
    return found != layer.end() && found->second[0] == value;
  };
  const auto layer = std::ranges::find_if(layers_, [&](const Settings& it) { return has(it, "name", unfinished_); });
  const std::vector<std::string_view> input = split(input_, ' ');
  if (layer == layers_.end() || !has(*layer, "type", "Convolution") || input.size() < 4) return {};
  const auto first = [&](const std::string& key, const std::string& usual) {
    return layer->contains(key) ? layer->at(key)[0] : usual;
  };
  // A setting is given once for all axes, once for each, or as _h and _w.
  const auto per_axis = [&](const std::string& key, const std::string& stem, const std::string& usual) {
    if (layer->contains(stem + "_h")) return fmt::format("{} {}", first(stem + "_h", usual), first(stem + "_w", usual));
    const bool each = layer->contains(key) && layer->at(key).size() > 1;
    return join(each ? layer->at(key) : std::vector(input.size() - 2, first(key, usual)), " ");
  };
  const std::int64_t groups = std::max<std::int64_t>(to_integer(first("group", "1")).value_or(1), 1);
  return {{"convolution.source", "caffe"},
          {"convolution.type", "FLOAT"},
          {"convolution.format", "NCHW"},
          {"convolution.input", input_},
          {"convolution.filter",
           fmt::format("{} {} {}", first("num_output", "0"), to_integer(input[1]).value_or(0) / groups,
                       per_axis("kernel_size", "kernel", "0"))},
          {"convolution.padding", per_axis("pad", "pad", "0")},
          {"convolution.stride", per_axis("stride", "stride", "1")},
          {"convolution.dilation", per_axis("dilation", "dilation", "1")},
          {"convolution.groups", std::to_string(groups)}};
}

}  // namespace checkfail
