#include "probing/launch/environment.h"

#include <fmt/format.h>

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "model/error.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

// Symlinks stay unresolved: a venv's interpreter is a symlink, and its target is a different environment.
std::string given_program(const std::string& given, const std::string& flag) {
  if (given.empty()) return "";
  const std::string path = contains(given, "/") ? given : is_executable(given) ? given : find_on_path(given);
  if (!is_executable(path))
    throw Error(fmt::format("{} {}: no executable file was found; specify its full path", flag, given));
  return fs::absolute(path).lexically_normal().string();
}

std::string default_python() {
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    std::string path = environment_variable(name) + "/bin/python";
    if (!environment_variable(name).empty() && is_executable(path)) return path;
  }
  const std::string python = find_on_path("python");
  return python.empty() ? find_on_path("python3") : python;
}

std::string describe(const Environment& environment) {
  if (!environment.program.empty()) return "the environment of " + environment.program;
  if (environment.python.empty()) return "this shell's environment";
  const fs::path prefix = fs::path(environment.python).parent_path().parent_path();
  std::error_code ignored;
  if (fs::exists(prefix / "pyvenv.cfg", ignored)) return "the virtual environment " + prefix.string();
  if (fs::exists(prefix / "conda-meta", ignored)) return "the conda environment " + prefix.filename().string();
  return "the environment of " + environment.python;
}

std::string os_release() {
  Values fields;
  std::ifstream file("/etc/os-release");
  for (std::string line; std::getline(file, line);) {
    std::erase(line, '"');
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos) fields[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return std::string(trim(fields["ID"] + " " + fields["VERSION_ID"]));
}

}  // namespace

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_executable(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::string find_on_path(const std::string& name) {
  return find_in(environment_variable("PATH"), name);
}

std::string find_in(const std::string& folders, const std::string& name) {
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = std::string(folder) + "/" + name;
    if (folder.starts_with('/') && is_executable(path)) return path;
  }
  return "";
}

Environment find_environment(const std::string& python, const std::string& program) {
  Environment environment{.python = given_program(python, "--python"), .program = given_program(program, "--program")};
  if (python.empty() && program.empty()) environment.python = default_python();
  environment.description = describe(environment);
  environment.library_path = environment_variable("LD_LIBRARY_PATH");
  std::array<char, 256> host{};
  if (gethostname(host.data(), host.size() - 1) == 0) environment.host = host.data();
  environment.node = environment_variable("SLURMD_NODENAME");
  environment.os = os_release();
  return environment;
}

Environment environment_of(const Process& process) {
  Environment environment = find_environment("", "");
  environment.python = process.interpreter;
  environment.program = process.interpreter.empty() ? process.executable : "";
  environment.description = describe(environment);
  for (const char* name : loader_variables) {
    const auto found = process.variables.find(name);
    environment.variables[name] = found == process.variables.end() ? std::nullopt : std::optional(found->second);
  }
  environment.library_path = environment.variables["LD_LIBRARY_PATH"].value_or("");
  return environment;
}

std::optional<Process> process_to_be(const std::string& word) {
  const std::string path = contains(word, "/") ? fs::absolute(word).lexically_normal().string() : find_on_path(word);
  std::array<char, 4> magic{};
  if (!is_executable(path) || !std::ifstream(path).read(magic.data(), magic.size()) ||
      std::string_view(magic.data(), magic.size()) != "\177ELF")
    return std::nullopt;
  Process process{.executable = fs::canonical(path), .shares_files = true};
  if (fs::path(process.executable).filename().string().starts_with("python")) process.interpreter = path;
  for (const char* name : loader_variables) {
    if (const char* value = std::getenv(name)) process.variables[name] = value;
  }
  return process;
}

}  // namespace checkfail
