#include "stacks/python_reader.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "stacks/line_table.h"
#include "stacks/python_layout.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

using Address = std::uint64_t;

constexpr std::size_t max_threads = 4096;
constexpr std::size_t max_depth = 4096;
constexpr std::uint64_t max_name = 4096;
constexpr std::uint64_t max_line_table = 4UL << 20U;
constexpr std::int64_t max_bytes_read = 256L << 20U;  // Each read counts as at least 256.
constexpr int attempts = 3;

// Thrown where the memory is not what the layout says.
struct Torn : std::exception {};

struct RawFrame {
  Address address = 0;
  Address code = 0;
  std::int64_t offset = 0;
};

struct Code {
  std::string name;
  std::string file;
  std::string line_table;
  int first_line = 0;
};

class PythonReader {
 public:
  PythonReader(const Memory& memory, const PythonLayout& layout) : memory_(memory), at_(layout) {}

  std::vector<PythonThread> threads(Address runtime) {
    std::vector<PythonThread> threads;
    std::set<Address> visited;
    const auto visit = [&](Address address) {
      if (!visited.insert(address).second || visited.size() > max_threads) throw Torn();
    };
    for (Address interpreter = field(runtime, at_.interpreters); interpreter != 0;
         interpreter = field(interpreter, at_.next_interpreter)) {
      visit(interpreter);
      const Address holder = gil_holder(runtime, interpreter);
      for (Address state = field(interpreter, at_.threads); state != 0; state = field(state, at_.next_thread)) {
        visit(state);
        threads.push_back({at_.native_id < 0 ? 0 : field<std::int64_t>(state, at_.native_id), field(state, at_.pthread),
                           state == holder, stack(state)});
      }
    }
    return threads;
  }

 private:
  std::string bytes(Address base, std::int64_t offset, std::size_t size) {
    budget_ -= static_cast<std::int64_t>(std::max<std::size_t>(size, 256));
    if (budget_ < 0 || offset < 0) throw Torn();
    std::string buffer(size, '\0');
    if (!memory_(base + static_cast<Address>(offset), buffer.data(), size)) throw Torn();
    return buffer;
  }

  template <typename Number = Address>
  Number field(Address base, std::int64_t offset) {
    Number value{};
    std::memcpy(&value, bytes(base, offset, sizeof value).data(), sizeof value);
    return value;
  }

  Address gil_holder(Address runtime, Address interpreter) {
    const Address gil = at_.gil_in_runtime >= 0 ? runtime + static_cast<Address>(at_.gil_in_runtime)
                        : at_.gil_pointer >= 0  ? field(interpreter, at_.gil_pointer)
                                                : interpreter;
    return gil != 0 && field<std::int32_t>(gil, at_.gil_locked) == 1 ? field(gil, at_.gil_holder) : 0;
  }

  // This is what keeps freed memory and a wrong layout from passing as a frame.
  void expect_type(Address object, std::string_view name) {
    const Address type = field(object, at_.type);
    if (types_[type] == name) return;
    const std::string found = bytes(field(type, at_.size + 8), 0, name.size() + 1);  // tp_name follows ob_size.
    if (!found.starts_with(name) || found.back() != '\0') throw Torn();
    types_[type] = name;
  }

  std::string text(Address object) {
    expect_type(object, "str");
    // The free-threaded build gives the first bit field a whole byte.
    const unsigned shift = at_.free_threaded && at_.minor >= 14 ? 8 : 2;
    const std::uint32_t state = field<std::uint32_t>(object, at_.text_state) >> shift;
    const std::size_t width = state & 7U;
    const bool compact = (state & 8U) != 0;
    const bool ascii = (state & 16U) != 0;
    const std::uint64_t length = field(object, at_.text_length);
    if (!compact || length > max_name || (width != 1 && width != 2 && width != 4)) throw Torn();
    const std::string units = bytes(object, at_.ascii + (ascii ? 0 : at_.after_ascii), length * width);
    std::string result;
    for (std::size_t at = 0; at < units.size(); at += width) {
      char32_t character = 0;
      std::memcpy(&character, &units[at], width);
      append_utf8(result, character);
    }
    return result;
  }

