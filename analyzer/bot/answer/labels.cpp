#include "bot/answer/labels.h"

#include <map>
#include <set>

#include "text/strings.h"

namespace checkfail::bot {
namespace {

// Adds the labels that match the id to `wanted`, and all labels to `managed`. Tracker labels are case-insensitive.
void sort_labels(const Values& labels, const std::string& id, Values& wanted, std::set<std::string>& managed) {
  for (const auto& [glob, label] : labels) {
    managed.insert(lowered(label));
    if (!id.empty() && fits_glob(glob, id)) wanted[lowered(label)] = label;
  }
}

}  // namespace

LabelPlan plan_labels(const Issue& issue, const Verdict& verdict, const Settings& settings, Tracker& tracker) {
  const Diagnosis& diagnosis = verdict.diagnosis;
  const bool sure =
      !verdict.suppressed() && !diagnosis.causes.empty() && diagnosis.causes[0].confidence <= Confidence::likely;
  Values missing;
  std::set<std::string> managed;
  const auto layer = std::ranges::find_if(diagnosis.layers,
                                          [&](const Layer& it) { return settings.framework_labels.contains(it.id); });
  const std::string& framework = layer != diagnosis.layers.end() ? layer->id : diagnosis.framework;
  sort_labels(settings.framework_labels, diagnosis.origin ? framework : "", missing, managed);
  sort_labels(settings.cause_labels, sure ? diagnosis.causes[0].id : "", missing, managed);
  std::set<std::string> stale;
  for (const std::string& label : issue.labels) {
    if (missing.erase(lowered(label)) == 0 && managed.contains(lowered(label))) stale.insert(lowered(label));
  }
  if (missing.empty() && stale.empty()) return {};

  std::map<std::string, LabelChange> last;
  for (const LabelChange& change : tracker.label_history(issue.id)) last[lowered(change.label)] = change;
  LabelPlan plan;
  for (const auto& [label, change] : last) {
    const bool ours = lowered(change.actor) == lowered(tracker.own_login());
    if (!change.added && !ours) missing.erase(label);
    if (change.added && ours && stale.contains(label)) plan.remove.push_back(change);
  }
  for (const auto& entry : missing) plan.add.push_back(entry.second);
  return plan;
}

}  // namespace checkfail::bot
