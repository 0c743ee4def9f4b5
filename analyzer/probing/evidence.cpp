#include "probing/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "diagnose/probe_plan.h"
#include "report/redaction.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

using Folders = std::set<std::string>;

std::string file_name(const std::string& path) {
  return fs::path(path).filename();
}

// Returns an interpreter's environment prefix: /opt/env for /opt/env/bin/python.
std::string prefix_of(const std::string& interpreter) {
  return fs::path(interpreter).parent_path().parent_path();
}

bool is_here(const std::string& path) {
  std::error_code error;
  return fs::exists(path, error) || error;
}

// Returns the sys.path directories that contain an event's files: site-packages or a standard library.
Folders python_folders_of(const Event& event) {
  static const Pattern folder(R"(^(.*/(?:site|dist)-packages)/|^(.*/lib(?:64)?/python\d[\d.]*t?)/)");
  // Other paths in a message, like a native frame's source file, can be from the machine that built the package.
  static const Pattern loaded_library(R"([^\s'"(:]+\.so\b)");
  std::vector<std::string_view> paths;
  for (const Frame& frame : event.frames) paths.emplace_back(frame.python ? frame.file : frame.library);
  if (event.exception_type == "ImportError") {
    if (const Match library = loaded_library.find(event.message)) paths.push_back(library[0]);
  }
  Folders folders;
  for (const std::string_view path : paths) {
    if (const Match match = folder.find(path)) folders.emplace(match[1].empty() ? match[2] : match[1]);
  }
  return folders;
}

// Returns the origin's directories. If it has none, uses every traceback of the run, since any may be from the same
// process.
Folders python_folders_of(const Analysis& analysis) {
  if (analysis.origin() == nullptr) return {};
  Folders folders = python_folders_of(*analysis.origin()->event);
  if (!folders.empty()) return folders;
  for (const Judgement& judgement : analysis.last_attempt()) folders.merge(python_folders_of(*judgement.event));
  return folders;
}

// Tracebacks shorten paths ("~/env/...", "../env/...", "/.../site-packages"), and saved reports redact the home
// directory.
bool is_same_folder(const std::string& logged, const std::string& known, bool here) {
  static const Pattern shortened(R"(^(?:.*(?:\.\.\.|…)[^/]*/|(?:\.\.?/)+))");
  if (logged == known) return true;
  // Redact only one side at a time: two users' directories look the same if both are redacted.
  if (logged == redact(known) || redact(logged) == known) return true;
  if (logged.starts_with('~')) return false;
  if (const Match cut = shortened.find(logged); cut || !logged.starts_with('/'))
    return known.ends_with("/" + logged.substr(cut ? cut.end() : 0));
  if (known.starts_with('~')) return redact(logged) == logged && logged.ends_with(known.substr(1));
  std::error_code ignored;
  return here && fs::equivalent(logged, known, ignored);
}

// Without the interpreter's sys.path, only its location can be used. A venv shares its standard library with others.
bool is_under_prefix(const std::string& folder, const std::string& interpreter, bool here) {
  if (!folder.ends_with("-packages")) return true;
  const std::size_t library = folder.rfind("/lib");
  if (library == std::string::npos) return true;
  const std::string prefix = prefix_of(interpreter);
  const std::string root = folder.substr(0, library);
  return is_same_folder(root, prefix, here) ||
         (prefix == "/usr" && (root == "/usr/local" || root.ends_with("/.local")));
}

// Ignores the directories above a package, whose names do not show what is loaded.
bool has_loaded(const Process& process, const FrameworkRule* framework) {
  if (framework == nullptr) return false;
  return std::ranges::any_of(process.libraries, [&](const std::string& path) {
    const std::size_t package = path.rfind("-packages/");
    const std::string name = package == std::string::npos ? file_name(path) : path.substr(package);
    return std::ranges::any_of(framework->markers, [&](const Pattern& marker) { return marker.matches(name); });
  });
}

const FrameworkRule* framework_of(const Analysis& analysis) {
  const Context context = analysis.context();
  return find_rule(context.book->frameworks, context.framework);
}

// The log's framework may itself be the missing module, in which case it was neither loaded nor installed.
bool is_missing_module(const Analysis& analysis) {
  return analysis.origin() != nullptr && analysis.origin()->event->exception_type == "ModuleNotFoundError";
}

