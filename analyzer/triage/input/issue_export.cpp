#include "triage/input/issue_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "history/exported.h"
#include "model/error.h"
#include "search/pattern.h"
#include "text/json.h"
#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"
#include "triage/input/json_records.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t glance = 512;

// Returns the record's top-level keys, as far as it can be parsed.
std::set<std::string> keys_of(const std::string& record) {
  std::set<std::string> keys;
  const auto note = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth == 1 && event == Json::parse_event_t::key) keys.insert(value.get<std::string>());
    return true;
  };
  [[maybe_unused]] const Json parsed = Json::parse(printable(record), note, false);
  return keys;
}

// A logger's records have keys of their own, such as a level or a time. After other lines, as in a log that prints a
// request, a record needs a number and a title to count as an issue.
bool are_issue_keys(const std::set<std::string>& keys, bool after_other_lines) {
  static const Pattern known(
      "^(?:assignees|attachments|author|blockedBy|blocking|body|closed|closedAt|closedByCommit|"
      "closedByPullRequestsReferences|"
      "comments|createdAt|id|isPinned|issueType|labels|milestone|number|parent|projectCards|projectItems|"
      "reactionGroups|schema|state|stateReason|subIssues|subIssuesSummary|title|updatedAt|url)$");
  const auto has = [&](const char* key) { return keys.contains(key); };
  if (has("number") && (has("title") || has("schema"))) return true;
  return !after_other_lines && (has("number") || has("title") || has("body") || has("comments")) &&
         std::all_of(keys.begin(), keys.end(), [](const std::string& key) { return known.matches(key); });
}

// The alternative key names are those of GitHub's REST API.
Heading heading_of(const Json& issue, const Heading& file, std::int64_t place) {
  const auto either = [&](const char* key, const char* other) {
    return text_at(issue, issue.contains(key) ? key : other);
  };
  const Json& number = child(issue, "number");
  const auto whole = to_integer(number.is_number() ? number.dump() : text_at(issue, "number"));
  Heading heading{.name = whole ? "#" + std::to_string(*whole) : fmt::format("{}#{}", file.name, place),
                  .input = file.input,
                  .title = text_at(issue, "title"),
                  .state = lowered(text_at(issue, "state"))};
  heading.url = web_address(either("html_url", "url"));
  if (const auto time = parse_time(either("createdAt", "created_at"))) heading.date = Date{*time, "issue"};
  if (heading.state == "closed") heading.closed_at = parse_time(either("closedAt", "closed_at"));
  for (const Json& label : list_at(issue, "labels")) {
    if (!text_at(label, "name").empty()) heading.labels.emplace_back(text_at(label, "name"));
  }
  return heading;
}

std::string author_of(const Json& post) {
  return text_at(child(post, post.contains("author") ? "author" : "user"), "login");
}

void gather_text(const Json& issue, Submission& submission) {
  std::set<std::string> names;
  const auto add = [&](std::string name, std::string_view text) {
    if (text.empty()) return;
    if (names.contains(name)) name += fmt::format(" ({})", names.size());
    names.insert(name);
    submission.texts.push_back({name, std::string(text)});
  };
  add("title", text_at(issue, "title"));
  add("body", text_at(issue, "body"));
  // Other people's comments hold other people's crashes.
  const std::string reporter = author_of(issue);
  int place = 0;
  for (const Json& comment : list_at(issue, "comments")) {
    ++place;
    if (!reporter.empty() && author_of(comment) == reporter)
      add("comment " + std::to_string(place), text_at(comment, "body"));
  }
  if (place > 0 && !issue.contains("author") && !issue.contains("user"))
    submission.notes.emplace_back("its comments were left out, since the export lacks the field `author`");
  if (number_at(issue, "comments") > 0)
    submission.notes.emplace_back("its comments were left out, since the export has only their number");
  for (const Json& attachment : list_at(issue, "attachments"))
    add("attachment/" + text_at(attachment, "name"), text_at(attachment, "text"));
}

