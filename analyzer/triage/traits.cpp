#include "triage/traits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace checkfail::triage {
namespace {

constexpr int min_reports = 3;
constexpr double max_chance = 0.002;  // Low, since every value of every group is tested.

double log_choose(int n, int k) {
  int sign = 0;  // Plain lgamma() writes its sign to a global.
  return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

// The value must occur in at least half of the group and 80% of the reports that state this facet, and be at most half
// as common elsewhere.
bool stands_out(const Trait& trait, int reports) {
  return trait.count >= min_reports && trait.count * 2 >= reports && trait.count * 5 >= trait.stated * 4 &&
         trait.others_stated > 0 && 2.0 * trait.others * trait.stated <= 1.0 * trait.count * trait.others_stated;
}

std::string sentence(const Trait& trait, int reports, std::string_view framework_name) {
  const std::string count = std::to_string(trait.count);
  std::string text = trait.count == trait.stated ? "all " + count : fmt::format("{} of {}", count, trait.stated);
  if (trait.stated < reports) text += framework_name.empty() ? " that state it" : " that name its version";
  text += trait.facet == framework ? " are from " : trait.facet == host || trait.facet == os ? " ran on " : " have ";
  text.append(facet_names.at(trait.facet).label).append(trait.value);
  return fmt::format("{}, against {} of {}{}", text, trait.others == 0 ? "none" : std::to_string(trait.others),
                     trait.others_stated, trait.others_stated == 1 ? " other" : " others");
}

}  // namespace

double chance_of(const Trait& trait) {
  const int all = trait.stated + trait.others_stated;
  const int having = trait.count + trait.others;
  double chance = 0;
  for (int drawn = trait.count; drawn <= std::min(trait.stated, having); ++drawn) {
    chance += std::exp(log_choose(having, drawn) + log_choose(all - having, trait.stated - drawn) -
                       log_choose(all, trait.stated));
  }
  return chance;
}

void Census::add(const Report& report) {
  ++reports_;
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    const std::string_view value = report.facets.at(facet);
    if (value.empty()) continue;
    const std::string_view within = facet == framework_version ? report.facets[framework] : std::string_view();
    Count& count = counts_[{static_cast<Facet>(facet), within}];
    ++count.stated;
    ++count.values[value];
    for (std::size_t at = within.size() + 1; at < value.size(); ++at) {
      if (value[at] == facet_names.at(facet).separator) ++count.values[value.substr(0, at)];
    }
  }
}

std::vector<Trait> Census::traits_against(const Census& all) const {
  std::vector<std::pair<double, Trait>> found;
  for (const auto& [question, own] : counts_) {
    const Count& total = all.counts_.at(question);
    std::optional<std::pair<double, Trait>> best;
    for (const auto& [value, count] : own.values) {
      Trait trait{question.first, {}, count, own.stated, total.values.at(value) - count, total.stated - own.stated};
      if (!stands_out(trait, reports_)) continue;
      trait.value = value;
      // A finer value comes after its coarser ones, and wins a tie.
      const double chance = chance_of(trait);
      const bool better = !best || chance < best->first || (chance == best->first && count == best->second.count);
      if (chance <= max_chance && better) best.emplace(chance, std::move(trait));
    }
    if (!best) continue;
    best->second.text = sentence(best->second, reports_, question.second);
    found.push_back(std::move(*best));
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Trait> traits;
  traits.reserve(found.size());
  for (auto& entry : found) traits.push_back(std::move(entry.second));
  return traits;
}

}  // namespace checkfail::triage