std::optional<std::string> visible_gpus(const Process& process) {
  const auto found = process.variables.find("CUDA_VISIBLE_DEVICES");
  return found == process.variables.end() ? std::nullopt : std::optional(found->second);
}

// Returns the last process, which is a worker if there is a launcher; nullopt if there are none, or they are from
// different environments.
std::optional<Process> one_of(const std::vector<const Process*>& processes) {
  if (processes.empty()) return std::nullopt;
  Process chosen = *processes.back();
  for (const Process* process : processes) {
    if (prefix_of(process->interpreter) != prefix_of(chosen.interpreter)) return std::nullopt;
  }
  // Each worker may see different GPUs, or none. Only the first process's setting applies to the whole job.
  chosen.variables.erase("CUDA_VISIBLE_DEVICES");
  if (const auto visible = visible_gpus(*processes.front())) chosen.variables["CUDA_VISIBLE_DEVICES"] = *visible;
  return chosen;
}

// A program that uses CUDA contains the name of the driver or runtime library, even if it loads it with dlopen.
bool can_use_cuda(const Process& process) {
  if (std::ranges::any_of(process.libraries, [](const std::string& path) { return contains(path, "/libcud"); }))
    return true;
  std::ifstream program(process.executable, std::ios::binary);
  for (std::string text; std::getline(program, text, '\0');) {
    if (text.starts_with("libcud") && contains(text, ".so")) return true;
  }
  return false;
}

bool same_host(const std::string& crashed, const std::string& tested, bool unknown_fits) {
  // An IP address or "localhost" does not identify a host.
  if (crashed.empty() || crashed == "localhost" || is_digit(crashed[0])) return true;
  return tested.empty() ? unknown_fits : lowered(split(crashed, '.')[0]) == lowered(split(tested, '.')[0]);
}

bool found_framework(const ProbeReport& report, const std::string& framework) {
  const Values seen = observations_of(report.results);
  const auto only = seen.find("build.framework");
  return (only != seen.end() && only->second == framework) || seen.contains(framework + ".build.framework");
}

bool has_framework(const Analysis& analysis, const Prober& prober) {
  const Context context = analysis.context();
  const FrameworkRule* framework = find_rule(context.book->frameworks, context.framework);
  return prober({.id = "framework.build", .frameworks = {framework->files}}).observations.contains("build.framework");
}

// Whether this process raised the error, rather than printing another job's error, as a cluster client does.
bool is_own_error(const Analysis& analysis, const Process& process, const Prober& prober) {
  if (has_loaded(process, framework_of(analysis))) return true;
  const Event& origin = *analysis.context().traceback();
  if (origin.from_status) return true;

  bool has_traceback = false;
  bool has_files_here = false;
  for (const Frame& frame : origin.frames) {
    if (!frame.python || frame.file.starts_with("<frozen")) continue;
    has_traceback = true;
    has_files_here = has_files_here || frame.file.starts_with('<') || is_here(frame.file);
  }
  if (has_traceback && !has_files_here) return false;
  if (has_traceback && is_missing_module(analysis)) return true;
  if (framework_of(analysis) != nullptr && analysis.is_trusted() && has_framework(analysis, prober)) return true;
  if (!process.interpreter.empty()) return has_traceback && framework_of(analysis) == nullptr;
  // The dynamic loader's errors begin with the program's name.
  return can_use_cuda(process) || contains(first_line(origin), file_name(process.executable) + ": ");
}

// Returns the evidence that the log is from another machine; empty if there is none. `here` means that the environment
// is on this machine, so the installed files that the log names can be checked.
std::string why_another_machine(const Analysis& analysis, const Environment& environment, bool here) {
  const Context context = analysis.context();
  const auto fact = [&](std::string_view name) {
    const auto found = context.facts->find(name);
    return found == context.facts->end() ? std::string() : found->second.value;
  };
  if (const std::string os = fact("os"); !os.empty() && os != "linux") return "the log is from " + os;
  const std::string release = lowered(fact("os.release"));
  const bool same_release = release.starts_with(environment.os) || environment.os.starts_with(release);
  if (!same_release) return fmt::format("the log is from {}, not {}", fact("os.release"), environment.os);
  const std::string host = analysis.site().host;
  if (!same_host(host, environment.host, true) && !same_host(host, environment.node, false))
    return fmt::format("the log is from the host {}, not {}", host, environment.host);
  const std::string installed = fact("install.path");
  if (here && !installed.empty() && !is_here(installed)) return "the log's " + installed + " is not on this machine";
  return "";
}

