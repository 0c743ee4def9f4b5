#include "bot/answer/rule_links.h"

#include "bot/answer/project.h"
#include "report/markdown.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

// The link is group 1.
Match find_link(std::string_view text, std::size_t from) {
  static const std::string url = R"(https?://[\w.:/?#&=%+~@{}-]*[\w/}])";
  static const Pattern link(R"((?:^|[\s(])(\[[\w ,.'/-]+\]\()" + url + R"(\)|)" + url + R"(|#\d+\b))");
  return link.find(text, from);
}

}  // namespace

RuleLinks::RuleLinks(const Diagnosis& diagnosis, const Rulebook& book) {
  const Signature* signature = find_rule(book.signatures, diagnosis.signature);
  if (signature != nullptr && is_projects_own(signature->place, book)) {
    std::vector<Meaning> meanings = signature->cases;
    meanings.push_back(signature->usual);
    for (const Meaning& meaning : meanings) {
      for (const Template& text : meaning.explain) take_from(text);
      take_from(meaning.decide);
    }
    for (const FixRule& rule : signature->fixes) take_from(rule.text);
  }
  for (const Cause& cause : diagnosis.causes) {
    const CauseRule& rule = *find_rule(book.causes, cause.id);
    if (!is_projects_own(rule.place, book)) continue;
    take_from(rule.decide);
    for (const FixRule& fix : rule.fixes) take_from(fix.text);
    for (const EvidenceRule& evidence : rule.evidence) {
      take_from(evidence.text);
      for (const FixRule& fix : evidence.fixes) take_from(fix.text);
    }
  }
}

void RuleLinks::take_from(const Template& text) {
  const std::string& source = text.source();
  for (Match match = find_link(source, 0); match; match = find_link(source, match.end())) {
    if (!contains(match[1], "{")) links_.emplace(match[1]);
  }
}

std::string RuleLinks::prose(std::string_view text) const {
  std::string result;
  std::size_t done = 0;
  const auto add_words = [&](std::string_view words) {
    if (done > 0 && !words.empty() && is_space(words.front())) result += ' ';
    result += markdown::prose(words);
  };
  for (Match match = find_link(text, 0); match; match = find_link(text, match.end())) {
    const std::string_view link = match[1];
    if (!links_.contains(link)) continue;
    const std::string_view before = text.substr(done, match.end() - link.size() - done);
    add_words(before);
    if (!trim(before).empty() && is_space(before.back())) result += ' ';
    result += link.starts_with("http") ? "<" + std::string(link) + ">" : std::string(link);
    done = match.end();
  }
  add_words(text.substr(done));
  return result;
}

std::string RuleLinks::fix(Fix fix) const {
  const std::string text = prose(fix.text);
  fix.text.clear();
  return text + markdown::fix(fix);
}

}  // namespace checkfail::bot
