#include "report/headline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/wording.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

std::string error_in_brief(const Event& origin) {
  constexpr std::size_t max_error_bytes = 110;
  if (origin.kind == EventKind::stack) return "a stack trace without its message";
  return clip(collapse_space(first_line(origin)), max_error_bytes);
}

}  // namespace

const Cause* leading_cause(const Diagnosis& diagnosis) {
  const bool any = !diagnosis.causes.empty() && diagnosis.causes[0].confidence != Confidence::ruled_out;
  return any ? diagnosis.causes.data() : nullptr;
}

Headline headline_of(const Cause& cause) {
  const std::string_view sureness = cause.confidence == Confidence::possible ? "unsure" : name_of(cause.confidence);
  std::string statement = cause.statement.empty() ? title_of(cause) : cause.statement;
  if (statement.ends_with('.')) statement.pop_back();
  return {fmt::format("cause ({})", sureness), statement};
}

Headline headline_of(const Diagnosis& diagnosis) {
  if (const std::optional<Event>& earlier = diagnosis.earlier_failure)
    return {"", fmt::format("no failure found in the last run; an earlier run failed at line {}: {}", earlier->line,
                            error_in_brief(*earlier))};
  if (!diagnosis.origin)
    return {"",
            diagnosis.activity.empty() ? "no failure found in this text" : "no failure found: " + diagnosis.activity};
  const std::string error = error_in_brief(*diagnosis.origin);
  const Cause* cause = leading_cause(diagnosis);
  if (cause == nullptr) return {diagnosis.causes.empty() ? "unrecognized" : "every known cause is ruled out", error};
  Headline headline = headline_of(*cause);
  // A title names only a kind of failure. For a guess, the error itself says more about this crash.
  if (cause->statement.empty() && cause->confidence == Confidence::possible) headline.statement = error;
  return headline;
}

std::string first_line_of(const Diagnosis& diagnosis) {
  if (diagnosis.groups.size() < 2) return headline_of(diagnosis).text();
  std::set<std::string_view> tests;  // One can fail both in its body and in its teardown.
  for (const Diagnosis& group : diagnosis.groups) tests.insert(group.tests.begin(), group.tests.end());
  const auto errors = std::ranges::count_if(diagnosis.groups, [](const Diagnosis& it) { return !it.tests.empty(); });
  return fmt::format("{} failed{}{}", counted(std::ssize(tests), "test"),
                     errors > 1 ? fmt::format(", with {} different errors", errors) : "",
                     errors < std::ssize(diagnosis.groups) ? ", and one error is tied to no test" : "");
}

bool can_retry(const Diagnosis& diagnosis) {
  const auto says_so = [](const Diagnosis& it) { return leading_cause(it) != nullptr && it.causes[0].retry; };
  return says_so(diagnosis) && std::ranges::all_of(diagnosis.groups, says_so);
}

std::string evidence_after_headline(const Cause& cause) {
  std::string text = join(cause.evidence, " ");
  if (const std::size_t said = text.find(cause.statement); said != std::string::npos)
    text.erase(said, cause.statement.size());
  return collapse_space(text);
}

}  // namespace checkfail
