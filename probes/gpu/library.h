#pragma once

#include <string>
#include <vector>

#include "protocol.h"

namespace probe {

// An open shared library. It is never closed: CUDA's libraries do not survive dlclose, and the process exits soon.
class Library {
 public:
  Library() = default;

  // Binds every symbol now, since lazy binding hides mixed releases.
  static Library open(const std::string& name);

  // Whether a library with that soname is already loaded in this process.
  static bool is_loaded(const std::string& soname);

  explicit operator bool() const { return handle_ != nullptr; }
  const std::string& error() const { return error_; }  // dlerror()'s message, if it did not open.
  std::string path() const;

  // Returns the symbol's address; null if the library lacks it.
  void* find(const char* symbol) const;

  // Announces the call. Throws a Verdict if the library lacks the function.
  template <typename Function, typename... Arguments>
  auto call(const char* name, Arguments... arguments) const {
    auto* function = reinterpret_cast<Function*>(find(name));
    if (function == nullptr) throw failed(path() + " has no function " + name);
    announce(name);
    return function(arguments...);
  }

 private:
  void* handle_ = nullptr;
  std::string error_;
};

// Calls a function with the type and versioned name that the real header declares.
#define PROBE_NAME(function) #function
#define PROBE_CALL(library, function, ...) \
  (library).call<decltype(function)>(PROBE_NAME(function) __VA_OPT__(, ) __VA_ARGS__)

// Returns the files mapped into this process whose names begin with `name_start`.
std::vector<std::string> mapped_files(const std::string& name_start);

}  // namespace probe
