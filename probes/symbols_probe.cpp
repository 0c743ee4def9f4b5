#include <cxxabi.h>
#include <re2/re2.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <set>

#include "elf_file.h"
#include "installation.h"
#include "library_probes.h"
#include "paths.h"

// Files that the log names are only read here, never loaded.

namespace probe {
namespace {

Verdict symbols_state(const std::string& name, Verdict verdict) {
  observe("symbols.state", name);
  observe("symbols.finding", verdict.detail);
  return verdict;
}

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  return text ? text.get() : symbol;
}

// Returns the same text for a function under either of GCC's string ABIs.
std::string without_abi(const std::string& symbol) {
  static const RE2 marks(R"(__cxx11::|\[abi:cxx11\]| )");
  static const RE2 string_type("std::basic_string<char,std::char_traits<char>,std::allocator<char>>");
  std::string text = demangle(symbol);
  RE2::GlobalReplace(&text, marks, "");
  RE2::GlobalReplace(&text, string_type, "std::string");
  return text;
}

std::string function_of(const std::string& text) {
  return text.substr(0, text.find('('));
}

// The framework's libraries, and those that the program links.
std::set<std::string> providers(const Request& request, const std::string& asker) {
  const Installation installation(request);
  std::set<std::string> files;
  for (const Framework& framework : request.frameworks) {
    for (const std::string& pattern : framework.loaders) {
      for (const std::string& path : installation.find(pattern)) {
        const std::vector<std::string> beside = find_files(folder_of(path), "lib*.so*");
        if (!pattern.starts_with('@')) files.insert(beside.begin(), beside.end());
        files.insert(path);
      }
    }
  }
  for (const std::string& path : installation.find("@program/*")) files.insert(path);
  files.erase(asker);
  return files;
}

bool no_longer_asks(const std::string& asker, const std::string& symbol) {
  bool asks = false;
  return visit_symbols(asker, [&](std::string_view name, bool defined) { asks |= !defined && name == symbol; }) &&
         !asks;
}

Verdict find_symbol(const Request& request, const std::string& symbol, const std::string& asker) {
  if (no_longer_asks(asker, symbol))
    return symbols_state("not-asked", passed(name_of(asker) + " does not reference the symbol now"));
  const std::set<std::string> files = providers(request, asker);
  if (files.empty()) return skipped("the libraries that should provide it were not found");
  const std::string wanted = without_abi(symbol);
  std::string stem = symbol;  // Demangling every name would be slow.
  RE2::PartialMatch(wanted, R"(^[^(<]*?(\w+)(?:[(<]|$))", &stem);

  std::map<std::string, std::string> found;  // The first file for each state.
  for (const std::string& file : files) {
    announce("reading " + file);
    visit_symbols(file, [&](std::string_view name, bool defined) {
      if (!defined || name.find(stem) == std::string_view::npos) return;
      const std::string text = without_abi(std::string(name));
      if (function_of(text) == function_of(wanted))
        found.emplace(name == symbol ? "defined" : text == wanted ? "twin" : "changed", file);
    });
  }
  if (found.contains("defined")) return symbols_state("defined", passed(found["defined"] + " defines the symbol"));
  if (found.contains("twin")) {
    const char* setting = symbol.find("cxx11") == std::string::npos ? "1" : "0";
    observe("symbols.abi", setting);
    return symbols_state("twin", failed(found["twin"] + " has " + function_of(wanted) +
                                        " only as built with _GLIBCXX_USE_CXX11_ABI=" + setting));
  }
  if (found.contains("changed"))
    return symbols_state("changed",
                         failed(found["changed"] + " has " + function_of(wanted) + " only with different parameters"));
  return symbols_state("absent", failed("no library of the program or its framework defines " + function_of(wanted)));
}

Verdict find_version(const std::string& version, const std::string& library) {
  const std::string family = version.substr(0, version.find('_') + 1);
  std::string newest;
  bool has_it = false;
  visit_symbols(library, [&](std::string_view view, bool defined) {
    const std::string name(view);
    if (!defined || !name.starts_with(family) ||
        name.find_first_not_of("0123456789.", family.size()) != std::string::npos)
      return;
    has_it |= name == version;
    if (strverscmp(name.c_str(), newest.c_str()) > 0) newest = name;
  });
  if (newest.empty()) return skipped("the versions of " + library + " cannot be read here");
  return has_it ? symbols_state("version-present", passed(library + " provides " + version))
                : symbols_state("version-absent", failed(library + " provides versions only up to " + newest +
                                                         ", but " + version + " is needed"));
}

}  // namespace

Verdict symbols(const Request& request) {
  if (const std::string version = request.argument("version"); !version.empty())
    return find_version(version, request.argument("provider"));
  const std::string symbol = request.argument("symbol");
  if (symbol.empty()) return skipped("the log names no symbol");
  return find_symbol(request, symbol, request.argument("asker"));
}

}  // namespace probe
