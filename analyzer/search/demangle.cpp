#include "search/demangle.h"

#include "search/pattern.h"

// The callback form of libstdc++'s demangler, which emits its output in pieces. __cxa_demangle cannot be interrupted,
// and a symbol of 300 bytes can expand to gigabytes.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __gcclibcxx_demangle_callback(const char* symbol, void (*write)(const char*, std::size_t, void*),
                                             void* context);

namespace checkfail {
namespace {

constexpr std::size_t max_symbol_bytes = 1024;
constexpr std::size_t max_name_bytes = 16384;

struct TooLong {};

void write(const char* piece, std::size_t size, void* context) {
  std::string& name = *static_cast<std::string*>(context);
  if (name.size() + size > max_name_bytes) throw TooLong{};  // The demangler keeps all its state on the stack.
  name.append(piece, size);
}

// The demangler searches a parameter pack before emitting any of it. Every three back-references can triple that work.
bool search_may_be_endless(std::string_view symbol) {
  static const Pattern pack("Dp|s[pPZ]");
  static const Pattern reference("S[0-9A-Z]*_");
  constexpr int max_references = 30;
  if (!pack.matches(symbol)) return false;
  int references = 0;
  for (Match match = reference.find(symbol); match; match = reference.find(symbol, match.end())) ++references;
  return references > max_references;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  const std::string mangled(symbol.substr(symbol.starts_with("__Z") ? 1 : 0));  // Mach-O adds an underscore.
  if (!mangled.starts_with("_Z") || mangled.size() > max_symbol_bytes || search_may_be_endless(mangled))
    return std::string(symbol);
  std::string name;
  try {
    if (__gcclibcxx_demangle_callback(mangled.c_str(), write, &name) == 0) return name;
  } catch (const TooLong&) {
    return std::string(symbol);
  }
  return std::string(symbol);
}

}  // namespace checkfail
