#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>

#include "library_probes.h"
#include "paths.h"
#include "python/inventory_reader.h"

namespace probe {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

constexpr std::size_t max_entries_tried = 8;

struct ImportResult {
  bool finished = false;
  std::string error;  // Empty if it worked.
};

// The working directory is taken off the path, since its files may have come with a cloned repository.
ImportResult import_module(const std::string& module, Deadline deadline) {
  const auto left = std::chrono::duration_cast<std::chrono::seconds>(deadline - Deadline::clock::now()).count();
  if (left < 1) return {};
  announce("import " + module);
  setenv("CHECKFAIL_MODULE", module.c_str(), 1);
  setenv("CHECKFAIL_SECONDS", std::to_string(left).c_str(), 1);
  const char* command = R"sh(exec "$CHECKFAIL_PYTHON" -B -c 'import os, sys
sys.path[:] = [folder for folder in sys.path if folder]
import signal
signal.alarm(int(os.environ["CHECKFAIL_SECONDS"]))
try:
    __import__(os.environ["CHECKFAIL_MODULE"])
except BaseException as error:
    os.write(1, ("\n=%s: %s\n" % (type(error).__name__, " ".join(str(error).split())[:300])).encode("utf-8", "replace"))
os._exit(0)' 3>&- 2>/dev/null)sh";
  FILE* output = popen(command, "r");
  if (output == nullptr) return {};
  ImportResult result{true};
  std::array<char, 8192> line{};
  while (std::fgets(line.data(), line.size(), output) != nullptr) {
    const std::string text = line.data();
    if (text.starts_with('=') && text.find(": ") != std::string::npos) result.error = text.substr(1, text.size() - 2);
  }
  const int status = pclose(output);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) return {};
  if (WIFSIGNALED(status)) result.error = strsignal(WTERMSIG(status));
  if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
    result.error = "exit status " + std::to_string(WEXITSTATUS(status));
  return result;
}

bool works_with(const char* name, const std::string& value, const std::string& module, Deadline deadline) {
  const std::string before = variable(name);
  const auto set = [&](const std::string& text) { text.empty() ? unsetenv(name) : setenv(name, text.c_str(), 1); };
  set(value);
  const ImportResult result = import_module(module, deadline);
  set(before);
  return result.finished && result.error.empty();
}

// Looks for one entry of a search path, or else a whole variable, without which the import works.
void find_culprit(const std::string& module, const Installation& installation, Deadline deadline) {
  const auto blame = [](const char* name, const std::string& entry, const std::string& remedy) {
    observe("imports.variable", name);
    observe("imports.drop", entry);
    observe("imports.remedy", remedy);
  };
  for (const char* name : {"LD_PRELOAD", "PYTHONPATH", "LD_LIBRARY_PATH"}) {
    std::string list = variable(name);
    if (std::string_view(name) == "LD_PRELOAD") std::ranges::replace(list, ' ', ':');
    const std::vector<std::string> entries = split(list, ':');
    for (std::size_t i = 0; i < std::min(entries.size(), max_entries_tried); ++i) {
      std::vector<std::string> rest = entries;
      std::erase(rest, entries[i]);
      if (works_with(name, join(rest, ":"), module, deadline)) return blame(name, entries[i], join(rest, ":"));
    }
    if (entries.size() > 1 && works_with(name, "", module, deadline)) return blame(name, list, "");
  }
  const auto is_users = [](const std::string& folder) { return folder.find("/.local/lib/") != std::string::npos; };
  const auto user_site = std::ranges::find_if(installation.import_path(), is_users);
  if (user_site != installation.import_path().end() && works_with("PYTHONNOUSERSITE", "1", module, deadline))
    blame("PYTHONNOUSERSITE", *user_site, "1");
}

bool has_outside_paths(const Installation& installation) {
  return !(variable("LD_PRELOAD") + variable("PYTHONPATH") + variable("LD_LIBRARY_PATH")).empty() ||
         join(installation.import_path(), ":").find("/.local/lib/") != std::string::npos;
}

}  // namespace

Verdict imports(const Request& request) {
  if (request.python.empty()) return skipped("there is no Python to test");
  const Deadline deadline =
      Deadline::clock::now() + std::chrono::seconds(request.seconds > 0 ? request.seconds : 600) * 9 / 10;
  const Installation installation(request);
  if (installation.unreadable()) return skipped(request.python + " did not report where its packages are");
  const std::string only = request.argument("only");
  // After a crash the failure is known, and only what puts it right is of interest.
  if (!only.empty() && !has_outside_paths(installation))
    return skipped("no variable brings in libraries or packages from elsewhere");

  const std::vector<InstalledDistribution> all = read_distributions(installation);
  std::vector<std::string> imported;
  for (const std::string& module : split(request.argument("modules"), ' ')) {
    const auto provides_it = [&](const InstalledDistribution& one) {
      return std::ranges::count(one.modules, module) > 0;
    };
    if ((!only.empty() && module != only) || std::ranges::none_of(all, provides_it)) continue;
    const ImportResult result = import_module(module, deadline);
    if (!result.finished) return skipped("`import " + module + "` did not finish in time; raise --probe-timeout");
    if (!result.error.empty()) {
      observe("imports.module", module);
      observe("imports.error", result.error);
      find_culprit(module, installation, deadline);
      return failed("`import " + module + "` fails: " + result.error);
    }
    imported.push_back(module);
  }
  return imported.empty() ? skipped("none of the packages that it imports is installed")
                          : passed("imported " + join(imported, ", "));
}

}  // namespace probe