Json parse(const std::string& record) {
  Json json = Json::parse(record, nullptr, false);
  return json.is_discarded() ? Json::parse(printable(record), nullptr, false) : json;  // Retry without invalid UTF-8.
}

// Where the records begin. A few lines may come first, such as a warning captured by `2>&1`.
std::optional<std::size_t> start_of_records(Source& text) {
  static const Pattern opening(R"(^((?:[^\n]*\n){0,3}?)\s*(?:\[\s*)*\{\s*")");
  const Match match = opening.find(text.peek(glance));
  return match ? std::optional(match[1].size()) : std::nullopt;
}

}  // namespace

std::string web_address(const std::string& text) {
  static const Pattern web(R"(^(?i:https?)://[A-Za-z0-9][\w.~:/?#@!$&'*+,;=%()\[\]-]*$)");
  constexpr std::size_t max_url_bytes = 2000;
  return text.size() <= max_url_bytes && web.matches(text) ? text : "";
}

bool is_issue_export(Source& text) {
  static const Pattern empty_list(R"(^\s*\[\s*\]\s*$)");
  constexpr std::size_t sample = 65536;
  constexpr int max_damaged = 3;
  const std::string_view start = text.peek(glance);
  if (start.size() < glance && empty_list.matches(start)) return true;
  const std::optional<std::size_t> offset = start_of_records(text);
  if (!offset) return false;
  // The first intact record decides, unless a damaged one before it already did.
  std::optional<bool> verdict;
  int damaged = 0;
  Source records = Source::of_text(text.peek(sample).substr(*offset));
  split_json_records(records, [&](const JsonRecord& record) {
    if (verdict || record.adrift) return false;
    if (are_issue_keys(keys_of(record.text), *offset > 0)) {
      verdict = true;
    } else if ((record.damage.empty() && !parse(record.text).is_discarded()) || ++damaged == max_damaged) {
      verdict = false;
    }
    return false;
  });
  return verdict.value_or(false);
}

void read_issue_export(const Heading& file, Source& text, const Receiver& receiver) {
  const std::string_view preamble = text.peek(start_of_records(text).value_or(0));
  const std::int64_t skipped = std::count(preamble.begin(), preamble.end(), '\n');
  if (skipped > 0)
    receiver.complain(fmt::format("{}: {} before the issues could not be read", file.name, counted(skipped, "line")));
  text.skip(preamble.size());
  std::int64_t place = 0;
  std::int64_t textless = 0;
  split_json_records(text, [&](const JsonRecord& record) {
    const Json issue = record.damage.empty() ? parse(record.text) : Json();
    const bool has_text = issue.contains("title") || issue.contains("body") || issue.contains("comments") ||
                          issue.contains("attachments");
    if (record.adrift && !(has_text && (issue.contains("number") || issue.contains("title")))) return false;
    ++place;
    if (!issue.is_object()) {
      receiver.complain(fmt::format("{}:{}: record {} {}; export the issues again", file.name, skipped + record.line,
                                    place, record.damage.empty() ? "is not valid JSON" : record.damage));
      return false;
    }
    if (const Json& schema = child(issue, "schema"); !schema.is_null() && schema != export_schema) {
      throw Error(fmt::format("{}: this export has schema {}, and this checkfail reads {}; upgrade checkfail",
                              file.name, clip(schema.dump(), 40), export_schema));
    }
    textless += has_text ? 0 : 1;
    // The REST APIs list pull requests among the issues.
    if (!has_text || child(issue, "pull_request").is_object()) return true;
    Submission submission{.heading = heading_of(issue, file, place)};
    gather_text(issue, submission);
    if (submission.heading.state == "closed") submission.closed_issue = history::history_of(issue);
    receiver.submit(std::move(submission));
    return true;
  });
  if (textless > 0) {
    receiver.complain(fmt::format(
        "{}: no title, body or comments in {}; export with --json number,title,body,author,comments,url,createdAt",
        file.name, counted(textless, "record")));
  }
}

}  // namespace checkfail::triage
