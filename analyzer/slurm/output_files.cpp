#include "slurm/output_files.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// Wildcards in a path: for a task's, node's or step's number, and for a host's name.
constexpr char any_number = '\0';
constexpr char any_host = '\x1f';
constexpr std::int64_t max_padding = 10;
constexpr std::int64_t file_clock_slack = 30;

// Replaces the letters that have a meaning, and keeps the others as they are written, as Slurm does.
std::string fill_pattern(const std::string& pattern, const Values& meanings) {
  static const Pattern symbol(R"(%(\d*)(.))");
  std::string path;
  std::size_t done = 0;
  for (Match match = symbol.find(pattern); match; match = symbol.find(pattern, match.end())) {
    const auto meaning = meanings.find(match[2]);
    if (meaning == meanings.end()) continue;
    const std::string& value = meaning->second;
    // A name is not padded, even if it is all digits. Of "128.0", the job's number is.
    const std::size_t digits =
        contains("NSux", match[2]) ? 0 : std::min(value.find_first_not_of("0123456789"), value.size());
    const std::string_view written = match[1].substr(std::min(match[1].find_first_not_of('0'), match[1].size()));
    const auto width = static_cast<std::size_t>(std::min(to_integer(written).value_or(0), max_padding));
    path.append(pattern, done, match.begin() - done);
    path.append(digits > 0 && width > digits ? width - digits : 0, '0').append(value);
    done = match.end();
  }
  return path + pattern.substr(done);
}

Values batch_meanings(Values& fields, const JobRecord& job) {
  const std::string task = fields["ArrayTaskId"].empty() ? "4294967294" : fields["ArrayTaskId"];
  Values meanings{{"%", "%"},
                  {"A", fields["ArrayJobId"].empty() ? job.id : fields["ArrayJobId"]},
                  {"a", task},
                  {"b", task.substr(task.size() - 1)},
                  {"J", job.id},
                  {"j", job.id},
                  {"N", !fields["BatchHost"].empty() || job.nodes.empty() ? fields["BatchHost"] : job.nodes[0]},
                  {"n", "0"},
                  {"r", std::to_string(job.restarts)},
                  {"s", "batch"},
                  {"t", "0"},
                  {"u", fields["User"]},
                  {"x", fields["JobName"]}};
  if (!fields["SLUID"].empty()) meanings["S"] = fields["SLUID"];
  return meanings;
}

// Returns the files that match the path's wildcards, except those that an earlier job left.
std::vector<std::string> matching_files(const std::string& path, std::int64_t job_start) {
  std::string wildcards;
  std::string exact;
  for (const char c : path) {
    if (c == any_number || c == any_host) {
      wildcards += '*';
      exact += c == any_number ? R"(\d+)" : R"([\w-]+)";
      continue;
    }
    if (contains(R"(*?[]\.+^$(){}|)", {&c, 1})) {
      wildcards += '\\';
      exact += '\\';
    }
    wildcards += c;
    exact += c;
  }
  const Pattern whole("^" + exact + "$");
  std::vector<std::string> files;
  glob_t found{};
  glob(wildcards.c_str(), 0, nullptr, &found);
  for (const char* name : std::span(found.gl_pathv, found.gl_pathc)) {
    struct stat file {};
    if (whole.matches(name) && stat(name, &file) == 0 && file.st_mtime + file_clock_slack >= job_start)
      files.emplace_back(name);
  }
  globfree(&found);
  return files;
}

// Older releases put the host's name for %N, which need not be the node's. Any name will do if the pattern has the
// job's number, since no other job's file can then match.
std::vector<std::string> files_of_any_host(const std::filesystem::path& folder, const std::string& pattern,
                                           Values meanings, std::int64_t job_start) {
  static const Pattern names_job(R"(%\d*[jJ])");
  if (!names_job.matches(pattern)) return {};
  meanings["N"] = std::string(1, any_host);
  return matching_files(folder / fill_pattern(pattern, meanings), job_start);
}

}  // namespace

std::vector<std::string> output_files(const std::string& pattern, Values fields, const JobRecord& job) {
  static const Pattern backslash(R"(\\)");
  static const Pattern from_srun(R"(^(?:\S*/)?srun )");
  const std::filesystem::path folder = fields["WorkDir"];
  if (contains(pattern, "\\")) return {folder / backslash.replace_all(pattern, "")};
  Values meanings = batch_meanings(fields, job);
  const std::string expected = folder / fill_pattern(pattern, meanings);

  // Without a batch script, each node or task can have a file.
  if (from_srun.matches(fields["SubmitLine"])) {
    meanings["n"] = meanings["s"] = meanings["t"] = std::string(1, any_number);
    meanings["J"] = job.id + "." + any_number;
    std::vector<std::string> files;
    std::string previous;
    for (const std::string& node : job.nodes) {
      meanings["N"] = node;
      const std::string path = folder / fill_pattern(pattern, meanings);
      if (path != previous) std::ranges::move(matching_files(path, job.start), std::back_inserter(files));
      previous = path;
    }
    if (files.empty()) files = files_of_any_host(folder, pattern, meanings, job.start);
    return files.empty() ? std::vector{expected} : files;
  }

  // A release keeps the letters that it does not know yet: %r and %S came in 25.11, and %b before them. And what
  // scontrol prints may be expanded already, with a percent sign that is part of the name.
  for (const std::string_view unknown : {"", "rS", "b", "%AaJjNnstux"}) {
    for (const char letter : unknown) meanings.erase(std::string(1, letter));
    const std::string path = folder / fill_pattern(pattern, meanings);
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored)) return {path};
  }
  const std::vector<std::string> files = files_of_any_host(folder, pattern, batch_meanings(fields, job), job.start);
  return files.empty() ? std::vector{expected} : files;
}

}  // namespace checkfail
