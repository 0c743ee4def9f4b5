#include "rulebook/rule_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "text/strings.h"

namespace checkfail {

std::vector<RuleFile> read_rule_folder(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<RuleFile> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() != ".toml" || !entry->is_regular_file(error)) continue;
    std::ifstream stream(entry->path(), std::ios::binary);
    if (!stream) throw Error(entry->path().string() + ": cannot open this rule file: " + std::strerror(errno));
    std::ostringstream text;
    text << stream.rdbuf();
    files.push_back({entry->path().string(), text.str()});
  }
  if (error)
    throw Error(fmt::format("{}: cannot read this rule directory: {}; specify a directory of .toml files", folder,
                            error.message()));
  std::sort(files.begin(), files.end(), [](const RuleFile& a, const RuleFile& b) { return a.name < b.name; });
  return files;
}

std::string describe(const Problem& problem, const std::vector<RuleFile>& files) {
  const Place& place = problem.place;
  return fmt::format("{}:{}:{}: {}", files.at(static_cast<std::size_t>(place.file)).name, place.line, place.column,
                     problem.text);
}

std::string point_at(const Problem& problem, const std::vector<RuleFile>& files) {
  const Place& place = problem.place;
  const std::vector<std::string_view> lines = split(files.at(static_cast<std::size_t>(place.file)).text, '\n');
  if (place.line < 1 || static_cast<std::size_t>(place.line) > lines.size()) return "";
  constexpr std::size_t shown = 110;
  const auto column = static_cast<std::size_t>(std::max(place.column, 1) - 1);
  const std::string_view line = trim_end(lines[static_cast<std::size_t>(place.line) - 1]);
  const std::size_t from = std::min(line.size(), column > shown ? column - shown / 2 : 0);
  return fmt::format("  {}\n  {}^\n", line.substr(from, shown), std::string(column - from, ' '));
}

}  // namespace checkfail
