#include "installation.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "elf_file.h"
#include "paths.h"

namespace probe {
namespace {

namespace fs = std::filesystem;

// Only lines that begin with a marker are read, since a site hook may print too. The script works from Python 2.7 on,
// and imports nothing that a file in the working directory could hide.
std::vector<std::string> ask_interpreter(const std::string& python, checkfail::Markers& markers) {
  announce(python);
  setenv("CHECKFAIL_PYTHON", python.c_str(), 1);  // So that the path never becomes part of a shell line.
  const char* command = R"sh(exec "$CHECKFAIL_PYTHON" -B -c 'import os, sys
for item in [sys.executable, sys.prefix] + sys.path: print("\n=" + item)
system, version = os.uname(), "%d.%d.%d" % sys.version_info[:3]
name = "pypy" if hasattr(sys, "pypy_version_info") else "cpython"
for item in dict(os_name=os.name, sys_platform=sys.platform, platform_system=system[0], platform_release=system[2],
    platform_machine=system[4], python_version="%d.%d" % sys.version_info[:2], python_full_version=version,
    implementation_version=version, implementation_name=name,
    platform_python_implementation="PyPy" if name == "pypy" else "CPython").items(): print("=%s=%s" % item)' 3>&-)sh";
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command, "r"), pclose);
  std::vector<std::string> answers;
  std::array<char, 8192> line{};
  while (output && std::fgets(line.data(), line.size(), output.get()) != nullptr) {
    const std::string text = line.data();
    if (!text.starts_with('=') || !text.ends_with('\n')) continue;
    const std::string item = text.substr(1, text.size() - 2);
    if (item.starts_with('/')) {
      answers.push_back(item);
    } else if (const std::size_t equals = item.find('='); equals != std::string::npos) {
      markers[item.substr(0, equals)] = item.substr(equals + 1);
    }
  }
  return answers;
}

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

}  // namespace

Installation::Installation(const Request& request) : executable_(real_path(request.program)), program_(executable_) {
  if (!program_.empty()) prefix_ = fs::path(program_).parent_path().parent_path();
  if (request.python.empty()) return;
  const std::vector<std::string> answers = ask_interpreter(request.python, markers_);
  unreadable_ = answers.size() < 2;
  if (unreadable_) return;
  if (executable_.empty()) executable_ = real_path(answers[0]);
  prefix_ = answers[1];
  import_path_.assign(answers.begin() + 2, answers.end());
}

std::vector<std::string> Installation::program_files() const {
  const auto elf = read_elf(program_);
  if (!elf) return {};
  std::vector<std::string> folders = elf->rpath;
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  for (const auto& more : {split(library_path != nullptr ? library_path : "", ':'), elf->runpath, {prefix_ + "/lib"}}) {
    folders.insert(folders.end(), more.begin(), more.end());
  }
  std::vector<std::string> files{program_};
  // Dependencies of dependencies count too: llama.cpp's programs link libggml, and that links the CUDA backend.
  for (std::size_t next = 0; next < files.size(); ++next) {
    const ElfFile library = read_elf(files[next]).value_or(ElfFile());
    for (const std::string& needed : library.needed) {
      const auto has_it = [&](const std::string& folder) { return is_file(fs::path(folder) / needed); };
      const auto folder = std::find_if(folders.begin(), folders.end(), has_it);
      if (folder == folders.end()) continue;
      const std::string file = fs::path(*folder) / needed;
      if (std::find(files.begin(), files.end(), file) == files.end()) files.push_back(file);
    }
  }
  return files;
}

std::vector<std::string> Installation::find(const std::string& pattern) const {
  const std::string rest = pattern.substr(pattern.find('/') + 1);
  if (pattern.starts_with("@prefix/")) return prefix_.empty() ? std::vector<std::string>() : find_files(prefix_, rest);
  if (pattern.starts_with("@program/")) {
    std::vector<std::string> files = program_files();
    std::erase_if(files, [&](const std::string& file) {
      return fnmatch(rest.c_str(), fs::path(file).filename().c_str(), 0) != 0;
    });
    return files;
  }
  // A package in an earlier directory shadows all the files of a package with the same name in a later one.
  const std::string package = pattern.substr(0, pattern.find('/'));
  for (const std::string& folder : import_path_) {
    std::vector<std::string> files = find_files(folder, pattern);
    if (!files.empty() || !find_files(folder, package + "/__init__.py").empty()) return files;
  }
  return {};
}

}  // namespace probe
