#include "cli/github_step.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "model/error.h"
#include "probing/launch/environment.h"
#include "report/console.h"
#include "report/github_report.h"
#include "report/markdown.h"
#include "report/markdown_report.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

// Empty unless exactly one file of the workspace has a path that ends so.
std::string only_file_ending_in(const fs::path& workspace, const std::string& ending) {
  constexpr int max_entries = 200000;
  std::string found;
  std::error_code error;
  fs::recursive_directory_iterator entry(workspace, fs::directory_options::skip_permission_denied, error);
  for (int seen = 0; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.ends_with("-packages")) entry.disable_recursion_pending();
    const bool fits = entry->path().native().ends_with("/" + ending);
    if (++seen > max_entries || (fits && !found.empty())) return "";
    if (fits) found = entry->path();
  }
  return found;
}

std::string path_in_workspace(const std::string& file) {
  std::error_code error;
  const std::string variable = environment_variable("GITHUB_WORKSPACE");
  const fs::path workspace = fs::canonical(variable.empty() ? "." : variable, error);
  const auto inside = [&](const fs::path& path) {
    const fs::path relative = fs::canonical(path, error).lexically_relative(workspace);
    return !error && !relative.empty() && *relative.begin() != ".." && fs::is_regular_file(path, error)
               ? relative.string()
               : "";
  };
  if (fs::exists(file, error)) return inside(file);
  // A relative path is from wherever the job ran, which may be a subdirectory.
  if (const std::string found = fs::path(file).is_relative() ? only_file_ending_in(workspace, file) : "";
      !found.empty())
    return inside(found);
  // In a container or another job the checkout has another root, so the longest ending that names a file is taken.
  std::string rest = file;
  std::ranges::replace(rest, '\\', '/');
  for (std::size_t start = 0; start < rest.size(); start = std::min(rest.find('/', start), rest.size()) + 1) {
    if (std::string found = inside(workspace / rest.substr(start)); !found.empty()) return found;
  }
  return "";
}

void append_to(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::app);
  if (!file.write(text.data(), std::ssize(text)).flush())
    throw Error(fmt::format("{}: cannot write to this file of the runner's", path));
}

}  // namespace

void report_to_github(const Diagnosis& diagnosis) {
  print(github_log(diagnosis, path_in_workspace));
  if (const std::string outputs = environment_variable("GITHUB_OUTPUT"); !outputs.empty())
    append_to(outputs, "\n" + github_outputs(diagnosis));
  const std::string summary = environment_variable("GITHUB_STEP_SUMMARY");
  if (summary.empty()) return;
  // The runner drops a step's whole summary if it is larger, with whatever the step's own command wrote there.
  constexpr std::uintmax_t max_summary_bytes = 1UL << 20U;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(summary, error);
  const std::uintmax_t room = max_summary_bytes - std::min(error ? 0 : size, max_summary_bytes);
  append_to(summary, markdown::shortened("\n" + markdown_report(diagnosis), room));
}

}  // namespace checkfail
