#include "diagnose/framework.h"

#include <fmt/format.h>

#include <algorithm>

namespace checkfail {
namespace {

bool is_over(const FrameworkRule& upper, const std::string& lower) {
  return std::find(upper.over.begin(), upper.over.end(), lower) != upper.over.end();
}

// Of the frameworks that the log mentions, those whose markers are in this text. The markers of the others
// cannot be in it, and need not be compiled.
std::vector<const FrameworkRule*> marked_in(std::string_view text, const std::vector<const FrameworkRule*>& mentioned) {
  std::vector<const FrameworkRule*> result;
  for (const FrameworkRule* rule : mentioned) {
    if (std::any_of(rule->markers.begin(), rule->markers.end(),
                    [&](const Pattern& marker) { return has_marker(text, marker); }))
      result.push_back(rule);
  }
  return result;
}

}  // namespace

std::string choose_framework(const Rulebook& book, const Findings& findings, const Judgement* origin) {
  std::vector<const FrameworkRule*> mentioned;
  for (const FrameworkRule& rule : book.frameworks) {
    if (!rule.layer && findings.frameworks.contains(rule.id)) mentioned.push_back(&rule);
  }
  std::sort(mentioned.begin(), mentioned.end(), [&](const FrameworkRule* a, const FrameworkRule* b) {
    const Mention& x = findings.frameworks.at(a->id);
    const Mention& y = findings.frameworks.at(b->id);
    return x.markers != y.markers ? x.markers > y.markers : x.order < y.order;
  });

  std::string chosen = origin != nullptr && origin->signature != nullptr ? origin->signature->framework : "";
  if (const FrameworkRule* rule = find_rule(book.frameworks, chosen); rule != nullptr && rule->layer) chosen.clear();
  if (chosen.empty() && origin != nullptr) {
    const Event& event = *origin->event;
    std::vector<const FrameworkRule*> inner = marked_in(event.source + " " + event.exception_type, mentioned);
    if (inner.empty()) inner = marked_in(event.message, mentioned);
    for (auto frame = event.frames.begin(); inner.empty() && frame != event.frames.end(); ++frame) {
      inner = marked_in(fmt::format("{} {}{}", frame->function, frame->file, frame->library), mentioned);
    }
    if (!inner.empty()) chosen = inner.front()->id;
  }
  if (chosen.empty() && !mentioned.empty()) chosen = mentioned.front()->id;

  // JAX's logs contain TensorFlow paths, and vLLM's contain PyTorch paths. A single mention is not enough.
  const auto lower = findings.frameworks.find(chosen);
  const int lower_markers = lower == findings.frameworks.end() ? 0 : lower->second.markers;
  for (const FrameworkRule* rule : mentioned) {
    if (is_over(*rule, chosen) && findings.frameworks.at(rule->id).markers >= std::min(lower_markers, 2))
      return rule->id;
  }
  return chosen;
}

std::vector<Layer> layers_of(const Rulebook& book, const Findings& findings, const Judgement* origin) {
  std::vector<const FrameworkRule*> mentioned;
  for (const FrameworkRule& rule : book.frameworks) {
    if (rule.layer && findings.frameworks.contains(rule.id)) mentioned.push_back(&rule);
  }
  std::vector<Layer> layers;
  const auto add = [&](const FrameworkRule* rule) {
    if (rule != nullptr && rule->layer && find_rule(layers, rule->id) == nullptr)
      layers.push_back({rule->id, rule->name});
  };
  if (origin != nullptr) {
    const Event& event = *origin->event;
    for (std::size_t i = event.frames.size(); i-- > 0;)
      std::ranges::for_each(marked_in(event.frames[i].file, mentioned), add);
    std::ranges::for_each(marked_in(event.exception_type + " " + first_line(event), mentioned), add);
    if (origin->signature != nullptr) add(find_rule(book.frameworks, origin->signature->framework));
  }
  if (!layers.empty()) return layers;
  for (const FrameworkRule* rule : mentioned) {
    if (findings.frameworks.at(rule->id).markers > 1) add(rule);
  }
  return layers;
}

}  // namespace checkfail
