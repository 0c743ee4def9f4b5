#include "history/exported.h"

#include "text/strings.h"

namespace checkfail::history {
namespace {

// `gh` and the REST API have different names for most fields.
std::string either_text(const Json& object, const char* first, const char* second) {
  const std::string text = text_at(object, first);
  return text.empty() ? text_at(object, second) : text;
}

const Json& account_of(const Json& post) {
  return child(post, "author").is_object() ? child(post, "author") : child(post, "user");
}

Comment comment_of(const Json& json) {
  const std::string author = text_at(account_of(json), "login");
  const std::string role = either_text(json, "authorAssociation", "author_association");
  return {.author = author,
          .body = text_at(json, "body"),
          .url = either_text(json, "html_url", "url"),
          .by_maintainer = role == "OWNER" || role == "MEMBER" || role == "COLLABORATOR",
          .by_bot = child(account_of(json), "is_bot") == true};
}

}  // namespace

IssueHistory history_of(const Json& issue) {
  IssueHistory history{.closed = lowered(text_at(issue, "state")) == "closed",
                       .state_reason = either_text(issue, "stateReason", "state_reason"),
                       .reporter = text_at(account_of(issue), "login")};
  for (const Json& label : list_at(issue, "labels"))
    history.labels.push_back(label.is_string() ? label.get<std::string>() : text_at(label, "name"));
  for (const Json& comment : list_at(issue, "comments")) history.comments.push_back(comment_of(comment));
  for (const Json& pull : list_at(issue, "closedByPullRequestsReferences"))
    history.closed_by = Change{true, std::to_string(number_at(pull, "number")), text_at(pull, "url")};
  if (const Json& commit = child(issue, "closedByCommit"); !history.closed_by && commit.is_object())
    history.closed_by = Change{false, text_at(commit, "oid"), text_at(commit, "url")};
  return history;
}

}  // namespace checkfail::history
