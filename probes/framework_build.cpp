#include "framework_build.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>

#include "elf_file.h"
#include "fat_binary.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

using Values = std::map<std::string, std::string>;

// Returns the first capture group, which is empty if the pattern has none; nullopt if there is no match.
std::optional<std::string> search(const std::string& pattern, std::string_view text) {
  const RE2 expression("(?m:" + pattern + ")()", RE2::Latin1);
  std::string group;
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), expression, &group) ? std::optional(group)
                                                                                           : std::nullopt;
}

std::optional<std::string> apply(const BuildCheck& check, const std::string& path) {
  announce("reading " + path);
  if (!check.pattern.empty()) return search(check.pattern, MappedFile(path).bytes());
  if (check.needs.empty() && check.section.empty()) return path;
  const auto elf = read_elf(path);
  if (!elf) return std::nullopt;
  if (!check.needs.empty()) return search(check.needs, join(elf->needed, "\n"));
  return std::count(elf->sections.begin(), elf->sections.end(), check.section) > 0 ? std::optional(path) : std::nullopt;
}

// The first check to set an observation wins.
Values inspect(const Framework& framework, const Installation& installation) {
  Values found;
  for (const BuildCheck& check : framework.checks) {
    const auto known = [&](const auto& entry) { return found.contains(entry.first); };
    if (std::all_of(check.observe.begin(), check.observe.end(), known)) continue;
    for (const std::string& path : installation.find(check.file)) {
      const auto group = apply(check, path);
      if (!group) continue;
      for (auto [name, value] : check.observe) {
        if (const std::size_t at = value.find("$1"); at != std::string::npos) value.replace(at, 2, *group);
        found.emplace(name, value);
      }
      if (check.observe.contains("build.flavour")) found.emplace("build.file", path);
    }
  }
  return found;
}

std::string describe(const std::string& id, Values found) {
  std::string text = id + (found.contains("build.version") ? " " + found["build.version"] : "");
  const std::string flavour = found["build.flavour"];
  text += flavour == "cpu"   ? ", a CPU build"
          : flavour == "gpu" ? ", a GPU build"
                             : ", whose files do not show whether it is a CPU or GPU build";
  if (found.contains("build.cuda")) text += " for CUDA " + found["build.cuda"];
  if (found.contains("build.cudnn")) text += " with cuDNN " + found["build.cudnn"];
  return text;
}

// A large library takes seconds to read from a cold disk, so this is done only when there is a GPU to compare with.
void compare_with_gpu(const std::string& capability, Values& found) {
  unsigned major = 0;
  unsigned minor = 0;
  if (!found.contains("build.kernels") || !RE2::FullMatch(capability, R"((\d{1,2})\.(\d))", &major, &minor)) return;
  announce("reading " + found["build.kernels"]);
  std::vector<std::string> names;
  bool fits = false;
  for (const GpuCode& code : read_gpu_code(found["build.kernels"])) {
    names.push_back(nvcc_name(code));
    fits |= runs_on(code, major * 10 + minor);
  }
  if (names.empty()) return;
  found["build.architectures"] = join(names, " ");
  found["build.capability"] = capability;
  found["build.fits"] = fits ? "true" : "false";
}

std::string misfit(Values found) {
  return found["build.fits"] == "false" ? ", with no code for compute capability " + found["build.capability"] : "";
}

// A program that uses no known framework may contain kernels itself.
Verdict program_build(const Request& request, const Installation& installation, Verdict otherwise) {
  Values found{{"build.kernels", installation.executable()}};
  compare_with_gpu(request.argument("capability"), found);
  if (!found.contains("build.fits")) return otherwise;
  for (const auto& [name, value] : found) observe(name, value);
  const std::string detail = "a program for " + found["build.architectures"] + misfit(found);
  return misfit(found).empty() ? passed(detail) : failed(detail);
}

}  // namespace

std::string built_for_cuda(const Request& request, const Installation& installation) {
  std::vector<std::string> releases;
  for (const Framework& framework : request.frameworks) {
    if (Values found = inspect(framework, installation); found.contains("build.cuda"))
      releases.push_back(found["build.cuda"]);
  }
  return releases.size() == 1 ? releases[0] : "";
}

Verdict framework_build(const Request& request) {
  const Installation installation(request);
  if (request.frameworks.empty())
    return program_build(request, installation, skipped("the log does not say which framework it is from"));
  if (installation.unreadable()) return skipped(request.python + " did not report where its packages are");
  bool fits = true;
  std::vector<std::string> descriptions;
  std::vector<std::pair<std::string, Values>> installed;
  for (const Framework& framework : request.frameworks) {
    Values found = inspect(framework, installation);
    if (found.empty()) continue;
    compare_with_gpu(request.argument("capability"), found);
    fits &= misfit(found).empty();
    descriptions.push_back(describe(framework.id, found) + misfit(found));
    installed.emplace_back(framework.id, std::move(found));
  }
  if (installed.empty())
    return program_build(
        request, installation,
        skipped(request.frameworks.size() == 1 ? "no files of " + request.frameworks[0].id + " were found here"
                                               : "no known framework is installed here"));
  for (const auto& [id, found] : installed) {
    // With several frameworks, names are prefixed, so that no rule mistakes them for the crashed framework's.
    const std::string prefix = installed.size() == 1 ? "" : id + ".";
    observe(prefix + "build.framework", id);
    for (const auto& [name, value] : found) observe(prefix + name, value);
  }
  return fits ? passed(join(descriptions, "; ")) : failed(join(descriptions, "; "));
}

}  // namespace probe
