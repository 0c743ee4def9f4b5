#include "gpu/remedy.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "paths.h"

namespace probe {
namespace {

// The environment's own copies come first. No stubs directory is included.
std::vector<std::string> usual_folders(const Installation& installation) {
  std::vector<std::string> folders;
  const auto add = [&](const std::string& root, std::initializer_list<const char*> patterns) {
    if (root.empty()) return;
    for (const char* pattern : patterns) {
      for (const std::string& folder : find_files(root, pattern))
        folders.push_back(std::filesystem::path(folder).lexically_normal());
    }
  };
  for (const std::string& packages : installation.import_path()) add(packages, {"nvidia/*/lib", "tensorrt_libs"});
  for (const std::string& root : {installation.prefix(), variable("CONDA_PREFIX"), variable("CUDNN_PATH"),
                                  variable("CUDA_HOME"), variable("CUDA_PATH")})
    add(root, {"lib64", "lib"});
  add("/usr",
      {"local/cuda*/lib64", "local/cuda*/extras/CUPTI/lib64", "local/nvidia/lib64", "lib/wsl/lib", "lib64-nvidia"});
  add("/opt", {"cuda/lib64"});
  add("/run", {"opengl-driver/lib"});
  return folders;
}

}  // namespace

bool is_shadowing(const std::vector<Copy>& copies) {
  return copies.size() > 1 && copies[0].route == Route::library_path;
}

void observe_dropping(const std::string& topic, const std::vector<Copy>& culprits) {
  std::vector<std::string> kept;
  std::vector<std::string> dropped;
  for (const std::string& folder : split(variable("LD_LIBRARY_PATH"), ':')) {
    const bool guilty = std::any_of(culprits.begin(), culprits.end(), [&](const Copy& copy) {
      std::error_code ignored;
      return std::filesystem::equivalent(folder, folder_of(copy.path), ignored);
    });
    (guilty ? dropped : kept).push_back(folder);
  }
  if (dropped.empty()) return;
  observe(topic + ".drop", join(dropped, " and "));
  observe(topic + ".remedy", join(kept, ":"));
}

void observe_adding(const std::string& topic, const Loader& loader, const std::string& soname) {
  for (const std::string& folder : usual_folders(loader.installation())) {
    if (!is_file(std::filesystem::path(folder) / soname)) continue;
    // Appended, so that it shadows nothing that is already on LD_LIBRARY_PATH.
    std::vector<std::string> folders = split(variable("LD_LIBRARY_PATH"), ':');
    folders.push_back(folder);
    observe(topic + ".add", folder);
    observe(topic + ".remedy", join(folders, ":"));
    return;
  }
}

std::string missing_name(const std::string& error) {
  std::string name;
  RE2::PartialMatch(error, R"(^([\w.+-]+): cannot open shared object file)", &name);
  return name;
}

}  // namespace probe
