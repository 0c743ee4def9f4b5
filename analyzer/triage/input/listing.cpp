#include "triage/input/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_set>

#include "search/pattern.h"

namespace checkfail::triage {
namespace {

namespace fs = std::filesystem;

class Lister {
 public:
  void add_path(const std::string& path) {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(path, ignored);
    const std::string identity = path == "-" || real.empty() ? path : real.string();
    if (path != "-" && fs::is_directory(path, ignored)) return add_folder(path, identity);
    add_file(path, identity, path != "-" && fs::is_regular_file(path, ignored));
  }

  std::vector<Input> take() {
    for (Input& input : inputs_) sort_job_files(input.job_files);
    return std::move(inputs_);
  }

 private:
  void add_file(const std::string& path, const std::string& identity, bool plain) {
    if (!seen_.insert(identity).second) return;
    const std::optional<std::string> job = job_of(path);
    if (!job) return inputs_.push_back({.name = path, .plain_file = plain});
    const auto [entry, fresh] = jobs_.emplace(*job, inputs_.size());
    if (fresh) inputs_.push_back({*job});
    inputs_[entry->second].job_files.push_back(path);
  }

  // `identity` is the canonical path, which detects a directory that is reached twice or through a symlink loop.
  void add_folder(const std::string& folder, const std::string& identity) {
    if (!seen_.insert(identity).second) return;
    enum class Kind { file, subfolder, link };
    std::vector<std::pair<std::string, Kind>> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      std::error_code ignored;
      std::string name = entry->path().filename().string();
      if (name.starts_with('.')) continue;
      if (entry->is_symlink(ignored)) {
        if (!entry->is_other(ignored)) entries.emplace_back(std::move(name), Kind::link);
      } else if (!entry->is_other(ignored)) {  // A pipe or a device might never end.
        entries.emplace_back(std::move(name), entry->is_directory(ignored) ? Kind::subfolder : Kind::file);
      }
    }
    if (error) inputs_.push_back({.name = folder, .problem = folder + ": cannot list it: " + error.message()});
    std::sort(entries.begin(), entries.end());
    const std::string prefix = folder == "." ? "" : folder.ends_with('/') ? folder : folder + "/";
    const std::string real_prefix = identity + "/";
    for (const auto& [name, kind] : entries) {
      const std::string path = name == "-" && prefix.empty() ? "./-" : prefix + name;
      std::error_code ignored;
      if (kind == Kind::file) add_file(path, real_prefix + name, true);
      if (kind == Kind::subfolder) add_folder(path, real_prefix + name);
      // A symlink to a directory ("latest", a data set) can lead anywhere, and is followed only when it is named.
      if (kind == Kind::link && !fs::is_directory(path, ignored)) add_path(path);
    }
  }

  std::vector<Input> inputs_;
  std::map<std::string, std::size_t> jobs_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

std::vector<Input> list_inputs(const std::vector<std::string>& paths) {
  Lister lister;
  for (const std::string& path : paths) lister.add_path(path);
  return lister.take();
}

// torchrun writes RUN/attempt_0/3/stderr.log, Paddle's launcher workerlog.3, and Open MPI rank.3/stderr. A rank must
// be the whole name: lora_rank_8.log and lora_rank_16.log are two runs.
std::optional<std::string> job_of(std::string_view path) {
  static const Pattern ranked(R"((?:^|/)(?:attempt_\d+/\d+/[^/]+|)"
                              R"((?P<stem>workerlog\.|rank[._-]?)\d+(?:(?:\.[a-z]+)*|/std(?:out|err)[.a-z]*))$)");
  // Ray and Weights & Biases keep all of a run's logs in a directory that is named for it.
  static const Pattern run_folder(
      R"(^(?:.*/)?(?:session_\d{4}-\d\d-\d\d_[\d_-]+|(?:offline-)?run-\d{8}_\d{6}-[\w-]+)/)");
  if (const Match run = run_folder.find(path)) return std::string(path.substr(0, run.end() - 1));
  const Match match = ranked.find(path);
  if (!match) return std::nullopt;
  const std::string folder(path.substr(0, match.begin()));
  if (match.named("stem").empty()) return folder.empty() ? "." : folder;
  return fmt::format("{}{}{}*", folder, folder.empty() ? "" : "/", match.named("stem"));
}

void sort_job_files(std::vector<std::string>& paths) {
  std::sort(paths.begin(), paths.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
}

}  // namespace checkfail::triage
