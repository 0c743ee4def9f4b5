#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

inline std::string setting(const char* variable, const char* usual = "") {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : usual;
}

// How the mocks are to behave, as the variable MOCK names it.
inline bool behaves(std::string_view name) {
  return setting("MOCK") == name;
}

// MOCK=fail:FUNCTION, hang:FUNCTION or abort:FUNCTION. Gives whether the function is to fail.
inline bool breaks(const std::string& function) {
  while (behaves("hang:" + function)) pause();
  if (behaves("abort:" + function)) std::abort();
  return behaves("fail:" + function);
}

inline int gpu_count() {
  return std::stoi(setting("MOCK_GPUS", "1"));
}
