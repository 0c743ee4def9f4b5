#include "bot/answer/thread.h"

#include <algorithm>
#include <ctime>

#include "history/wording.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail::bot {
namespace {

// By the tracker, or by the project's settings.
bool is_declared_bot(const Post& post, const Settings& settings) {
  const std::string login = lowered(post.author);
  return post.by_bot ||
         std::ranges::any_of(settings.bots, [&](const std::string& name) { return lowered(name) == login; });
}

Match find_marker(std::string_view body) {
  static const Pattern first_line(R"(^<!-- checkfail-bot (\d+)(?: fingerprint=([\w-]+))?[^>\n]*-->)");
  return first_line.find(body);
}

std::int64_t days_since(const std::string& time) {
  const std::int64_t now = std::time(nullptr);
  return (now - parse_time(time).value_or(now)) / 86400;
}

bool same_post(const Post& a, const Post& b) {
  return a.id == b.id && a.body == b.body && a.attachments.size() == b.attachments.size();
}

bool is_by_maintainer(const Post& post, const Issue& issue, Tracker& tracker) {
  return post.by_maintainer || (!post.author.empty() && tracker.is_maintainer(issue.id.repository, post.author));
}

bool only_asks_for_more(const Post& post, const Rulebook& book) {
  bool asks = false;
  for (const std::string& sentence : history::sentences_of(post.body)) {
    const bool request = history::is_listed(book, "says-send-more", sentence);
    if (!request && !history::is_listed(book, "says-nothing", sentence)) return false;
    asks = asks || request;
  }
  return asks;
}

// Returns the latest comment in which a maintainer answers or runs /checkfail, or null. A maintainer's replies on their
// own report are not answers, and neither is a request for the log.
const Post* maintainers_last_word(const Thread& thread, const Project& project, Tracker& tracker) {
  for (auto post = thread.others.rbegin(); post != thread.others.rend(); ++post) {
    const bool reporting = post->author == thread.issue.opening.author && !is_command(post->body);
    const bool automatic = is_bot(*post, project) || has_marker(post->body);
    if (reporting || automatic || only_asks_for_more(*post, project.rules->book)) continue;
    if (is_by_maintainer(*post, thread.issue, tracker)) return &*post;
  }
  return nullptr;
}

std::string why_project_skips(const Issue& issue, const Settings& settings) {
  for (const std::string& label : issue.labels) {
    if (std::ranges::count(settings.skip_labels, lowered(label)) > 0) return "the settings skip the label " + label;
  }
  if (std::ranges::count(settings.skip_types, lowered(issue.type)) > 0)
    return "the settings skip the type " + issue.type;
  if (std::ranges::any_of(settings.skip_titles, [&](const Pattern& title) { return title.matches(issue.title); }))
    return "the settings skip its title";
  return "";
}

bool is_feature_request(const Issue& issue, const Rulebook& book) {
  constexpr std::size_t opening_sentences = 4;  // A crash report may well end in a wish.
  const auto is_marked = [&](std::string_view table) {
    return history::is_listed(book, table, issue.type) ||
           std::ranges::any_of(issue.labels, [&](const auto& label) { return history::is_listed(book, table, label); });
  };
  if (is_marked("bug-label") || history::is_listed(book, "bug-label", issue.title)) return false;
  if (is_marked("request-label") || history::is_listed(book, "request-title", issue.title)) return true;
  std::vector<std::string> sentences = history::sentences_of(issue.opening.body);
  sentences.resize(std::min(sentences.size(), opening_sentences));
  return std::ranges::any_of(sentences,
                             [&](const auto& text) { return history::is_listed(book, "says-request", text); });
}

}  // namespace

Thread read_thread(Tracker& tracker, const IssueId& id) {
  return with_comments(tracker, tracker.issue(id));
}

Thread with_comments(Tracker& tracker, Issue issue) {
  Thread thread{std::move(issue)};
  for (Post& post : tracker.comments(thread.issue.id)) {
    const bool own = has_marker(post.body) && lowered(post.author) == lowered(tracker.own_login());
    (own ? thread.own : thread.others).push_back(std::move(post));
  }
  std::sort(thread.own.begin(), thread.own.end(), [](const Post& a, const Post& b) { return a.id < b.id; });
  return thread;
}

bool has_moved(const Thread& before, const Thread& after) {
  return before.issue.title != after.issue.title || !same_post(before.issue.opening, after.issue.opening) ||
         !std::equal(before.others.begin(), before.others.end(), after.others.begin(), after.others.end(), same_post);
}

std::string marker(const std::string& fingerprint) {
  return "<!-- checkfail-bot 1" + (fingerprint.empty() ? "" : " fingerprint=" + fingerprint) + " -->\n";
}

bool has_marker(std::string_view body) {
  return static_cast<bool>(find_marker(body));
}

bool has_newer_marker(std::string_view body) {
  const Match match = find_marker(body);
  return match && match[1] != "1";
}

std::string fingerprint_in_marker(std::string_view body) {
  const Match match = find_marker(body);
  return match ? std::string(match[2]) : "";
}

bool is_command(std::string_view body) {
  const std::vector<std::string_view> lines = split(trim(body), '\n');
  return trim(lines.front()) == "/checkfail" || trim(lines.back()) == "/checkfail";
}

bool is_bot(const Post& post, const Project& project) {
  return is_declared_bot(post, project.settings) || history::is_listed(project.rules->book, "bot-account", post.author);
}

ResponsePolicy response_policy(const Thread& thread, bool commanded, const Project& project, Tracker& tracker) {
  const Settings& settings = project.settings;
  const Issue& issue = thread.issue;
  if (issue.pull_request) return {"it is a pull request"};
  if (is_bot(issue.opening, project)) return {"a bot opened it"};
  if (issue.locked) return {"it is locked"};
  if (!thread.own.empty() && has_newer_marker(thread.own[0].body))
    return {"its comment is from a newer checkfail-bot; upgrade this one"};
  const Post* word = maintainers_last_word(thread, project, tracker);
  const bool invited = word != nullptr && is_command(word->body);
  if (issue.closed && !(invited && commanded)) return {"it is closed"};
  if (invited) return {"", true};
  if (word != nullptr) return {"a maintainer has answered"};
  if (const std::string reason = why_project_skips(issue, settings); !reason.empty()) return {reason};
  if (is_feature_request(issue, project.rules->book)) return {"it is a feature request"};
  if (thread.own.empty() && days_since(issue.opening.created) >= settings.max_age_days)
    return {"it is older than " + counted(settings.max_age_days, "day")};
  return {};
}

history::IssueHistory read_history(const Thread& thread, const Settings& settings, Tracker& tracker) {
  const Issue& issue = thread.issue;
  history::IssueHistory history{issue.closed, issue.state_reason, issue.labels, issue.opening.author};
  for (const Post& post : thread.others) {
    const bool automatic = is_declared_bot(post, settings) || has_marker(post.body);
    const bool maintainer =
        post.by_maintainer || (issue.closed && !automatic && is_by_maintainer(post, issue, tracker));
    history.comments.push_back({post.author, post.body, post.url, maintainer, automatic});
  }
  if (issue.closed) history.closed_by = tracker.closing_change(issue);
  return history;
}

}  // namespace checkfail::bot
