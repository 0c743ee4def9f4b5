#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace checkfail {

// Where CPython keeps what a stack is made of, in a 64-bit build. An offset of -1 means that there is no such field.
struct PythonLayout {
  int minor = 0;
  bool free_threaded = false;
  std::int64_t interpreters = 0, next_interpreter = 0, threads = 0;
  std::int64_t gil_in_runtime = -1, gil_pointer = -1, gil_locked = -1, gil_holder = -1;
  std::int64_t next_thread = 0, frame = 0, frame_in_cframe = -1, pthread = 0, native_id = -1;
  std::int64_t previous = 0, code = 0, instruction = 0, owner = -1, bytecode_index = -1;
  std::int64_t file = 0, name = 0, line_table = 0, first_line = 0, bytecode = 0, thread_bytecodes = -1;
  std::int64_t type = 8, size = 16, bytes = 32, text_state = 32, text_length = 16, ascii = 0, after_ascii = 0;
};

// How much of _PyRuntime layout_of() needs.
constexpr std::size_t published_offsets_size = 1024;

// From 3.13 on, the offsets are those that `runtime`, the start of _PyRuntime, publishes. Returns nullopt for a release
// whose layout is not known.
std::optional<PythonLayout> layout_of(int minor, std::string_view runtime);

}  // namespace checkfail
