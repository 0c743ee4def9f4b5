#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bot/answer/issue_templates.h"
#include "bot/answer/settings.h"
#include "bot/options.h"
#include "bot/tracker/tracker.h"
#include "collect/collector.h"
#include "history/same_crash.h"

namespace checkfail::bot {

// The built-in rules plus `files`. Every diagnosis made with them includes `note`. Throws Error for an invalid rule.
struct Rules {
  explicit Rules(std::vector<RuleFile> files, const std::string& note = "");

  const Rulebook book;
  const Matcher matcher;
  std::map<std::size_t, history::CrashKey> crashes;  // Of earlier issues, keyed by a hash of their text.
};

inline bool is_projects_own(const Place& rule, const Rulebook& book) {
  return !book.files[static_cast<std::size_t>(rule.file)].built_in;
}

struct Project {
  std::shared_ptr<Rules> rules;
  Settings settings;
  IssueTemplates templates;
};

// Loads each repository's rules and settings from its default branch, through the tracker. The working directory is
// never read: in CI it may contain an untrusted pull request.
class Projects {
 public:
  Projects(Tracker& tracker, const Options& options);  // Throws Error for a bad --config or --rules.

  // Returns the project, cached for a minute unless `fresh` is set. Throws Error.
  const Project& open(const std::string& repository, bool fresh);

 private:
  struct Entry {
    Project project;
    std::string rules_key;
    Clock::time_point fetched;
  };

  std::shared_ptr<Rules> rules_with(std::vector<RuleFile> files);

  Tracker& tracker_;
  std::vector<RuleFile> local_rules_;
  std::optional<RuleFile> local_settings_;
  std::shared_ptr<Rules> plain_;  // Shared by the projects that have no rules of their own.
  std::map<std::string, Entry> entries_;
};

}  // namespace checkfail::bot
