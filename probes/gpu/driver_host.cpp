#include "gpu/driver_host.h"

#include <re2/re2.h>
#include <unistd.h>

#include <fstream>

#include "paths.h"
#include "protocol.h"

namespace probe {
namespace {

std::string first_line(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

bool exists(const char* path) {
  return access(path, F_OK) == 0;
}

std::optional<int> count_gpus() {
  const std::vector<std::string> devices = find_files("/sys/bus/pci/devices", "*");
  if (devices.empty()) return std::nullopt;
  int gpus = 0;
  for (const std::string& device : devices) {
    const std::string vendor = first_line(device + "/vendor");
    if (vendor.empty()) return std::nullopt;
    if (vendor == "0x10de" && first_line(device + "/class").starts_with("0x03")) ++gpus;
  }
  return gpus;
}

}  // namespace

DriverHost observe_driver_host() {
  DriverHost host;
  host.wsl = exists("/dev/dxg") || RE2::PartialMatch(first_line("/proc/sys/kernel/osrelease"), "(?i)microsoft");
  host.container = exists("/.dockerenv") || exists("/run/.containerenv") || exists("/.singularity.d") ||
                   !variable("KUBERNETES_SERVICE_HOST").empty();
  if (!RE2::PartialMatch(first_line("/proc/driver/nvidia/version"), R"(\s(\d{3}\.[\d.]+)\s)", &host.module))
    host.module = first_line("/sys/module/nvidia/version");
  // Neither is on a visible PCI bus: under WSL the GPU belongs to Windows, and a Jetson's is integrated.
  const bool tegra = exists("/etc/nv_tegra_release") || exists("/sys/module/nvgpu") || exists("/sys/module/tegra_fuse");
  if (!host.wsl && !tegra) host.gpus = count_gpus();

  if (host.gpus) observe("driver.cards", std::to_string(*host.gpus));
  if (!host.module.empty()) observe("driver.module", host.module);
  if (host.wsl || host.container) observe("driver.inside", host.container ? "container" : "wsl");
  return host;
}

}  // namespace probe
