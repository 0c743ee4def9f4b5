#include "history/resolution.h"

#include <algorithm>

#include "history/wording.h"
#include "report/redaction.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::history {
namespace {

// Redaction comes first, since it does not recognise a secret that was cut in two.
Comment excerpt_of(Comment comment) {
  constexpr std::size_t max_lines = 8;
  constexpr std::size_t max_bytes = 500;
  static const Pattern fence(R"(^\s*(?:```|~~~)\w*$)");
  const std::string text = redact(own_text(comment.body));
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (fence.matches(line)) continue;
    lines.emplace_back(lines.size() < max_lines ? line : "[...]");
    if (lines.size() > max_lines) break;
  }
  comment.body = clip(join(lines, "\n"), max_bytes);
  return comment;
}

bool is_automatic(const Comment& comment, const Rulebook& book) {
  return comment.by_bot || is_listed(book, "bot-account", comment.author);
}

bool abandons(const Comment& comment, const Rulebook& book) {
  return (is_automatic(comment, book) || comment.by_maintainer) && says(book, "says-abandoned", comment.body);
}

bool closed_as_unsolved(const IssueHistory& issue) {
  const std::string reason = lowered(issue.state_reason);
  return reason == "not_planned" || reason == "duplicate";
}

bool labelled_unsolved(const IssueHistory& issue, const Rulebook& book) {
  return std::ranges::any_of(issue.labels,
                             [&](const std::string& label) { return is_listed(book, "unsolved-label", label); });
}

// Reads from the end, since a later comment overrules an earlier one.
const Comment* answer_in(const IssueHistory& issue, const Rulebook& book) {
  bool confirmed = false;  // The reporter has said, further down, that something worked.
  for (auto comment = issue.comments.rbegin(); comment != issue.comments.rend(); ++comment) {
    const bool reporter = !issue.reporter.empty() && comment->author == issue.reporter;
    const auto does = [&](std::string_view table) { return says(book, table, comment->body); };
    if (abandons(*comment, book)) return nullptr;
    if (is_automatic(*comment, book)) continue;
    if (!reporter && !comment->by_maintainer) {
      // The reporter may be thanking this stranger, whose words are not quoted.
      if (does("says-advice")) confirmed = false;
      continue;
    }
    if (does("says-unsolved")) return nullptr;
    if (does("says-solution")) return &*comment;
    if (confirmed && !reporter && does("says-advice")) return &*comment;
    confirmed = confirmed || (reporter && does("says-solved"));
    // A reporter who came back with more output, and never said that it works, was not helped by what came before.
    if (reporter && !confirmed && contains(own_text(comment->body), "```")) return nullptr;
  }
  return nullptr;
}

}  // namespace

bool was_dismissed(const IssueHistory& issue, const Rulebook& book) {
  return closed_as_unsolved(issue) || labelled_unsolved(issue, book) ||
         std::ranges::any_of(issue.comments, [&](const Comment& comment) { return abandons(comment, book); });
}

std::optional<Resolution> resolution_of(const IssueHistory& issue, const Rulebook& book) {
  if (!issue.closed || closed_as_unsolved(issue)) return std::nullopt;
  // A stale label often stays on an issue that a change closes later.
  if (!issue.closed_by && labelled_unsolved(issue, book)) return std::nullopt;
  Resolution resolution{issue.closed_by};
  if (const Comment* answer = answer_in(issue, book)) resolution.answer = excerpt_of(*answer);
  return resolution.change || resolution.answer ? std::optional(resolution) : std::nullopt;
}

}  // namespace checkfail::history
