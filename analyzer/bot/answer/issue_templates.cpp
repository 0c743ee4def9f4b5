#include "bot/answer/issue_templates.h"

#include <algorithm>

#include "text/strings.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_templates = 12;

// Calls `visit` with each line and its pair. Blank lines and fences are in every report, so theirs is empty.
void each_pair(std::string_view text, const std::function<void(std::string_view, const std::string&)>& visit) {
  std::string_view before;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view bare = trim(line);
    const bool counts = !bare.empty() && !bare.starts_with("```");
    visit(line, counts ? std::string(before).append("\n").append(bare) : "");
    if (counts) before = bare;
  }
}

}  // namespace

IssueTemplates::IssueTemplates(Tracker& tracker, const std::string& repository) {
  std::vector<std::string> paths;
  for (const std::string folder : {".github", ".gitea"}) {
    for (const RepositoryEntry& entry : tracker.folder(repository, folder)) {
      if (!lowered(entry.path).starts_with(folder + "/issue_template")) continue;
      for (const RepositoryEntry& file : entry.folder ? tracker.folder(repository, entry.path) : std::vector{entry}) {
        if (!file.folder && paths.size() < max_templates) paths.push_back(file.path);
      }
    }
  }
  for (const std::string& path : paths) {
    each_pair(tracker.file(repository, path).value_or(""), [&](std::string_view /*line*/, const std::string& pair) {
      if (!pair.empty()) pairs_.insert(pair);
    });
  }
}

std::string IssueTemplates::remove_from(std::string_view text) const {
  if (pairs_.empty()) return std::string(text);
  std::string rest;
  std::string unchanged;  // The lines of this block since the last that no template has.
  each_pair(std::string(text) + "\n", [&](std::string_view line, const std::string& pair) {
    // Without its delimiter, an HTML comment would swallow the report.
    if (pairs_.contains(pair) && !contains(line, "<!--") && !contains(line, "-->")) {
      unchanged.append(line).push_back('\n');
      return;
    }
    rest += pair.empty() ? std::string(static_cast<std::size_t>(std::ranges::count(unchanged, '\n')), '\n') : unchanged;
    rest.append(line).push_back('\n');
    unchanged.clear();
  });
  return rest;
}

}  // namespace checkfail::bot
