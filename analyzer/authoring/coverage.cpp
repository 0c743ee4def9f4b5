#include "authoring/coverage.h"

#include <fmt/format.h>

#include "text/strings.h"

namespace checkfail {
namespace {

// Splits a pattern at each | outside its groups. Flags at its start, such as (?i), go to every part.
std::vector<std::string> alternatives_of(const std::string& source) {
  static const Pattern flags(R"(^\(\?[imsU]+\))");
  static const Pattern token(R"(\\Q.*?\\E|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|[()|])");
  const Match start = flags.find(source);
  const std::string prefix(start ? start[0] : "");
  std::vector<std::string> parts;
  std::size_t begin = prefix.size();
  int depth = 0;
  for (Match match = token.find(source, begin); match; match = token.find(source, match.end())) {
    if (match[0] == "(") ++depth;
    if (match[0] == ")") --depth;
    if (match[0] != "|" || depth > 0) continue;
    parts.push_back(prefix + source.substr(begin, match.begin() - begin));
    begin = match.end();
  }
  parts.push_back(prefix + source.substr(begin));
  return parts;
}

}  // namespace

Coverage::Coverage(const std::vector<Pattern>& patterns) {
  for (const Pattern& pattern : patterns) {
    for (std::string& part : alternatives_of(pattern.source())) patterns_.emplace_back(std::move(part));
  }
}

Coverage::Coverage(const Signature& signature) : Coverage(signature.messages) {
  cases_.reserve(signature.cases.size());
  for (const Meaning& special : signature.cases) cases_.push_back(&special);
}

void Coverage::reach(std::string_view text) {
  std::erase_if(patterns_, [&](const Pattern& pattern) { return pattern.matches(text); });
}

void Coverage::reach(const Judgement& judgement) {
  reach(collapse_space(judgement.event->message));
  std::erase(cases_, judgement.special);
}

std::vector<std::string> Coverage::unreached() const {
  std::vector<std::string> parts;
  parts.reserve(patterns_.size() + cases_.size());
  for (const Pattern& pattern : patterns_) parts.push_back(fmt::format("the pattern '{}'", pattern.source()));
  for (const Meaning* special : cases_) parts.push_back(fmt::format("the case '{}'", special->when.source()));
  return parts;
}

}  // namespace checkfail
