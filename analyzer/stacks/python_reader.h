#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "model/event.h"

namespace checkfail {

// Fills the buffer from another process's address. Returns false unless it got every byte.
using Memory = std::function<bool(std::uint64_t address, char* buffer, std::size_t size)>;

struct PythonThread {
  std::int64_t native_id = 0;  // 0 before 3.11.
  std::uint64_t pthread = 0;
  bool holds_gil = false;
  std::optional<std::vector<Frame>> frames;  // Innermost first; nullopt if no two reads agreed.
};

// Reads the threads of a running CPython whose _PyRuntime is at `runtime`. The memory may change meanwhile, or hold
// anything. Returns nullopt for an unknown release, and if the list of threads cannot be followed.
std::optional<std::vector<PythonThread>> read_python_threads(const Memory& memory, std::uint64_t runtime, int minor);

}  // namespace checkfail
