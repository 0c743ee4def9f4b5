#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace probe {

// An ELF file's dependencies, search paths and sections. Reading them runs none of its code.
struct ElfFile {
  std::vector<std::string> needed;
  std::vector<std::string> rpath;  // With $ORIGIN expanded. Empty if there is a RUNPATH, which overrides it.
  std::vector<std::string> runpath;
  std::vector<std::string> sections;
};

// Returns nullopt for a file that is not ELF. The dynamic loader takes a library's $ORIGIN from the path that it was
// found by, but an executable's from its real path, so resolve an executable's symlinks first.
std::optional<ElfFile> read_elf(const std::string& path);

// Visits each dynamic symbol, with whether the file defines it or only references it. A version that the file provides,
// such as GLIBC_2.28, is a defined symbol. Returns false for a file that is not ELF.
bool visit_symbols(const std::string& path, const std::function<void(std::string_view, bool defined)>& visit);

// Visits the bytes of each section with that name. They are valid only during the call.
void visit_section(const std::string& path, std::string_view name, const std::function<void(std::string_view)>& visit);

}  // namespace probe
