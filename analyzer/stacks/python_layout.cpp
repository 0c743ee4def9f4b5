#include "stacks/python_layout.h"

#include <array>
#include <cstring>

// The numbers come from each release's headers, with offsetof.

namespace checkfail {
namespace {

std::optional<PythonLayout> fixed_layout(int minor) {
  if (minor < 9 || minor > 12) return std::nullopt;
  const auto by_release = [&](const std::array<std::int64_t, 4>& offsets) { return offsets.at(minor - 9); };
  return PythonLayout{.minor = minor,
                      .interpreters = by_release({32, 32, 40, 40}),
                      .threads = by_release({8, 8, 16, 72}),
                      .gil_in_runtime = by_release({352, 352, 360, -1}),
                      .gil_pointer = by_release({-1, -1, -1, 384}),
                      .gil_locked = 16,
                      .gil_holder = 8,
                      .next_thread = 8,
                      .frame = by_release({24, 24, 56, 56}),
                      .frame_in_cframe = by_release({-1, -1, 8, 0}),
                      .pthread = by_release({176, 176, 152, 136}),
                      .native_id = by_release({-1, -1, 160, 144}),
                      .previous = by_release({24, 24, 48, 8}),
                      .code = by_release({32, 32, 32, 0}),
                      .instruction = by_release({104, 96, 56, 56}),
                      .owner = by_release({-1, -1, 69, 70}),
                      .file = by_release({104, 104, 112, 112}),
                      .name = by_release({112, 112, 120, 120}),
                      .line_table = by_release({120, 120, 136, 136}),
                      .first_line = by_release({40, 40, 72, 68}),
                      .bytecode = by_release({0, 0, 184, 192}),
                      .ascii = by_release({48, 48, 48, 40}),
                      .after_ascii = by_release({24, 24, 24, 16})};
}

// _Py_DebugOffsets is a list of 64-bit numbers. Their order is fixed within a minor release, once it is final.
std::optional<PythonLayout> published_layout(std::string_view runtime) {
  std::array<std::int64_t, published_offsets_size / 8> words{};
  if (runtime.size() < sizeof words) return std::nullopt;
  std::memcpy(words.data(), runtime.data(), sizeof words);
  const auto minor = static_cast<int>((static_cast<std::uint64_t>(words[1]) >> 16U) & 255U);
  if (minor < 13 || minor > 15) return std::nullopt;
  const auto word = [&](const std::array<int, 3>& places) -> std::int64_t {
    constexpr std::int64_t largest_structure = 1 << 20;
    const int place = places.at(minor - 13);
    return place < 0 || words.at(place) >= largest_structure || words.at(place) < 0 ? -1 : words.at(place);
  };
  const bool free_threaded = words[2] != 0;
  return PythonLayout{.minor = minor,
                      .free_threaded = free_threaded,
                      .interpreters = word({5, 5, 5}),
                      .next_interpreter = word({8, 8, 8}),
                      .threads = word({9, 9, 9}),
                      .gil_locked = word({17, 18, 18}),
                      .gil_holder = word({18, 19, 19}),
                      .next_thread = word({21, 24, 24}),
                      .frame = word({23, 26, 26}),
                      .pthread = word({24, 27, 30}),
                      .native_id = word({25, 28, 31}),
                      .previous = word({29, 32, 40}),
                      .code = word({30, 33, 41}),
                      .instruction = word({31, 34, 42}),
                      .owner = word({33, 36, 44}),
                      .bytecode_index = free_threaded ? word({-1, 38, 46}) : -1,
                      .file = word({35, 40, 48}),
                      .name = word({36, 41, 49}),
                      .line_table = word({38, 43, 51}),
                      .first_line = word({39, 44, 52}),
                      .bytecode = word({43, 48, 56}),
                      .thread_bytecodes = word({-1, 49, 57}),
                      .type = word({45, 51, 59}),
                      .size = word({65, 75, 87}),
                      .bytes = word({66, 76, 88}),
                      .text_state = word({68, 78, 90}),
                      .text_length = word({69, 79, 91}),
                      .ascii = word({70, 80, 92}),
                      .after_ascii = 16};
}

}  // namespace

std::optional<PythonLayout> layout_of(int minor, std::string_view runtime) {
  return runtime.starts_with("xdebugpy") ? published_layout(runtime) : fixed_layout(minor);
}

}  // namespace checkfail