// Returns the evidence that the crash was in another Python environment; empty if there is none.
std::string why_another_python(const Analysis& analysis, const Environment& environment, bool here) {
  if (environment.python.empty() || analysis.origin() == nullptr) return "";
  const std::string tested = ", which " + environment.python + " does not import from";
  for (const std::string& folder : python_folders_of(analysis)) {
    const auto is_it = [&](const std::string& known) { return is_same_folder(folder, known, here); };
    const bool ours = environment.import_path.empty() ? is_under_prefix(folder, environment.python, here)
                                                      : std::ranges::any_of(environment.import_path, is_it);
    if (!ours) return std::string("the traceback's files are in ").append(folder).append(tested);
  }

  // A script that fails at its first import shows no package files, but its parent may log which interpreter it ran.
  const auto is_packages = [](const std::string& folder) { return folder.ends_with("-packages"); };
  const std::optional<std::string> child = analysis.context().get("python.child");
  if (!child || std::ranges::any_of(python_folders_of(*analysis.origin()->event), is_packages)) return "";
  if (is_same_folder(fs::path(*child).parent_path(), fs::path(environment.python).parent_path(), here)) return "";
  return fmt::format("the program that failed was run by {}, not {}", *child, environment.python);
}

// Returns the id of a probe whose observations contradict the log; empty if there is none.
std::string contradicting_probe(const std::vector<ProbeResult>& results, Context context) {
  const Values observations = observations_of(results);
  context.observations = &observations;
  for (const ProbeRule& rule : context.book->probes) {
    if (rule.contradicts.is_true(context)) return rule.id;
  }
  return "";
}

}  // namespace

std::optional<Process> crashed_process(const Analysis& analysis, const JobObservations& seen, bool started) {
  const Context context = analysis.context();
  const FrameworkRule* framework = framework_of(analysis);
  const Folders folders = python_folders_of(analysis);
  std::vector<const Process*> pythons;
  std::vector<const Process*> named;  // Interpreters of the environment that has the traceback's packages.
  std::vector<const Process*> loaded;
  const Process* program = nullptr;
  bool carried = false;
  for (const Process& process : seen.processes) {
    const auto kind = context.look_up("program-kind", file_name(process.executable));
    carried = carried || kind == "carrier";
    if (!kind) program = &process;
    if (has_loaded(process, framework)) loaded.push_back(&process);
    if (process.interpreter.empty()) continue;
    pythons.push_back(&process);
    const auto is_its_own = [&](const std::string& folder) {
      return folder.ends_with("-packages") && is_under_prefix(folder, process.interpreter, process.shares_files);
    };
    if (std::ranges::any_of(folders, is_its_own)) named.push_back(&process);
  }

  // A launcher can have the same framework loaded from an environment of its own.
  if (!named.empty()) {
    std::erase_if(loaded, [&](const Process* process) { return std::ranges::count(named, process) == 0; });
    pythons = named;
  }
  if (!loaded.empty() && (!is_missing_module(analysis) || one_of(pythons))) return one_of(loaded);
  // It may have died before its framework loaded. That is only safe to assume of a job with no other candidate.
  if (!started || carried) return std::nullopt;
  if (!pythons.empty()) return one_of(pythons);
  return program != nullptr ? std::optional(*program) : std::nullopt;
}

void judge_live(ProbeReport& report, const Analysis& analysis, bool user_says_here,
                const std::optional<Process>& process, const Prober& prober) {
  if (user_says_here) {
    report.match = EnvironmentMatch::same;
    return;
  }
  report.reason = process && !process->shares_files ? "it ran in a container; use --via to probe inside it"
                                                    : why_another_machine(analysis, report.environment, true);
  if (!report.reason.empty()) {
    report.match = EnvironmentMatch::elsewhere;
    return;
  }
  report.match =
      process && is_own_error(analysis, *process, prober) ? EnvironmentMatch::same : EnvironmentMatch::unknown;
}

void judge_node(ProbeReport& report, bool user_says_here) {
  report.match = user_says_here ? EnvironmentMatch::same : EnvironmentMatch::unknown;
}

