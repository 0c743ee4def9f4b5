#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bot/answer/settings.h"
#include "bot/options.h"
#include "bot/tracker/tracker.h"
#include "collect/collector.h"

namespace checkfail::bot {

// The built-in rules and these. Every diagnosis made with them carries the note. Throws Error.
struct Rules {
  explicit Rules(std::vector<RuleFile> files, const std::string& note = "");

  const Rulebook book;
  const Matcher matcher;
  std::map<std::size_t, std::string> fingerprints;  // Of earlier issues, by a hash of their text.
};

struct Project {
  std::shared_ptr<Rules> rules;
  Settings settings;
};

// Takes each repository's rules and settings from its default branch, through the tracker. The working folder is never
// read: in CI it may hold anybody's pull request.
class Projects {
 public:
  Projects(Tracker& tracker, const Options& options);  // Throws Error for a bad --config or --rules.

  // What was fetched in the last minute is used again, unless `fresh`. Throws Error.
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
