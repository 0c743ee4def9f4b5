#include "bot/answer/duplicates.h"

#include <algorithm>
#include <map>

#include "bot/answer/verdict.h"
#include "bot/log.h"
#include "report/redaction.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_links = 3;
constexpr std::size_t max_words = 10;
constexpr std::size_t max_threads_read = 6;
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

const std::string& fingerprint_of_text(const Issue& issue, const Project& project) {
  std::map<std::size_t, std::string>& known = project.rules->fingerprints;
  if (known.size() > max_remembered) known.clear();
  const auto [entry, added] = known.try_emplace(std::hash<std::string>()(issue.title + '\0' + issue.opening.body));
  if (added)
    entry->second = strong_fingerprint(judge_report(issue.title, {{"issue", issue.opening.body}}, project).diagnosis);
  return entry->second;
}

class Finder {
 public:
  Finder(const IssueId& id, std::string fingerprint, const Project& project, Tracker& tracker)
      : id_(id), fingerprint_(std::move(fingerprint)), project_(project), tracker_(tracker) {}

  // With `marked`, also check the marker of the bot's comment: only that reveals a crash in a comment or attachment.
  void check(const Issue& issue, bool marked) {
    const std::int64_t number = issue.id.number;
    if (issue.pull_request || number >= id_.number || found_.contains(number)) return;
    if (fingerprint_of_text(issue, project_) == fingerprint_ || (marked && has_our_mark(issue)))
      found_[number] = issue.closed;
  }

  void search(const std::vector<std::string>& words, bool marked) {
    tolerate([&] {
      for (const Issue& issue : tracker_.search(id_.repository, words)) check(issue, marked);
    });
  }

  void recheck(std::int64_t number) {
    try {
      check(tracker_.issue({id_.repository, number}), true);
    } catch (const TrackerError& error) {
      if (error.kind != TrackerError::Kind::missing) throw;
    }
  }

  bool satisfied() const { return found_.size() >= max_links; }

  // Closed issues come first, since they hold the answers.
  std::vector<Duplicate> best() const {
    std::vector<Duplicate> all;
    for (const auto& [number, closed] : found_) all.push_back({number, closed});
    std::stable_partition(all.begin(), all.end(), [](const Duplicate& duplicate) { return duplicate.closed; });
    if (all.size() > max_links) all.resize(max_links);
    return all;
  }

 private:
  void tolerate(const std::function<void()>& work) const {
    try {
      work();
    } catch (const TrackerError& error) {
      log(id_.text() + ": the search for earlier issues is incomplete: " + error.what());
    }
  }

  bool has_our_mark(const Issue& issue) {
    if (issue.comments == 0 || ++threads_read_ > max_threads_read) return false;
    const std::vector<Post> posts = tracker_.comments(issue.id);
    return std::any_of(posts.begin(), posts.end(), [&](const Post& post) {
      return fingerprint_in_marker(post.body) == fingerprint_ && lowered(post.author) == lowered(tracker_.own_login());
    });
  }

  const IssueId& id_;
  std::string fingerprint_;
  const Project& project_;
  Tracker& tracker_;
  std::map<std::int64_t, bool> found_;
  std::size_t threads_read_ = 0;
};

}  // namespace

std::vector<Duplicate> find_duplicates(const IssueId& id, const Diagnosis& diagnosis,
                                       const std::vector<std::int64_t>& linked, const Project& project,
                                       Tracker& tracker) {
  const std::string fingerprint = strong_fingerprint(diagnosis);
  if (fingerprint.empty() || !project.settings.link_duplicates || id.number == 1) return {};
  Finder finder(id, fingerprint, project, tracker);
  for (const std::int64_t number : linked) finder.recheck(number);
  const std::vector<std::string> words = phrase_to_seek(*diagnosis.origin);
  if (!finder.satisfied() && !words.empty()) finder.search(words, false);
  if (!finder.satisfied()) finder.search({fingerprint}, true);
  if (!finder.satisfied()) finder.search({}, false);
  return finder.best();
}

}  // namespace checkfail::bot
