#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "elf_file.h"
#include "gpu/cudnn_library.h"
#include "gpu/remedy.h"
#include "library_probes.h"
#include "paths.h"

namespace probe {
namespace {

namespace fs = std::filesystem;

struct Part {
  std::string name;
  std::string asker;  // The library that opens it, whose search path applies.
};

// Returns the sub-libraries that every release of a major version has, in dependency order.
std::vector<std::string> usual_parts(int major) {
  if (major == 8) return {"ops_infer", "ops_train", "cnn_infer", "cnn_train", "adv_infer", "adv_train"};
  if (major < 9) return {};
  return {"graph", "ops", "cnn", "adv", "heuristic", "engines_runtime_compiled", "engines_precompiled"};
}

// Releases of cuDNN 9 add sub-libraries, whose names are among the strings of the library that opens them. The
// directory would be a worse guide: it lacks those that are missing, and may have leftovers of another release.
void add_parts_named_in(const std::string& path, std::vector<Part>& parts) {
  static const RE2 file_name(R"(libcudnn_([a-z_]+)\.so)", RE2::Latin1);
  announce("reading " + path);
  visit_section(path, ".rodata", [&](std::string_view bytes) {
    re2::StringPiece rest(bytes.data(), bytes.size());
    for (std::string name; RE2::FindAndConsume(&rest, file_name, &name);) {
      const auto known = std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.name == name; });
      if (known == parts.end()) {
        parts.push_back({name, path});
      } else {
        known->asker = path;
      }
    }
  });
}

// Returns the names of the API functions that a library defines.
std::set<std::string> functions_of(const Library& library) {
  std::set<std::string> names;
  visit_symbols(library.path(), [&](std::string_view name, bool defined) {
    static const RE2 api(R"(cudnn[A-Z]\w+)");
    if (defined && name.starts_with("cudnn") && RE2::FullMatch(std::string(name), api)) names.emplace(name);
  });
  return names;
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

void observe_unshadowing(const Loader& loader, const Library& front, const std::string& soname,
                         std::vector<Copy> culprits = {}) {
  for (const Copy& copy : foreign_parts(loader, front)) culprits.push_back(copy);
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

struct LoadedParts {
  std::vector<Library> libraries;  // In dependency order.
  bool complete = true;            // False if one could not be loaded for want of the driver.
  // Those that LD_LIBRARY_PATH supplies in place of another copy. In recent wheels, it can replace the engines, which
  // the graph library opens, but not what the main library opens: only the latter has an RPATH.
  std::vector<Copy> shadowing;
};

// The main library aborts at its first call if a sub-library is missing, without saying why. Opening each one directly
// gets the dynamic loader's error message.
LoadedParts load_parts(const Loader& loader, const Library& front, int major) {
  std::vector<Part> parts;
  for (const std::string& name : usual_parts(major)) parts.push_back({name, front.path()});
  if (major >= 9) add_parts_named_in(front.path(), parts);
  LoadedParts loaded;
  for (std::size_t next = 0; next < parts.size(); ++next) {
    const Part part = parts[next];  // A copy, since the list grows.
    const std::string soname = "libcudnn_" + part.name + ".so." + std::to_string(major);
    Library library = loader.open(soname, part.asker);
    if (const std::vector<Copy> copies = loader.copies(soname, part.asker); is_shadowing(copies))
      loaded.shadowing.push_back(copies[0]);
    observe("cudnn.part." + part.name, library ? library.path() : "not loaded");
    // Some sub-libraries link the driver library. If that is missing, the `driver` probe reports it; cuDNN is not at
    // fault.
    if (!library && lacks_driver(library.error())) {
      loaded.complete = false;
      continue;
    }
    if (!library && is_absence(library.error())) observe_adding("cudnn", loader, missing_name(library.error()));
    if (!library && !is_absence(library.error()))
      observe_unshadowing(loader, front, name_of(front.path()), loaded.shadowing);
    if (!library)
      throw cudnn_state(state_of_unloaded_part(library.error()), failed(soname + " does not load: " + library.error()));
    if (part.name == "graph") add_parts_named_in(library.path(), parts);
    loaded.libraries.push_back(std::move(library));
  }
  return loaded;
}

// Each of the next three returns a description of the mix of releases that it finds; empty if it finds none.
std::string mix_by_version_checks(const LoadedParts& parts) {
  for (const Library& library : parts.libraries) {
    for (const std::string& name : functions_of(library)) {
      if (name.ends_with("VersionCheck") && library.call<cudnnStatus_t()>(name.c_str()) != CUDNN_STATUS_SUCCESS)
        return library.path() + " is from a different release than the sub-libraries that it uses";
    }
  }
  return "";
}

// The engines have no version check to call. cuDNN 9 checks them when it finalizes its first backend descriptor.
std::string mix_by_backend(const Library& front) {
  constexpr int version_mismatch = 1002;  // cuDNN 8's header has no name for it.
  if (front.find("cudnnBackendFinalize") == nullptr) return "";
  cudnnBackendDescriptor_t addition = nullptr;
  if (PROBE_CALL(front, cudnnBackendCreateDescriptor, CUDNN_BACKEND_POINTWISE_DESCRIPTOR, &addition) !=
      CUDNN_STATUS_SUCCESS) {
    return "";
  }
  const cudnnPointwiseMode_t mode = CUDNN_POINTWISE_ADD;
  const cudnnDataType_t type = CUDNN_DATA_FLOAT;
  PROBE_CALL(front, cudnnBackendSetAttribute, addition, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &mode);
  PROBE_CALL(front, cudnnBackendSetAttribute, addition, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &type);
  if (static_cast<int>(PROBE_CALL(front, cudnnBackendFinalize, addition)) != version_mismatch) return "";
  std::array<char, 512> reason{};
  front.call<void(char*, std::size_t)>("cudnnGetLastErrorString", reason.data(), reason.size() - 1);
  // Newer releases name both sub-libraries in the first sentence, and then give advice.
  std::string named;
  RE2::PartialMatch(reason.data(), R"(mismatch(: .*?)(?:\. |$))", &named);
  return "cuDNN finds that its sub-libraries are from different releases" + named;
}

// libcudnn_ext carries no version, and passes its own check in any company. An older one shows only by lacking a
// function that the main library forwards to it.
std::string mix_by_functions(const Library& front, const LoadedParts& parts) {
  // A whole older cuDNN behind a newer main library lacks functions too, but is consistent, and works.
  if (folder_of(parts.libraries.at(0).path()) != folder_of(front.path())) return "";
  for (const std::string& name : functions_of(front)) {
    const auto defines = [&](const Library& part) { return part.find(name.c_str()) != nullptr; };
    if (std::none_of(parts.libraries.begin(), parts.libraries.end(), defines))
      return "a sub-library is from an older release than " + front.path() + ": none of them has " + name;
  }
  return "";
}

void check_parts(const Loader& loader, const Library& front, int major) {
  const LoadedParts parts = load_parts(loader, front, major);
  std::string mix = mix_by_version_checks(parts);
  if (mix.empty() && major >= 9 && parts.complete) mix = mix_by_backend(front);
  if (mix.empty() && major >= 9 && parts.complete) mix = mix_by_functions(front, parts);
  if (mix.empty()) return;
  observe_unshadowing(loader, front, name_of(front.path()), parts.shadowing);
  throw cudnn_state("mixed", failed(mix));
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
  setenv("CUDA_VISIBLE_DEVICES", "", 1);  // This probe is passive, whatever cuDNN does as it starts.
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
  check_parts(loader, front, major_of(front));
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
