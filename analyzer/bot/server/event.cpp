#include "bot/server/event.h"

#include <algorithm>

#include "bot/answer/thread.h"
#include "text/json.h"
#include "text/strings.h"

namespace checkfail::bot {

// The kind of event is inferred from the payload, since the header that names it is not signed.
Delivery read_event(std::string_view payload, const std::vector<std::string>& repositories) {
  const Json event = parse_json(payload);
  if (!event.is_object()) throw Error("the event is not a JSON object");
  const Json& issue = child(event, "issue");
  if (issue.is_null()) return {.ignored = "it is not about an issue"};
  const IssueId id{text_at(child(event, "repository"), "full_name"), number_at(issue, "number")};
  if (!is_repository_name(id.repository) || id.number < 1)
    throw Error("the event lacks a valid repository.full_name or issue.number");
  const auto is_this = [&](const std::string& name) { return lowered(name) == lowered(id.repository); };
  if (!repositories.empty() && std::none_of(repositories.begin(), repositories.end(), is_this))
    return {.ignored = "its repository was not specified with --repo"};
  if (!child(issue, "pull_request").is_null()) return {.ignored = "it is about a pull request"};
  if (text_at(child(event, "sender"), "type") == "Bot") return {.ignored = "a bot caused it"};

  const std::string action = text_at(event, "action");
  const Json& comment = child(event, "comment");
  if (comment.is_null()) {
    if (action == "opened" || action == "edited" || action == "reopened") return {Job{id}};
    return {.ignored = "it does not change the report"};
  }
  const std::string body = text_at(comment, "body");
  if (has_marker(body)) return {.ignored = "it is about the bot's own comment"};
  if (action == "created" && is_command(body)) return {Job{id, true}};
  if (text_at(child(comment, "user"), "login") == text_at(child(issue, "user"), "login")) return {Job{id}};
  return {.ignored = "the comment is not the reporter's"};
}

}  // namespace checkfail::bot
