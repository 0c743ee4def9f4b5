#include "bot/answer/responder.h"

#include <fmt/format.h>

#include <algorithm>

#include "bot/answer/comment.h"
#include "bot/answer/earlier_issues.h"
#include "bot/answer/labels.h"
#include "bot/answer/retraction.h"
#include "bot/log.h"
#include "report/console.h"
#include "text/strings.h"

namespace checkfail::bot {

Responder::Responder(Tracker& tracker, const Options& options)
    : tracker_(tracker), options_(options), projects_(tracker, options) {}

void Responder::report(const IssueId& id, const std::string& done, const std::string& would) const {
  log(id.text() + ": " + (options_.dry_run ? "would " + would : done));
}

Responder::Draft Responder::draft_for(const Thread& thread, const Project& project, bool invited) {
  std::vector<NamedText> texts = reporters_words(thread);
  Attachments attachments = fetch_attachments(thread, tracker_);
  for (NamedText& text : attachments.texts) texts.push_back(std::move(text));
  for (const std::string& note : attachments.notes) log(thread.issue.id.text() + ": " + note);
  Draft draft{judge_report(thread.issue.title, std::move(texts), project)};
  Verdict& verdict = draft.verdict;
  verdict.diagnosis.notes.insert(verdict.diagnosis.notes.end(), attachments.notes.begin(), attachments.notes.end());

  const bool useful = verdict.worth == Verdict::Worth::answer || verdict.worth == Verdict::Worth::question;
  draft.incomplete = attachments.incomplete && !useful;
  if (project.settings.speak == Settings::Speak::never) {
    verdict.reason = "the project wants labels only";
    return draft;
  }
  const bool speaks = useful || invited || !thread.own.empty();
  std::vector<Duplicate> duplicates;
  if (verdict.worth != Verdict::Worth::muted)
    duplicates = find_duplicates(thread.issue.id, verdict, links_in(thread.own.empty() ? "" : thread.own[0].body),
                                 project, tracker_);
  if (speaks || !duplicates.empty())
    draft.comment = write_comment(verdict, std::move(duplicates), project, options_.about);
  return draft;
}

// With the wrong login the bot would never find its comment again, and would post another on each event.
void Responder::post(const IssueId& id, const std::string& comment) {
  const std::string login = tracker_.own_login();
  if (true_login_.empty()) {
    const Post posted = tracker_.add_comment(id, comment);
    if (posted.author.empty() || lowered(posted.author) == lowered(login)) return;
    true_login_ = posted.author;
    tracker_.delete_comment(id, posted.id);
  }
  throw TrackerError(TrackerError::Kind::refused, fmt::format("the token belongs to {}, not {}; pass --login '{}'",
                                                              true_login_, login, true_login_));
}

// Returns whether it changed anything.
bool Responder::publish(const Thread& thread, const std::string& comment) {
  const IssueId& id = thread.issue.id;
  if (!thread.own.empty() && trim(thread.own[0].body) == trim(comment)) {
    log(id.text() + ": its comment is up to date");
    return false;
  }
  if (options_.dry_run) {
    print(comment);
  } else if (!thread.own.empty()) {
    tracker_.edit_comment(id, thread.own[0].id, comment);
  } else {
    post(id, comment);
  }
  report(id, thread.own.empty() ? "commented" : "edited its comment",
         thread.own.empty() ? "comment" : "edit its comment");
  return !options_.dry_run;
}

void Responder::remove_retracted_words(const Thread& thread, const Project& project) {
  if (thread.own.empty() || has_newer_marker(thread.own[0].body)) return;
  const Attachments attachments = fetch_attachments(thread, tracker_);
  const auto comment = without_retracted_words(thread, attachments.texts, project, options_.about);
  if (!comment) return;
  if (attachments.incomplete) throw TrackerError(TrackerError::Kind::passing, "an attachment could not be fetched");
  publish(thread, *comment);
}

// Two processes can both see no comment and both post one. Both then keep the oldest.
void Responder::remove_twins(const Thread& thread) {
  for (std::size_t i = 1; i < thread.own.size(); ++i) {
    if (!options_.dry_run) tracker_.delete_comment(thread.issue.id, thread.own[i].id);
    report(thread.issue.id, "removed its duplicate comment", "remove its duplicate comment");
  }
}

void Responder::set_labels(const Issue& issue, const Verdict& verdict, const Settings& settings) {
  const LabelPlan plan = plan_labels(issue, verdict, settings, tracker_);
  for (const LabelChange& change : plan.remove) {
    if (!options_.dry_run) tracker_.remove_label(issue.id, change.key);
    report(issue.id, "removed the label " + change.label, "remove the label " + change.label);
  }
  if (plan.add.empty()) return;
  const std::vector<std::string> now = options_.dry_run ? plan.add : tracker_.add_labels(issue.id, plan.add);
  for (const std::string& label : plan.add) {
    const bool stuck =
        std::any_of(now.begin(), now.end(), [&](const auto& has) { return lowered(has) == lowered(label); });
    report(issue.id,
           stuck ? "set the label " + label : "the label " + label + " was not set; create it in the repository",
           "set the label " + label);
  }
}

// A tracker answers for a deleted issue as it does for a token that may not see it, and for a locked one as for a token
// that may not write. Returns what became of the issue, or an empty string if it does not explain a failure.
std::string Responder::what_became_of(const IssueId& id) {
  try {
    return tracker_.issue(id).locked ? "it is locked" : "";
  } catch (const TrackerError& error) {
    if (error.kind != TrackerError::Kind::missing) return "";
  }
  tracker_.search(id.repository, {});  // Throws if the token cannot see the repository's issues.
  return "it was deleted or transferred";
}

void Responder::respond(const Job& job) {
  try {
    update(job);
  } catch (const TrackerError& error) {
    const std::string fate = error.kind == TrackerError::Kind::passing ? "" : what_became_of(job.issue);
    if (fate.empty()) throw;
    log(job.issue.text() + ": skipped: " + fate);
  }
}

void Responder::update(const Job& job) {
  constexpr int max_rounds = 3;
  Thread thread = read_thread(tracker_, job.issue);
  const Project& project = projects_.open(job.issue.repository, job.commanded);
  // A process with an older view of the thread may write last, so each process rereads the thread after writing.
  for (int round = 1; round <= max_rounds; ++round) {
    remove_twins(thread);
    const ResponsePolicy policy = response_policy(thread, job.commanded, project, tracker_);
    if (!policy.stand_down.empty()) {
      remove_retracted_words(thread, project);
      return log(job.issue.text() + ": skipped: " + policy.stand_down);
    }
    const Draft draft = draft_for(thread, project, policy.invited);
    if (draft.incomplete) throw TrackerError(TrackerError::Kind::passing, "an attachment could not be fetched");
    if (draft.comment.empty()) {
      remove_retracted_words(thread, project);
      log(job.issue.text() + ": stays silent: " + draft.verdict.reason);
    }
    const bool wrote = !draft.comment.empty() && publish(thread, draft.comment);
    Thread after = wrote ? read_thread(tracker_, job.issue) : thread;
    const bool overtaken = wrote && after.own.size() > 1 && trim(after.own[0].body) != trim(draft.comment);
    if (!overtaken && !has_moved(thread, after)) {
      if (wrote) remove_twins(after);
      return set_labels(after.issue, draft.verdict, project.settings);
    }
    thread = std::move(after);
  }
}

void Responder::show(const IssueId& id) {
  const Thread thread = read_thread(tracker_, id);
  const Project& project = projects_.open(id.repository, false);
  const ResponsePolicy policy = response_policy(thread, false, project, tracker_);
  const Draft draft = draft_for(thread, project, policy.invited);
  print(draft.comment);
  if (draft.comment.empty()) log(id.text() + ": would stay silent: " + draft.verdict.reason);
  for (const std::string& label : plan_labels(thread.issue, draft.verdict, project.settings, tracker_).add)
    log(id.text() + ": would set the label " + label);
  if (!policy.stand_down.empty()) log(id.text() + ": would be skipped: " + policy.stand_down);
}

}  // namespace checkfail::bot
