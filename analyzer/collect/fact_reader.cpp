#include "collect/fact_reader.h"

#include <algorithm>
#include <utility>

#include "rulebook/context.h"
#include "text/strings.h"

namespace checkfail {

void FactReader::read(const Line& line, const std::string& file, const std::vector<std::size_t>& candidates) {
  if (trim(line.text).empty()) return;
  const Rulebook& book = matcher_.book();
  for (const Waiting& waiting : std::exchange(waiting_, {}))
    apply(book.facts[waiting.rule], line, file, waiting.captures);

  for (const std::size_t index : candidates) {
    const Matcher::Target& target = matcher_.targets()[index];
    if (spent_[index]) continue;
    if (target.type == Matcher::Target::Type::marker && has_marker(line.text, *target.pattern)) {
      spent_[index] = true;
      Mention& mention = findings_.frameworks[book.frameworks[target.rule].id];
      if (mention.markers++ == 0) mention.order = ++markers_seen_;
    }
    if (target.type != Matcher::Target::Type::fact) continue;
    const FactRule& rule = book.facts[target.rule];
    if (!rule.after) {
      spent_[index] = apply(rule, line, file, {});
    } else if (const Match match = rule.after->find(line.text)) {
      waiting_.push_back({target.rule, match.captures()});
    }
    if (rule.weak && ++tries_[index] == max_weak_tries) spent_[index] = true;
  }
}

// Returns true if the rule can yield no more facts.
bool FactReader::apply(const FactRule& rule, const Line& line, const std::string& file, const Values& earlier) {
  constexpr int max_matches = 50;
  constexpr std::size_t max_value_bytes = 300;
  const auto settled = [&](const auto& set) {
    const auto known = findings_.facts.find(set.first.source());
    return known != findings_.facts.end() && (rule.weak || !known->second.weak);
  };
  if (std::ranges::all_of(rule.sets, settled)) return true;
  bool spent = false;
  Match match = rule.pattern.find(line.text);
  if (match && rule.unless && rule.unless->matches(line.text)) return false;
  for (int found = 0; match && !spent && found < max_matches; ++found) {
    Values captures = match.captures();
    captures.insert(earlier.begin(), earlier.end());
    Context context(matcher_.book());
    context.captures = &captures;
    spent = true;
    for (const auto& [name_template, value_template] : rule.sets) {
      const auto name = name_template.fill(context);
      const auto value = value_template.fill(context);
      spent = spent && value && name_template.parts().size() == 1;
      if (!name || !value || value->empty() || value->size() > max_value_bytes) continue;
      const auto known = findings_.facts.find(*name);
      const bool takes =
          known == findings_.facts.end() ? findings_.facts.size() < max_facts : known->second.weak && !rule.weak;
      if (takes) findings_.facts[*name] = {*value, file, line.number, rule.weak};
    }
    if (!spent) match = rule.pattern.find(line.text, std::max(match.end(), match.begin() + 1));
  }
  return spent;
}

}  // namespace checkfail
