#include "bot/answer/thread.h"

#include <algorithm>
#include <ctime>
#include <set>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail::bot {
namespace {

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

// Returns the latest comment in which a maintainer answers or runs /checkfail, or null. A maintainer's replies on their
// own report are not answers.
const Post* maintainers_last_word(const Thread& thread, const Settings& settings, Tracker& tracker) {
  std::set<std::string> outsiders;
  for (auto post = thread.others.rbegin(); post != thread.others.rend(); ++post) {
    const bool reporting = post->author == thread.issue.opening.author && !is_command(post->body);
    const bool automatic = is_bot(*post, settings) || has_marker(post->body);
    if (reporting || automatic || post->author.empty() || outsiders.contains(post->author)) continue;
    if (post->by_maintainer || tracker.is_maintainer(thread.issue.id.repository, post->author)) return &*post;
    outsiders.insert(post->author);
  }
  return nullptr;
}

}  // namespace

Thread read_thread(Tracker& tracker, const IssueId& id) {
  Thread thread{tracker.issue(id)};
  for (Post& post : tracker.comments(id)) {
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

bool is_bot(const Post& post, const Settings& settings) {
  static const Pattern usual_name(R"(\[bot\]$|(?:^|[-_.])(?:ro)?bot$|^(?:renovate|dependabot)$)");
  const std::string login = lowered(post.author);
  return post.by_bot || usual_name.matches(login) ||
         std::any_of(settings.bots.begin(), settings.bots.end(),
                     [&](const std::string& name) { return lowered(name) == login; });
}

ResponsePolicy response_policy(const Thread& thread, bool commanded, const Settings& settings, Tracker& tracker) {
  const Issue& issue = thread.issue;
  if (issue.pull_request) return {"it is a pull request"};
  if (is_bot(issue.opening, settings)) return {"a bot opened it"};
  if (issue.locked) return {"it is locked"};
  if (!thread.own.empty() && has_newer_marker(thread.own[0].body))
    return {"its comment is from a newer checkfail-bot; upgrade this one"};
  const Post* word = maintainers_last_word(thread, settings, tracker);
  const bool invited = word != nullptr && is_command(word->body);
  if (issue.closed && !(invited && commanded)) return {"it is closed"};
  if (invited) return {"", true};
  if (word != nullptr) return {"a maintainer has answered"};
  if (thread.own.empty() && days_since(issue.opening.created) >= settings.max_age_days)
    return {"it is older than " + counted(settings.max_age_days, "day")};
  return {};
}

}  // namespace checkfail::bot
