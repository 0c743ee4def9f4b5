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

// Changes to a process's environment. std::nullopt unsets a variable; an empty string sets it to empty.
using VariableChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// The variables that decide which libraries, packages and GPUs a process gets.
inline constexpr std::array loader_variables{"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "PYTHONPATH",
                                             "PYTHONHOME",      "PYTHONNOUSERSITE",     "LD_PRELOAD"};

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
  std::vector<std::string> loaders;   // Its libraries that load CUDA libraries; their RPATH and RUNPATH apply.
  std::vector<std::string> preloads;  // Directories that it loads CUDA libraries from by itself.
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

// Whether the probe failed, crashed or timed out.
bool went_wrong(const ProbeResult& result);

// The environment in which probes ran.
struct Environment {
  std::string description;  // "the conda environment tf".
  std::string python;
  std::string program;
  std::string library_path;  // LD_LIBRARY_PATH.
  std::string host;
  std::string os;                        // "debian 12".
  std::string via;                       // The command prefix that reaches it; empty on this machine.
  VariableChanges variables;             // Its variables that differ from checkfail's.
  std::string node;                      // The scheduler's name for the host, inside a job.
  std::vector<std::string> import_path;  // The interpreter's standard library and site-packages, if queried.
};

// How the tested environment relates to the one that crashed.
enum class EnvironmentMatch {
  not_probed,
  same,       // Probes are used as evidence.
  unknown,    // Probes are shown, but do not affect the diagnosis.
  elsewhere,  // Probes are skipped, and saved results are not used.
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
