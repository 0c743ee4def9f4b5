#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "elf_file.h"
#include "gpu/remedy.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

// The driver's own libraries are left to the `driver` probe.
bool is_cuda_library(const std::string& soname) {
  static const RE2 names(
      R"(lib(?:cudart|cublas|cublasLt|cudnn|cufftw?|curand|cusolver|cusparse|cusparseLt|cupti|cufile|cutensor|nccl|npp[a-z]+)"
      R"(|nvrtc|nvJitLink|nvjpeg|nvToolsExt|nvinfer|nvinfer_plugin|nvonnxparser)\.so(?:\.\d{1,4}){0,3})");
  return RE2::FullMatch(soname, names);
}

// Returns the CUDA libraries that the program links, or else those that it bundles for dlopen; plus the one in the log.
std::vector<std::string> wanted_libraries(const Request& request, const Loader& loader) {
  std::vector<std::string> names = loader.needed();
  if (std::none_of(names.begin(), names.end(), is_cuda_library)) {
    for (const char* pattern : {"libcu*.so.[0-9]", "libcu*.so.[0-9][0-9]", "libnccl.so.[0-9]"}) {
      for (const std::string& path : loader.bundled(pattern)) names.push_back(name_of(path));
    }
  }
  names.push_back(request.argument("soname"));
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !is_cuda_library(name) || !seen.insert(name).second; });
  return names;
}

std::string reason_of(const Copy& copy) {
  if (copy.route == Route::preload) return "preloaded";
  if (copy.route == Route::library_path) return "LD_LIBRARY_PATH";
  if (copy.route == Route::system) return "system";
  const std::string route = copy.route == Route::rpath ? "RPATH" : "RUNPATH";
  return find_files(folder_of(folder_of(copy.path)), "conda-meta").empty() ? route : "conda's " + route;
}

std::string describe(const std::vector<Copy>& copies) {
  if (copies.empty()) return "missing";
  std::vector<std::string> hidden;
  for (std::size_t i = 1; i < copies.size(); ++i) hidden.push_back(folder_of(copies[i].path));
  return folder_of(copies[0].path) + " (" + reason_of(copies[0]) + ")" +
         (hidden.empty() ? "" : ", hiding " + join(hidden, ", "));
}

using Resolved = std::map<std::string, std::vector<Copy>>;  // By soname.

// Resolves a library and, recursively, the CUDA libraries that it depends on.
void resolve(const Loader& loader, const std::string& soname, const std::string& asker, Resolved& resolved) {
  const auto [entry, is_new] = resolved.emplace(soname, loader.copies(soname, asker));
  if (!is_new || entry->second.empty()) return;
  const std::string path = entry->second[0].path;
  const ElfFile elf = read_elf(path).value_or(ElfFile());
  for (const std::string& need : elf.needed) {
    if (is_cuda_library(need)) resolve(loader, need, path, resolved);
  }
}

Verdict fault(const Loader& loader, const std::string& soname, const std::string& error) {
  const std::string missing = missing_name(error);
  std::string detail = soname + " does not load: " + error;
  std::string symbol;
  if (!missing.empty()) {
    observe("loader.missing", missing);
    observe_adding("loader", loader, missing);
    if (missing == soname) detail = soname + " is not on the library search path";
  } else {
    if (RE2::PartialMatch(error, R"((?:undefined symbol: |version `)([\w.]+))", &symbol))
      observe("loader.symbol", symbol);
    Resolved family;
    resolve(loader, soname, "", family);
    std::vector<Copy> culprits;
    for (const auto& [name, copies] : family) {
      if (is_shadowing(copies)) culprits.push_back(copies[0]);
    }
    observe_dropping("loader", culprits);
  }
  observe("loader.state", !missing.empty() ? "missing" : !symbol.empty() ? "unbound" : "broken");
  observe("loader.problem", detail);
  return failed(detail);
}

}  // namespace

Verdict library_loader(const Request& request) {
  const Loader loader(request);
  observe("loader.faithful", loader.faithful() ? "true" : "false");
  std::vector<std::string> names = wanted_libraries(request, loader);
  Resolved resolved;
  for (const std::string& name : names) resolve(loader, name, "", resolved);
  for (const auto& [name, copies] : resolved) observe("loader.file." + name, describe(copies));
  std::vector<std::string> absent;
  for (const auto& [name, copies] : resolved) {
    if (copies.empty()) absent.push_back(name);
  }
  if (!absent.empty()) observe("loader.all_missing", join(absent, " "));

  // The library named in the log goes first, so that another failure does not hide it.
  const std::string asked = request.argument("soname");
  std::stable_partition(names.begin(), names.end(), [&](const std::string& name) { return name == asked; });
  for (const std::string& name : names) {
    const Library library = loader.open(name);
    if (library && name == asked) observe("loader.found", library.path());
    if (!library && missing_name(library.error()) != "libcuda.so.1") return fault(loader, name, library.error());
  }
  observe("loader.state", "loaded");
  if (resolved.empty()) return passed("the program's files name no CUDA library");
  return passed(resolved.size() == 1 ? resolved.begin()->first + " loads"
                                     : "all " + std::to_string(resolved.size()) + " CUDA libraries load");
}

}  // namespace probe
