#include "bot/answer/duplicates.h"

#include <algorithm>
#include <map>
#include <set>

#include "bot/log.h"
#include "report/redaction.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_links = 3;
constexpr std::size_t max_words = 10;
constexpr std::size_t max_threads_read = 10;
constexpr std::size_t max_remembered = 100000;

// The longest run of plain words in the error. Numbers and paths differ between reports, and anything else could be
// a search operator.
std::vector<std::string> phrase_to_seek(const Event& origin) {
  static const Pattern plain(R"(^['"`(]?([A-Za-z_]{1,40})['"`)]?[.,:;!]?$)");
  const std::string message = collapse_space(redact(first_line(origin)));
  std::vector<std::string> best;
  std::vector<std::string> run;
  for (const std::string_view piece : split(message, ' ')) {
    const Match word = plain.find(piece);
    if (!word) run.clear();
    if (word && run.size() < max_words) run.emplace_back(word[1]);
    if (join(run, " ").size() > join(best, " ").size()) best = run;
  }
  return best;
}

// A release that rewords a message keeps the function that raises it, and the names in it.
std::vector<std::string> name_to_seek(const history::CrashKey& crash) {
  static const Pattern plain(R"(^\w{6,60}$)");
  std::vector<std::string> names(crash.names.begin(), crash.names.end());
  if (!crash.sites.empty()) names.push_back(crash.sites[0].substr(crash.sites[0].rfind(':') + 1));
  std::erase_if(names, [](const std::string& name) { return !plain.matches(name); });
  if (names.empty()) return {};
  return {*std::ranges::max_element(names, {}, &std::string::size)};
}

const history::CrashKey& opening_crash(const Issue& issue, const Project& project) {
  std::map<std::size_t, history::CrashKey>& known = project.rules->crashes;
  if (known.size() > max_remembered) known.clear();
  const std::string text = issue.title + '\0' + project.templates.remove_from(issue.opening.body);
  const auto [entry, added] = known.try_emplace(std::hash<std::string>()(text));
  if (added) entry->second = judge_report(issue.title, {{"issue", issue.opening.body}}, project).crash;
  return entry->second;
}

class Finder {
 public:
  Finder(const IssueId& id, const history::CrashKey& crash, const Project& project, Tracker& tracker)
      : id_(id), crash_(crash), project_(project), tracker_(tracker) {}

  // With `in_replies`, the search has hinted that the crash may be in a reply or an attachment.
  void check(const Issue& issue, bool in_replies) {
    const std::int64_t number = issue.id.number;
    if (issue.pull_request || number >= id_.number || found_.contains(number)) return;
    const bool opens_with_it = history::same_crash(opening_crash(issue, project_), crash_);
    if (opens_with_it) found_[number] = {number, issue.closed};
    const bool worth_reading = opens_with_it ? issue.closed : in_replies && issue.comments > 0;
    std::set<std::int64_t>& read = opens_with_it ? read_for_resolution_ : read_for_crash_;
    if (worth_reading && read.size() < max_threads_read && read.insert(number).second)
      check_thread(issue, opens_with_it);
  }

  void search(const std::vector<std::string>& words) {
    try {
      for (const Issue& issue : tracker_.search(id_.repository, words)) {
        if (!satisfied()) check(issue, !words.empty());
      }
    } catch (const TrackerError& error) {
      log(id_.text() + ": the search for earlier issues is incomplete: " + error.what());
    }
  }

  void recheck(std::int64_t number) {
    try {
      check(tracker_.issue({id_.repository, number}), true);
    } catch (const TrackerError& error) {
      if (error.kind != TrackerError::Kind::missing) throw;
    }
  }

  bool satisfied() const {
    return found_.size() >= max_links &&
           std::ranges::any_of(found_, [](const auto& entry) { return entry.second.resolution.has_value(); });
  }

  // Of several solutions the latest leads, since an older one may be out of date.
  std::vector<Duplicate> best() const {
    std::vector<Duplicate> all;
    all.reserve(found_.size());
    for (const auto& entry : found_) all.push_back(entry.second);
    std::ranges::sort(all, {}, [](const Duplicate& it) {
      return std::tuple(!it.resolution, !it.closed, it.resolution ? -it.number : it.number);
    });
    if (all.size() > max_links) all.resize(max_links);
    return all;
  }

 private:
  void check_thread(const Issue& issue, bool opens_with_it) {
    const Thread thread = with_comments(tracker_, issue);
    const Verdict latest = judge_report(issue.title, reporters_words(thread), project_);
    const bool marked = !crash_.fingerprint.empty() && !thread.own.empty() &&
                        fingerprint_in_marker(thread.own[0].body) == crash_.fingerprint;
    // Replies are full of logs with incidental error lines, so there only an error that stops a program counts.
    const bool in_reply =
        history::same_crash(latest.crash, crash_) && latest.diagnosis.origin->kind <= EventKind::exception;
    // Where the thread moved on to another error, what closed it solved that one.
    const bool ends_with_it = marked || in_reply || (opens_with_it && !latest.error_changed);
    if (!ends_with_it) return;
    Duplicate& duplicate = found_[issue.id.number] = {issue.id.number, issue.closed};
    duplicate.resolution =
        history::resolution_of(read_history(thread, project_.settings, tracker_), project_.rules->book);
  }

  const IssueId& id_;
  const history::CrashKey& crash_;
  const Project& project_;
  Tracker& tracker_;
  std::map<std::int64_t, Duplicate> found_;
  std::set<std::int64_t> read_for_resolution_;
  std::set<std::int64_t> read_for_crash_;
};

}  // namespace

std::vector<Duplicate> find_duplicates(const IssueId& id, const Verdict& verdict,
                                       const std::vector<std::int64_t>& linked, const Project& project,
                                       Tracker& tracker) {
  const history::CrashKey& crash = verdict.crash;
  // A crash that says too little to match itself matches no other.
  if (!project.settings.link_duplicates || id.number == 1 || !history::same_crash(crash, crash)) return {};
  Finder finder(id, crash, project, tracker);
  for (const std::int64_t number : linked) finder.recheck(number);
  const std::vector<std::string> marker =
      crash.fingerprint.empty() ? std::vector<std::string>() : std::vector{crash.fingerprint};
  for (const auto& words : {phrase_to_seek(*verdict.diagnosis.origin), marker, name_to_seek(crash)}) {
    if (!finder.satisfied() && !words.empty()) finder.search(words);
  }
  if (!finder.satisfied()) finder.search({});
  return finder.best();
}

}  // namespace checkfail::bot
