#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "bot/answer/report_texts.h"
#include "bot/commands.h"
#include "bot/log.h"
#include "input/descriptor.h"
#include "report/redaction.h"
#include "text/json.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

// In the shape of `gh issue list --json`.
OrderedJson record_of(const Thread& thread, const history::IssueHistory& history, const std::vector<NamedText>& texts) {
  const Issue& issue = thread.issue;
  OrderedJson labels = OrderedJson::array();
  for (const std::string& label : issue.labels) labels.push_back({{"name", label}});
  OrderedJson comments = OrderedJson::array();
  for (std::size_t i = 0; i < thread.others.size(); ++i) {
    const history::Comment& comment = history.comments[i];
    comments.push_back({{"author", {{"login", comment.author}, {"is_bot", comment.by_bot}}},
                        {"authorAssociation", comment.by_maintainer ? "COLLABORATOR" : "NONE"},
                        {"body", redact(comment.body)},
                        {"createdAt", thread.others[i].created},
                        {"url", comment.url}});
  }
  OrderedJson pulls = OrderedJson::array();
  OrderedJson commit;
  if (const auto& change = history.closed_by; change && change->pull_request) {
    pulls.push_back({{"number", to_integer(change->id).value_or(0)}, {"url", change->url}});
  } else if (change) {
    commit = {{"oid", change->id}, {"url", change->url}};
  }
  std::string reason = issue.state_reason;
  std::ranges::transform(reason, reason.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  OrderedJson attachments = OrderedJson::array();
  for (const NamedText& text : texts) attachments.push_back({{"name", redact(text.name)}, {"text", redact(text.text)}});
  return {{"schema", 1},
          {"number", issue.id.number},
          {"title", redact(issue.title)},
          {"body", redact(issue.opening.body)},
          {"state", issue.closed ? "CLOSED" : "OPEN"},
          {"stateReason", reason},
          {"closedAt", or_null(issue.closed_at)},
          {"closedByPullRequestsReferences", pulls},
          {"closedByCommit", commit},
          {"url", issue.url},
          {"createdAt", issue.opening.created},
          {"author", {{"login", issue.opening.author}}},
          {"labels", labels},
          {"comments", comments},
          {"attachments", attachments}};
}

}  // namespace

void export_issues(Tracker& tracker, const std::string& repository, const Options& options) {
  std::int64_t count = 0;
  tracker.each_issue(repository, [&](Issue issue) {
    Thread thread{std::move(issue)};
    if (thread.issue.comments > 0) thread.others = tracker.comments(thread.issue.id);
    // Match on the marker alone, since whoever exports seldom has the bot's token.
    std::erase_if(thread.others, [](const Post& post) { return has_marker(post.body); });
    const Attachments attachments = options.attachments ? fetch_attachments(thread, tracker) : Attachments();
    for (const std::string& note : attachments.notes) log(thread.issue.id.text() + ": " + note);
    // Escape to ASCII, so that the output cannot contain terminal control codes.
    const std::string line = record_of(thread, read_history(thread, Settings(), tracker), attachments.texts)
                                 .dump(-1, ' ', true, OrderedJson::error_handler_t::replace);
    if (write_all(STDOUT_FILENO, line + "\n")) return ++count != options.limit;
    if (errno != EPIPE) throw Error(std::string("cannot write the output: ") + std::strerror(errno));
    return false;  // The reader closed the pipe, so make no more requests.
  });
  log(fmt::format("exported {} from {}", counted(count, "issue"), repository));
}

}  // namespace checkfail::bot