  const Code& code_at(Address object) {
    if (const auto known = codes_.find(object); known != codes_.end()) return known->second;
    expect_type(object, "code");
    const Address table = field(object, at_.line_table);
    expect_type(table, "bytes");
    const std::uint64_t size = field(table, at_.size);
    if (size > max_line_table) throw Torn();
    Code code{text(field(object, at_.name)), text(field(object, at_.file)), bytes(table, at_.bytes, size),
              field<std::int32_t>(object, at_.first_line)};
    return codes_[object] = std::move(code);
  }

  std::int64_t instruction_offset(Address frame, Address code) {
    if (at_.minor <= 10) return field<std::int32_t>(frame, at_.instruction) * (at_.minor == 10 ? 2L : 1L);
    Address start = code + static_cast<Address>(at_.bytecode);
    // Without the GIL, each thread runs a copy of the bytecode.
    if (const auto copy = at_.bytecode_index < 0 ? 0 : field<std::int32_t>(frame, at_.bytecode_index); copy != 0)
      start = field(field(code, at_.thread_bytecodes), 8 + 8L * copy);
    const auto offset = static_cast<std::int64_t>(field(frame, at_.instruction) - start);
    if (offset < -2) throw Torn();
    return offset;
  }

  std::vector<RawFrame> chain(Address state) {
    constexpr std::uint8_t first_entry_owner = 3;  // From here on it marks a call from C, and has no code.
    std::vector<RawFrame> frames;
    Address frame = field(state, at_.frame);
    if (frame != 0 && at_.frame_in_cframe >= 0) frame = field(frame, at_.frame_in_cframe);
    for (std::size_t depth = 0; frame != 0; frame = field(frame, at_.previous)) {
      if (++depth > max_depth) throw Torn();
      if (at_.owner >= 0 && field<std::uint8_t>(frame, at_.owner) >= first_entry_owner) continue;
      const Address code = field(frame, at_.code) & ~Address{3};  // The low bits are tags from 3.14 on.
      frames.push_back({frame, code, instruction_offset(frame, code)});
    }
    return frames;
  }

  std::vector<Frame> stack_once(Address state) {
    const std::vector<RawFrame> before = chain(state);
    std::vector<Frame> frames;
    for (const RawFrame& raw : before) {
      const Code& code = code_at(raw.code);
      if (code.file == "__init__") continue;  // The interpreter's own frame around a constructor.
      const auto line = line_at(at_.minor, code.line_table, code.first_line, raw.offset);
      if (!line) throw Torn();
      frames.push_back({.function = code.name, .file = code.file, .line = *line, .python = true});
    }
    // The innermost frame may go on running. Any other change means that the frames were never there together.
    const auto same = [&](const RawFrame& a, const RawFrame& b) {
      return a.address == b.address && a.code == b.code && (&a == before.data() || a.offset == b.offset);
    };
    if (!std::ranges::equal(before, chain(state), same)) throw Torn();
    return frames;
  }

  std::optional<std::vector<Frame>> stack(Address state) {
    for (int attempt = 0; attempt < attempts; ++attempt) {
      try {
        return stack_once(state);
      } catch (const Torn&) {
        codes_.clear();
      }
    }
    return std::nullopt;
  }

  const Memory& memory_;
  const PythonLayout& at_;
  std::map<Address, std::string_view> types_;
  std::map<Address, Code> codes_;
  std::int64_t budget_ = max_bytes_read;
};

}  // namespace

std::optional<std::vector<PythonThread>> read_python_threads(const Memory& memory, std::uint64_t runtime, int minor) {
  std::string head(published_offsets_size, '\0');
  if (!memory(runtime, head.data(), head.size())) head.clear();
  const std::optional<PythonLayout> layout = layout_of(minor, head);
  if (!layout) return std::nullopt;
  PythonReader reader(memory, *layout);
  for (int attempt = 0; attempt < attempts; ++attempt) {
    try {
      return reader.threads(runtime);
    } catch (const Torn&) {
      continue;  // A thread may have ended.
    }
  }
  return std::nullopt;
}

}  // namespace checkfail
