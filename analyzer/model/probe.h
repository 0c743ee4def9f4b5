#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace checkfail {

enum class ProbeStatus { passed, failed, crashed, timed_out, skipped };

std::string_view name_of(ProbeStatus status);
std::optional<ProbeStatus> probe_status_named(std::string_view name);

// Changes to a process's environment. Nothing unsets a variable, which is not the same as an empty value.
using VariableChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// The variables that decide which libraries, packages and cards a process gets.
inline constexpr std::array loader_variables{"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "PYTHONPATH", "PYTHONHOME",
                                             "PYTHONNOUSERSITE"};

// One way to learn about a framework's build from an installed file. See docs/rules.md.
struct BuildCheck {
  std::string file;
  std::string pattern;
  std::string needs;
  std::string section;
  Values observe;
};

// Where a framework's files are, and what they reveal.
struct FrameworkFiles {
  std::string id;
  std::vector<BuildCheck> checks;
  std::vector<std::string> loaders;   // Its libraries that open CUDA's; their RPATH and RUNPATH apply.
  std::vector<std::string> preloads;  // Folders that it loads CUDA libraries from by itself.
};

struct ProbeRequest {
  std::string id;
  Values arguments;
  VariableChanges environment;
  std::vector<FrameworkFiles> frameworks;  // The crash's framework, or all of them when there is no crash.
};

struct ProbeResult {
  std::string id;
  ProbeStatus status = ProbeStatus::skipped;
  Values observations;
  std::string detail;
};

// Failed, crashed or timed out.
bool went_wrong(const ProbeResult& result);

// The place where probes ran.
struct Environment {
  std::string description;  // "the conda environment tf".
  std::string python;
  std::string program;
  std::string library_path;  // LD_LIBRARY_PATH.
  std::string host;
  std::string os;                        // "debian 12".
  std::string via;                       // The command prefix that reaches it; empty on this machine.
  VariableChanges variables;             // Where its own differ from checkfail's.
  std::string node;                      // The scheduler's name for the host, inside a job.
  std::vector<std::string> import_path;  // The interpreter's standard library and site-packages, if it was asked.
};

// How the tested environment relates to the one that crashed.
enum class EnvironmentMatch {
  not_probed,
  same,       // Probes count.
  unknown,    // Probes are shown, and move nothing.
  elsewhere,  // Probes are skipped, or set aside if they were saved.
};

struct ProbeReport {
  Environment environment;
  std::string time;
  EnvironmentMatch match = EnvironmentMatch::not_probed;
  std::string reason;  // Why the match is `elsewhere`.
  std::vector<ProbeResult> results;
  std::vector<std::string> notes;  // About the rules, in a report that has no log.
};

}  // namespace checkfail
