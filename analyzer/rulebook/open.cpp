#include "rulebook/open.h"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "rulebook/loader.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

// Returns .checkfail/ in the working directory, or in a parent in the same repository; empty if there is none.
std::string project_folder() {
  std::error_code error;
  fs::path nearest;
  for (fs::path folder = fs::current_path(error); folder.has_relative_path(); folder = folder.parent_path()) {
    if (nearest.empty() && fs::is_directory(folder / ".checkfail", error)) nearest = folder / ".checkfail";
    if (fs::exists(folder / ".git", error)) return nearest.empty() ? "" : fs::relative(nearest, error).string();
  }
  return fs::is_directory(".checkfail", error) ? ".checkfail" : "";
}

// As in git, root under sudo also owns what the user who called sudo owns.
bool is_own(const fs::path& path) {
  const char* sudo = geteuid() == 0 ? std::getenv("SUDO_UID") : nullptr;
  const auto owns = [&](uid_t owner) { return owner == geteuid() || (sudo != nullptr && to_integer(sudo) == owner); };
  struct stat link {};
  struct stat target {};
  return lstat(path.c_str(), &link) == 0 && owns(link.st_uid) &&
         (stat(path.c_str(), &target) != 0 || owns(target.st_uid));
}

// Returns the first path that another user owns, among the project directory, the rule directory and its contents;
// empty if there is none.
std::string first_foreign(const fs::path& rules) {
  std::error_code error;
  for (const fs::path& path : {fs::absolute(rules, error).lexically_normal().parent_path(), rules}) {
    if (!is_own(path)) return path;
  }
  for (fs::recursive_directory_iterator entry(rules, error), end; !error && entry != end; entry.increment(error)) {
    if (!is_own(entry->path())) return entry->path();
  }
  return "";
}

}  // namespace

RuleFiles all_rule_files(const std::vector<std::string>& folders) {
  // For developing the built-in rules: read them from a checkout, with no need to rebuild.
  const char* checkout = std::getenv("CHECKFAIL_RULES");
  RuleFiles all{checkout != nullptr ? read_rule_folder(checkout) : built_in_rule_files()};
  for (RuleFile& file : all.files) file.built_in = true;

  std::set<fs::path> read;
  const auto add = [&](std::vector<RuleFile> files, bool trusted) {
    const std::size_t before = all.files.size();
    for (RuleFile& file : files) {
      file.trusted = trusted;
      if (read.insert(fs::weakly_canonical(file.name)).second) all.files.push_back(std::move(file));
    }
    return all.files.size() > before;
  };
  const std::string project = project_folder();
  bool project_given = false;
  for (const std::string& folder : folders) {
    std::error_code ignored;
    project_given = project_given || fs::equivalent(folder, project, ignored);
    std::vector<RuleFile> files = read_rule_folder(folder);
    if (files.empty()) throw Error(folder + ": this directory has no rule files; their names must end in .toml");
    add(std::move(files), true);
  }
  if (project.empty() || project_given) return all;

  if (const std::string foreign = first_foreign(project); !foreign.empty()) {
    all.refusal =
        fmt::format("the rules in {} were not used, since another user owns {}; if you trust them, add --rules {}",
                    project, foreign, shell_quote(project));
  } else if (add(read_rule_folder(project), false)) {
    all.project = project;
  }
  return all;
}

Rulebook open_rulebook(const std::vector<std::string>& folders) {
  RuleFiles all = all_rule_files(folders);
  std::vector<Problem> problems;
  Rulebook book = load_rules(std::move(all.files), problems);
  if (!problems.empty()) throw Error(describe(problems[0], book.files));
  if (!all.refusal.empty()) book.notes.push_back(all.refusal);
  if (!all.project.empty()) {
    book.notes.push_back("used the project's rules in " + all.project +
                         ", which run no probes and try no fixes unless you pass that directory with --rules");
  }
  return book;
}

}  // namespace checkfail
