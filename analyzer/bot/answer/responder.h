#pragma once

#include <string>

#include "bot/answer/project.h"
#include "bot/answer/verdict.h"
#include "bot/options.h"
#include "bot/server/event.h"

namespace checkfail::bot {

// Updates an issue's comment and labels to match its thread. The outcome depends on no state kept between calls, so a
// job can be rerun at any time. Calls throw Error, including TrackerError.
class Responder {
 public:
  Responder(Tracker& tracker, const Options& options);

  void respond(const Job& job);

  // Prints the comment for this report, and logs the reason if the bot would not post it.
  void show(const IssueId& id);

 private:
  struct Draft {
    Verdict verdict;
    std::string comment;  // Empty to stay silent.
    bool incomplete = false;
  };

  void update(const Job& job);
  std::string what_became_of(const IssueId& id);
  Draft draft_for(const Thread& thread, const Project& project, bool invited);
  void post(const IssueId& id, const std::string& comment);
  bool publish(const Thread& thread, const std::string& comment);
  void remove_retracted_words(const Thread& thread, const Project& project);
  void remove_twins(const Thread& thread);
  void set_labels(const Issue& issue, const Verdict& verdict, const Settings& settings);
  void report(const IssueId& id, const std::string& done, const std::string& would) const;

  Tracker& tracker_;
  const Options& options_;
  Projects projects_;
  std::string true_login_;  // Set once a posted comment shows that the token belongs to another account.
};

}  // namespace checkfail::bot
