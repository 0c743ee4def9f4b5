#include "bot/answer/project.h"

#include <fmt/format.h>

#include "bot/log.h"
#include "bot/reading.h"
#include "rulebook/loader.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_rule_entries = 100;
const char* const settings_file = ".checkfail-bot.toml";

Rulebook load_with_built_in(std::vector<RuleFile> more, const std::string& note) {
  std::vector<RuleFile> files = built_in_rule_files();
  for (RuleFile& file : files) file.built_in = true;
  for (RuleFile& file : more) files.push_back(std::move(file));
  std::vector<Problem> problems;
  Rulebook book = load_rules(std::move(files), problems);
  if (!problems.empty()) throw Error(describe(problems[0], book.files));
  if (!note.empty()) book.notes.push_back(note);
  return book;
}

std::vector<RuleFile> fetch_rules(Tracker& tracker, const std::string& repository) {
  std::vector<RuleFile> files;
  std::vector<std::string> folders{".checkfail"};
  for (std::size_t next = 0; next < folders.size(); ++next) {
    for (const RepositoryEntry& entry : tracker.folder(repository, folders[next])) {
      if (files.size() + folders.size() > max_rule_entries)
        throw Error(fmt::format(".checkfail/ holds more than {} files; merge some", max_rule_entries));
      if (entry.folder) {
        folders.push_back(entry.path);
      } else if (entry.path.ends_with(".toml")) {
        files.push_back({entry.path, tracker.file(repository, entry.path).value_or("")});
      }
    }
  }
  return files;
}

}  // namespace

Rules::Rules(std::vector<RuleFile> files, const std::string& note)
    : book(load_with_built_in(std::move(files), note)), matcher(make_matcher(book)) {}

Projects::Projects(Tracker& tracker, const Options& options) : tracker_(tracker) {
  for (const std::string& folder : options.rule_folders) {
    const std::vector<RuleFile> files = read_rule_folder(folder);
    if (files.empty()) throw Error(folder + ": this directory has no rule files (*.toml)");
    local_rules_.insert(local_rules_.end(), files.begin(), files.end());
  }
  if (!options.config.empty()) local_settings_ = {options.config, read_whole(options.config, "--config")};
}

std::shared_ptr<Rules> Projects::rules_with(std::vector<RuleFile> files) {
  if (files.empty()) return plain_ ? plain_ : plain_ = std::make_shared<Rules>(local_rules_);
  files.insert(files.end(), local_rules_.begin(), local_rules_.end());
  return std::make_shared<Rules>(std::move(files), "used this repository's rules in .checkfail/");
}

const Project& Projects::open(const std::string& repository, bool fresh) {
  Entry& entry = entries_[repository];
  if (entry.project.rules && !fresh && Clock::now() - entry.fetched < std::chrono::minutes(1)) return entry.project;

  std::vector<RuleFile> files;
  std::optional<RuleFile> settings = local_settings_;
  IssueTemplates templates;
  try {
    files = fetch_rules(tracker_, repository);
    if (const auto text = settings ? std::nullopt : tracker_.file(repository, settings_file))
      settings = {settings_file, *text};
    templates = IssueTemplates(tracker_, repository);
  } catch (const TrackerError& error) {
    // A private repository without such files needs no permission to read them.
    if (error.kind != TrackerError::Kind::refused) throw;
    log(repository + ": its own rules and settings, if it has any, are not used: " + error.what());
  }
  std::string key;
  for (const RuleFile& file : files) key += file.name + '\0' + file.text + '\0';
  Project project{entry.project.rules && key == entry.rules_key ? entry.project.rules : rules_with(std::move(files))};
  if (settings) project.settings = read_settings(*settings, project.rules->book);
  project.templates = std::move(templates);
  entry = {std::move(project), key, Clock::now()};
  return entry.project;
}

}  // namespace checkfail::bot
