#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "gpu/cudnn_library.h"
#include "gpu/remedy.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

namespace fs = std::filesystem;

struct Part {
  std::string name;
  const char* version_check;  // Null if it has none.
};

// Returns cuDNN's sub-libraries in dependency order.
std::vector<Part> parts_of(int major) {
  if (major == 8) {
    return {{"ops_infer", "cudnnOpsInferVersionCheck"}, {"ops_train", "cudnnOpsTrainVersionCheck"},
            {"cnn_infer", "cudnnCnnInferVersionCheck"}, {"cnn_train", "cudnnCnnTrainVersionCheck"},
            {"adv_infer", "cudnnAdvInferVersionCheck"}, {"adv_train", "cudnnAdvTrainVersionCheck"}};
  }
  if (major < 9) return {};
  return {{"graph", "cudnnGraphVersionCheck"}, {"ops", "cudnnOpsVersionCheck"}, {"cnn", "cudnnCnnVersionCheck"},
          {"adv", "cudnnAdvVersionCheck"},     {"heuristic", nullptr},          {"engines_runtime_compiled", nullptr},
          {"engines_precompiled", nullptr}};
}

Verdict cudnn_state(const std::string& name, Verdict verdict) {
  observe("cudnn.state", name);
  if (verdict.status == "failed") observe("cudnn.problem", verdict.detail);
  return verdict;
}

bool is_absence(const std::string& error) {
  return error.find("cannot open shared object file") != std::string::npos;
}

bool lacks_driver(const std::string& error) {
  static const RE2 driver_library(R"(lib(?:cuda|nvidia-[\w-]+)\.so[\d.]*)");
  return is_absence(error) && RE2::FullMatch(missing_name(error), driver_library);
}

// An undefined cuDNN symbol means that the sub-libraries are from different releases. Other errors do not imply that.
std::string state_of_unloaded_part(const std::string& error) {
  static const RE2 mixed(R"((?i)(?:undefined symbol:|version) \S*cudnn)");
  if (is_absence(error)) return "part-missing";
  return RE2::PartialMatch(error, mixed) ? "mixed" : "broken";
}

// Lists the other major versions on the library search path.
std::string other_majors(const Loader& loader, const std::string& wanted) {
  std::vector<std::string> others;
  for (const char* pattern : {"libcudnn.so.[0-9]", "libcudnn.so.[0-9][0-9]"}) {
    for (const fs::path path : loader.reachable(pattern)) {
      if (path.filename() != wanted) others.push_back(path.filename().string() + " in " + path.parent_path().string());
    }
  }
  return join(others, ", ");
}

// Returns the sub-libraries on LD_LIBRARY_PATH that shadow those next to the main library.
std::vector<Copy> foreign_parts(const Loader& loader, const Library& front) {
  std::vector<Copy> foreign;
  for (const std::string& own : find_files(folder_of(front.path()), "libcudnn_*.so.*")) {
    const std::vector<Copy> copies = loader.copies(name_of(own), front.path());
    if (is_shadowing(copies)) foreign.push_back(copies[0]);
  }
  return foreign;
}

void observe_unshadowing(const Loader& loader, const Library& front, const std::string& soname) {
  std::vector<Copy> culprits = foreign_parts(loader, front);
  if (const std::vector<Copy> copies = loader.copies(soname); is_shadowing(copies)) culprits.push_back(copies[0]);
  if (!culprits.empty()) observe_dropping("cudnn", culprits);
}

// A framework accepts the minor release that it was built with, or a later one.
bool is_older(const std::string& loaded, const std::string& least) {
  std::pair<int, int> have;
  std::pair<int, int> want;
  static const RE2 release(R"(^(\d{1,2})\.(\d{1,2})\b)");
  return RE2::PartialMatch(loaded, release, &have.first, &have.second) &&
         RE2::PartialMatch(least, release, &want.first, &want.second) && have < want;
}

