#include "triage/input/issue_export.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "model/error.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/input/dates.h"
#include "triage/input/json_records.h"

namespace checkfail::triage {
namespace {

using ExportJson = nlohmann::json;

constexpr std::size_t glance = 512;

// The record's own keys, as far as it can be parsed.
std::set<std::string> keys_of(const std::string& record) {
  std::set<std::string> keys;
  const auto note = [&](int depth, ExportJson::parse_event_t event, const ExportJson& value) {
    if (depth == 1 && event == ExportJson::parse_event_t::key) keys.insert(value.get<std::string>());
    return true;
  };
  [[maybe_unused]] const ExportJson parsed = ExportJson::parse(printable(record), note, false);
  return keys;
}

// A logger's records have keys of their own, such as a level or a time. After other lines, as in a log that prints a
// request, only a number and a title will do.
bool are_issue_keys(const std::set<std::string>& keys, bool after_other_lines) {
  static const Pattern known(
      "^(?:assignees|attachments|author|blockedBy|blocking|body|closed|closedAt|closedByPullRequestsReferences|"
      "comments|createdAt|id|isPinned|issueType|labels|milestone|number|parent|projectCards|projectItems|"
      "reactionGroups|schema|state|stateReason|subIssues|subIssuesSummary|title|updatedAt|url)$");
  const auto has = [&](const char* key) { return keys.contains(key); };
  if (has("number") && (has("title") || has("schema"))) return true;
  return !after_other_lines && (has("number") || has("title") || has("body") || has("comments")) &&
         std::all_of(keys.begin(), keys.end(), [](const std::string& key) { return known.in(key); });
}

const ExportJson& field(const ExportJson& object, const char* key) {
  static const ExportJson none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

std::string_view text_of(const ExportJson& object, const char* key) {
  const ExportJson& value = field(object, key);
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

const ExportJson& list_of(const ExportJson& object, const char* key) {
  static const ExportJson none = ExportJson::array();
  return field(object, key).is_array() ? field(object, key) : none;
}

// The other names are those of GitHub's REST API.
Heading heading_of(const ExportJson& issue, const Heading& file, std::int64_t place) {
  static const Pattern web(R"(^(?i:https?)://[A-Za-z0-9][\w.~:/?#@!$&'*+,;=%()\[\]-]*$)");
  constexpr std::size_t longest_url = 2000;
  const auto either = [&](const char* key, const char* other) {
    return text_of(issue, issue.contains(key) ? key : other);
  };
  const ExportJson& number = field(issue, "number");
  const auto whole = to_integer(number.is_number() ? number.dump() : text_of(issue, "number"));
  Heading heading{.name = whole ? "#" + std::to_string(*whole) : file.name + "#" + std::to_string(place),
                  .input = file.input,
                  .title = std::string(text_of(issue, "title")),
                  .state = lowered(text_of(issue, "state"))};
  if (const std::string_view url = either("html_url", "url"); url.size() <= longest_url && web.in(url))
    heading.url = url;
  if (const auto time = parse_time(either("createdAt", "created_at"))) heading.date = Date{*time, "issue"};
  for (const ExportJson& label : list_of(issue, "labels")) {
    if (!text_of(label, "name").empty()) heading.labels.emplace_back(text_of(label, "name"));
  }
  return heading;
}

void gather_text(const ExportJson& issue, Submission& submission) {
  std::set<std::string> names;
  const auto add = [&](std::string name, std::string_view text) {
    if (text.empty()) return;
    if (names.contains(name)) name += " (" + std::to_string(names.size()) + ")";
    names.insert(name);
    submission.texts.push_back({name, std::string(text)});
  };
  add("title", text_of(issue, "title"));
  add("body", text_of(issue, "body"));
  // Other people's comments hold other people's crashes.
  const std::string_view reporter = text_of(field(issue, "author"), "login");
  int place = 0;
  for (const ExportJson& comment : list_of(issue, "comments")) {
    ++place;
    if (!reporter.empty() && text_of(field(comment, "author"), "login") == reporter)
      add("comment " + std::to_string(place), text_of(comment, "body"));
  }
  if (place > 0 && !issue.contains("author"))
    submission.notes.emplace_back("its comments were left out, since the export lacks the field `author`");
  for (const ExportJson& attachment : list_of(issue, "attachments"))
    add("attachment/" + std::string(text_of(attachment, "name")), text_of(attachment, "text"));
}

ExportJson parse(const std::string& record) {
  ExportJson json = ExportJson::parse(record, nullptr, false);
  return json.is_discarded() ? ExportJson::parse(printable(record), nullptr, false)
                             : json;  // Invalid UTF-8 may be all.
}

// Where the records begin. A few lines may come first, such as a warning that `2>&1` let in.
std::optional<std::size_t> start_of_records(Source& text) {
  static const Pattern opening(R"(^((?:[^\n]*\n){0,3}?)\s*(?:\[\s*)*\{\s*")");
  const Match match = opening.find(text.peek(glance));
  return match ? std::optional(match[1].size()) : std::nullopt;
}

}  // namespace

bool is_issue_export(Source& text) {
  static const Pattern empty_list(R"(^\s*\[\s*\]\s*$)");
  constexpr std::size_t sample = 65536;
  constexpr int most_damaged = 3;
  const std::string_view start = text.peek(glance);
  if (start.size() < glance && empty_list.in(start)) return true;
  const std::optional<std::size_t> offset = start_of_records(text);
  if (!offset) return false;
  // The first sound record decides, unless a damaged one before it already did.
  std::optional<bool> verdict;
  int damaged = 0;
  Source records = Source::of_text(text.peek(sample).substr(*offset));
  split_json_records(records, [&](const JsonRecord& record) {
    if (verdict || record.adrift) return false;
    if (are_issue_keys(keys_of(record.text), *offset > 0)) {
      verdict = true;
    } else if ((record.damage.empty() && !parse(record.text).is_discarded()) || ++damaged == most_damaged) {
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
    receiver.complain(file.name + ": " + counted(skipped, "line") + " before the issues could not be read");
  text.skip(preamble.size());
  std::int64_t place = 0;
  std::int64_t textless = 0;
  split_json_records(text, [&](const JsonRecord& record) {
    const ExportJson issue = record.damage.empty() ? parse(record.text) : ExportJson();
    const bool has_text = issue.contains("title") || issue.contains("body") || issue.contains("comments") ||
                          issue.contains("attachments");
    if (record.adrift && !(has_text && (issue.contains("number") || issue.contains("title")))) return false;
    ++place;
    if (!issue.is_object()) {
      receiver.complain(file.name + ":" + std::to_string(skipped + record.line) + ": record " + std::to_string(place) +
                        " " + (record.damage.empty() ? "is not valid JSON" : record.damage) +
                        "; export the issues again");
      return false;
    }
    if (const ExportJson& schema = field(issue, "schema"); !schema.is_null() && schema != export_schema) {
      throw Error(file.name + ": this export has schema " + clip(schema.dump(), 40) + ", and this checkfail reads " +
                  std::to_string(export_schema) + "; upgrade checkfail");
    }
    textless += has_text ? 0 : 1;
    if (!has_text) return true;
    Submission submission{.heading = heading_of(issue, file, place)};
    gather_text(issue, submission);
    receiver.submit(std::move(submission));
    return true;
  });
  if (textless > 0) {
    receiver.complain(file.name + ": no title, body or comments in " + counted(textless, "record") +
                      "; export with --json number,title,body,author,comments,url,createdAt");
  }
}

}  // namespace checkfail::triage
