#pragma once

#include <string>

#include "bot/answer/project.h"
#include "bot/answer/verdict.h"
#include "bot/options.h"
#include "bot/server/event.h"

namespace checkfail::bot {

// Brings an issue's comment and labels into line with its thread. It keeps nothing between calls that the outcome
// depends on, so a job can be run again at any time. Calls throw Error, and TrackerError among them.
class Responder {
 public:
  Responder(Tracker& tracker, const Options& options);

  void respond(const Job& job);

  // Prints the comment that the report deserves, and logs it if the bot would not post it.
  void show(const IssueId& id);

 private:
  struct Draft {
    Verdict verdict;
    std::string comment;  // Empty to stay silent.
    bool incomplete = false;
  };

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
  std::string true_login_;  // Set once a comment has shown that the token is not whose it was taken to be.
};

}  // namespace checkfail::bot
