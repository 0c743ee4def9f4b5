#include <algorithm>

#include "stacks/python_reader.h"
#include "targets.h"

namespace checkfail::fuzz {

// The bytes are a process's whole memory, with _PyRuntime at address 0. Addresses wrap, so that pointers lead
// somewhere.
void python_memory(std::string_view bytes) {
  if (bytes.empty()) return;
  int reads = 0;
  const Memory memory = [&](std::uint64_t address, char* buffer, std::size_t size) {
    const std::string_view part = bytes.substr(address % bytes.size(), size);
    std::ranges::copy(part, buffer);
    return part.size() == size && ++reads < 5000;
  };
  const int minor = 9 + static_cast<unsigned char>(bytes.back()) % 4;
  for (const PythonThread& thread : read_python_threads(memory, 0, minor).value_or(std::vector<PythonThread>())) {
    for (const Frame& frame : thread.frames.value_or(std::vector<Frame>())) expect(frame.python, "a frame is Python's");
  }
}

}  // namespace checkfail::fuzz