void check_interpreter(ProbeReport& report, const Analysis& analysis, const Prober& prober) {
  if (report.match != EnvironmentMatch::same) return;
  Environment& environment = report.environment;
  if (!environment.python.empty() && !python_folders_of(analysis).empty())
    environment.import_path = import_path_of(prober);
  report.reason = why_another_python(analysis, environment, environment.via.empty());
  if (report.reason.empty()) return;
  report.match = EnvironmentMatch::elsewhere;
  report.results.clear();
}

std::optional<Inventory> packages_of_crash(const ProbeReport& report, const Analysis& analysis, const Prober& prober) {
  if (analysis.origin() == nullptr || !analysis.is_trusted() || report.environment.python.empty()) return std::nullopt;
  const Event& origin = *analysis.context().traceback();
  if (report.match == EnvironmentMatch::unknown) {
    const auto is_file_here = [](const Frame& frame) {
      return frame.python && frame.file.starts_with('/') && is_here(frame.file);
    };
    if (std::ranges::none_of(origin.frames, is_file_here)) return std::nullopt;
    Environment environment = report.environment;
    environment.import_path = import_path_of(prober);
    if (!why_another_python(analysis, environment, true).empty()) return std::nullopt;
  } else if (report.match != EnvironmentMatch::same) {
    return std::nullopt;
  }
  // Checking every file of a large environment would take long on a file server.
  const std::string script = analysis.context().get("script").value_or(origin.script);
  const Values arguments{{"modules", analysis.context().get("package.modules").value_or("")},
                         {"folder", fs::path(script).parent_path()}};
  return parse_inventory(prober({"inventory", arguments}).observations["inventory"]);
}

std::optional<Inventory> all_packages(const Prober& prober) {
  return parse_inventory(prober({"inventory"}).observations["inventory"]);
}

ProbeReport unreachable(std::string reason) {
  return {.match = EnvironmentMatch::elsewhere, .reason = std::move(reason)};
}

std::vector<std::string> import_path_of(const Prober& prober) {
  ProbeResult result = prober({"interpreter"});
  std::vector<std::string> folders;
  for (const std::string_view folder : split(result.observations["path"], '\n')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

const GpuUse* gpu_of_job(const Analysis& analysis, const JobObservations& seen, const std::vector<int>& granted) {
  std::set<int> candidates;
  for (const auto& [index, use] : seen.gpus) {
    if (use.by_job) candidates.insert(index);
  }
  // The log uses its own process's GPU numbering, which is known only if all the job's processes saw the same GPUs.
  const bool one_numbering = std::ranges::all_of(seen.processes, [&](const Process& process) {
    return process.interpreter.empty() || visible_gpus(process) == visible_gpus(seen.processes.back());
  });
  const auto ordinal = one_numbering ? to_integer(analysis.site().card) : std::nullopt;
  if (ordinal && *ordinal >= 0 && *ordinal < std::ssize(granted)) {
    const int logged = granted[static_cast<std::size_t>(*ordinal)];
    // If the job was seen only on other GPUs, it numbers them differently or had only just started using this one.
    if (candidates.contains(logged)) candidates.clear();
    candidates.insert(logged);
  }
  if (candidates.empty()) candidates.insert(granted.begin(), granted.end());

  const GpuUse* freest = nullptr;
  for (const int index : candidates) {
    const auto use = seen.gpus.find(index);
    if (use == seen.gpus.end()) return nullptr;
    if (freest == nullptr || use->second.others < freest->others) freest = &use->second;
  }
  return freest;
}

ProbeReport judge_saved(ProbeReport saved, const Analysis& analysis, bool pasted) {
  const Context context = analysis.context();
  const auto reason = [&]() -> std::string {
    if (std::string why = why_another_machine(analysis, saved.environment, false); !why.empty()) return why;
    if (std::string why = why_another_python(analysis, saved.environment, false); !why.empty()) return why;
    if (const std::string id = contradicting_probe(saved.results, context); !id.empty())
      return "the saved result of the " + id + " probe contradicts the log";
    const FrameworkRule* framework = framework_of(analysis);
    if (pasted && framework != nullptr && !is_missing_module(analysis) && !found_framework(saved, framework->id))
      return framework->name + " was not found in " + saved.environment.description;
    return "";
  };
  saved.reason = reason();
  saved.match = saved.reason.empty() ? EnvironmentMatch::same : EnvironmentMatch::elsewhere;
  return saved;
}

}  // namespace checkfail
