#include "gpu/cudnn_library.h"

#include <re2/re2.h>

#include <array>

#include "paths.h"

namespace probe {

std::string wanted_cudnn(const Request& request, const Loader& loader) {
  std::string soname = request.argument("soname");
  return RE2::FullMatch(soname, R"(libcudnn\.so(\.\d{1,2}){0,3})") ? soname : loader.needed("libcudnn.so");
}

Library open_cudnn(const Request& request, const Loader& loader) {
  const std::string wanted = wanted_cudnn(request, loader);
  Library cudnn = wanted.empty() ? Library() : loader.open(wanted);
  constexpr int newest = 12;
  constexpr int oldest = 5;
  for (int major = newest; wanted.empty() && !cudnn && major >= oldest; --major)
    cudnn = loader.open("libcudnn.so." + std::to_string(major));
  if (!cudnn) throw skipped("cuDNN does not load");
  // cuDNN loads its sub-libraries by name, and may depend on the program's RPATH, which this process lacks.
  for (const std::string& part : find_files(folder_of(cudnn.path()), "libcudnn_*.so.[0-9]")) {
    const std::vector<Copy> copies = loader.copies(name_of(part), cudnn.path());
    if (!copies.empty() && copies[0].route == Route::rpath) loader.open(name_of(part), cudnn.path());
  }
  return cudnn;
}

CudnnVersion cudnn_version(const Library& cudnn) {
  const auto number = static_cast<int>(PROBE_CALL(cudnn, cudnnGetVersion));
  const int unit = number >= 90000 ? 10000 : 1000;  // The encoding changed with cuDNN 9.
  return {number / unit, std::to_string(number / unit) + "." + std::to_string(number % unit / 100) + "." +
                             std::to_string(number % 100)};
}

void check_cudnn(const Library& cudnn, cudnnStatus_t status, const std::string& call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> reason{};
  if (cudnn.find("cudnnGetLastErrorString") != nullptr)
    cudnn.call<void(char*, std::size_t)>("cudnnGetLastErrorString", reason.data(), reason.size() - 1);
  const std::string name = PROBE_CALL(cudnn, cudnnGetErrorString, status);
  observe("cudnn.refusal", name);
  throw failed(call + " gave " + name + (reason[0] != 0 ? std::string(": ") + reason.data() : ""));
}

}  // namespace probe