// The main library aborts at its first call if a sub-library is missing, without saying why. Opening each one directly
// gets the dynamic loader's error message.
void load_parts(const Loader& loader, const Library& front, int major) {
  std::vector<std::pair<Part, Library>> loaded;
  for (const Part& part : parts_of(major)) {
    const std::string soname = "libcudnn_" + part.name + ".so." + std::to_string(major);
    Library library = loader.open(soname, front.path());
    observe("cudnn.part." + part.name, library ? library.path() : "not loaded");
    // Some sub-libraries link the driver library. If that is missing, the `driver` probe reports it; cuDNN is not at
    // fault.
    if (!library && lacks_driver(library.error())) continue;
    if (!library && is_absence(library.error())) observe_adding("cudnn", loader, missing_name(library.error()));
    if (!library && !is_absence(library.error())) observe_unshadowing(loader, front, name_of(front.path()));
    if (!library)
      throw cudnn_state(state_of_unloaded_part(library.error()), failed(soname + " does not load: " + library.error()));
    loaded.emplace_back(part, std::move(library));
  }
  for (const auto& [part, library] : loaded) {
    if (part.version_check == nullptr || library.find(part.version_check) == nullptr) continue;
    if (library.call<cudnnStatus_t()>(part.version_check) != CUDNN_STATUS_SUCCESS) {
      observe_unshadowing(loader, front, name_of(front.path()));
      throw cudnn_state("mixed",
                        failed(library.path() + " is from a different release than the sub-libraries that it uses"));
    }
  }
}

// Calling the library could abort, so its major version is inferred from its exports. Returns 0 for 7 or older.
int major_of(const Library& front) {
  if (front.find("cudnnGraphVersionCheck") == nullptr)
    return front.find("cudnnOpsInferVersionCheck") != nullptr ? 8 : 0;
  std::error_code ignored;
  const std::string name = fs::canonical(front.path(), ignored).filename();
  const std::size_t at = name.find(".so.");
  return at == std::string::npos ? 9 : std::max(9, std::atoi(name.c_str() + at + 4));
}

}  // namespace

Verdict cudnn_load(const Request& request) {
  const Loader loader(request);
  std::string soname = wanted_cudnn(request, loader);
  observe("cudnn.faithful", loader.faithful() ? "true" : "false");
  if (!soname.empty()) observe("cudnn.wanted", soname);
  const std::string others = other_majors(loader, soname);
  if (!others.empty() && !soname.empty()) observe("cudnn.others", others);
  if (soname.empty() && others.empty()) return cudnn_state("absent", failed("no cuDNN is on the library search path"));
  if (soname.empty()) {
    for (const fs::path path : loader.reachable("libcudnn.so.[0-9]"))
      soname = std::max(soname, path.filename().string());
  }

  const Library front = loader.open(soname);
  if (!front && lacks_driver(front.error()))
    return skipped(soname + " cannot be tested without the driver: " + front.error());
  if (!front && is_absence(front.error())) observe_adding("cudnn", loader, missing_name(front.error()));
  if (!front && loader.reachable(soname).empty()) {
    return cudnn_state("absent", failed(soname + " is not on the library search path" +
                                        (others.empty() ? "" : ", which has " + others)));
  }
  if (!front)
    return cudnn_state(is_absence(front.error()) ? "part-missing" : "broken",
                       failed(soname + " does not load: " + front.error()));
  observe("cudnn.path", front.path());
  load_parts(loader, front, major_of(front));
  const CudnnVersion version = cudnn_version(front);
  observe("cudnn.version", version.text);
  // The version comes from the first sub-library, which may be in a different directory from the main library.
  const std::vector<Copy> foreign = foreign_parts(loader, front);
  const std::string it =
      "cuDNN " + version.text + " from " + folder_of(foreign.empty() ? front.path() : foreign[0].path);
  if (const std::string built = request.argument("built"); is_older(version.text, built)) {
    observe_unshadowing(loader, front, soname);
    return cudnn_state("too-old", failed(it + " is older than the " + built + " that the program was built with"));
  }
  if (const std::string pinned = request.argument("pinned");
      is_older(version.text, pinned) && (!foreign.empty() || is_shadowing(loader.copies(soname)))) {
    observe_unshadowing(loader, front, soname);
    return cudnn_state("shadowed", failed(it + " shadows another copy, and is older than the " + pinned +
                                          " that the framework requires"));
  }
  const std::size_t files = mapped_files("libcudnn").size();
  return cudnn_state("loaded", passed("cuDNN " + version.text + " from " + front.path() +
                                      (files > 1 ? ", with " + std::to_string(files - 1) +
                                                       (files == 2 ? " sub-library" : " sub-libraries")
                                                 : "")));
}

}  // namespace probe
