#include "input/pickle.h"

#include <bit>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <vector>

#include "text/json.h"
#include "text/strings.h"

// The opcodes are those of Python's pickletools.

namespace checkfail {
namespace {

constexpr std::size_t max_values = 4000000;
constexpr std::size_t max_json_bytes = 64UL << 20U;
constexpr int max_nesting = 16;

// Containers are referred to before they are filled, so they hold the indexes of their items.
struct PickledValue {
  char opening = 0;  // '[' or '{' for a container.
  std::string json;
  std::vector<std::size_t> items;
};

class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes) : rest_(bytes) {}

  // Throws std::out_of_range.
  std::string json() {
    for (auto opcode = number(1); opcode != '.'; opcode = number(1)) {
      if (!add_scalar(opcode) && !add_container(opcode)) keep_books(opcode);
      require(values_.size() + stack_.size() + marks_.size() + memo_.size() < max_values);
    }
    std::string text;
    write(top(), 0, text);
    return text;
  }

 private:
  static void require(bool holds) {
    if (!holds) throw std::out_of_range("not plain data");
  }

  std::string_view take(std::uint64_t size) {
    require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    const std::string_view bytes = take(size);
    for (std::size_t at = bytes.size(); at-- > 0;) value = value << 8U | static_cast<unsigned char>(bytes[at]);
    return value;
  }

  std::int64_t signed_number(std::size_t size) {
    const std::size_t unused = size == 0 || size >= 8 ? 0 : 64 - 8 * size;
    return static_cast<std::int64_t>(number(size) << unused) >> unused;
  }

  std::size_t top() const { return stack_.at(stack_.size() - 1); }

  bool push(PickledValue value) {
    stack_.push_back(values_.size());
    values_.push_back(std::move(value));
    return true;
  }

  bool push_json(const OrderedJson& value) { return push({.json = to_text(value)}); }

  std::vector<std::size_t> pop(std::size_t count) {
    require(count <= stack_.size());
    std::vector<std::size_t> items(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<std::size_t> pop_to_mark() {
    const std::size_t mark = marks_.at(marks_.size() - 1);
    marks_.pop_back();
    return pop(stack_.size() - mark);
  }

  bool extend(const std::vector<std::size_t>& items) {
    std::vector<std::size_t>& all = values_[top()].items;
    all.insert(all.end(), items.begin(), items.end());
    return true;
  }

  bool add_scalar(std::uint64_t opcode) {
    switch (opcode) {
      case 'N':
        return push_json(nullptr);
      case 0x88:
        return push_json(true);
      case 0x89:
        return push_json(false);
      case 'K':
        return push_json(number(1));
      case 'M':
        return push_json(number(2));
      case 'J':
        return push_json(signed_number(4));
      case 0x8a:
        return push_json(signed_number(number(1)));
      case 'G':
        return push_json(std::bit_cast<double>(__builtin_bswap64(number(8))));
      case 'X':
        return push_json(std::string(take(number(4))));
      case 0x8c:
        return push_json(std::string(take(number(1))));
      default:
        return false;
    }
  }

  bool add_container(std::uint64_t opcode) {
    switch (opcode) {
      case '}':
        return push({'{'});
      case ']':
      case ')':
        return push({'['});
      case 't':
        return push({'[', "", pop_to_mark()});
      case 0x85:
      case 0x86:
      case 0x87:
        return push({'[', "", pop(opcode - 0x84)});
      case 'a':
        return extend(pop(1));
      case 's':
        return extend(pop(2));
      case 'e':
      case 'u':
        return extend(pop_to_mark());
      default:
        return false;
    }
  }

  void keep_books(std::uint64_t opcode) {
    if (opcode == 0x80 || opcode == 0x95) {
      take(opcode == 0x80 ? 1 : 8);  // The protocol, or a frame's size.
    } else if (opcode == '(') {
      marks_.push_back(stack_.size());
    } else if (opcode == 'q' || opcode == 'r' || opcode == 0x94) {
      const std::uint64_t key = opcode == 0x94 ? memo_.size() : number(opcode == 'q' ? 1 : 4);
      memo_[key] = top();
    } else {
      require(opcode == 'h' || opcode == 'j');
      stack_.push_back(memo_.at(number(opcode == 'h' ? 1 : 4)));
    }
  }

  void write(std::size_t index, int depth, std::string& text) const {
    require(depth < max_nesting && text.size() < max_json_bytes);
    const PickledValue& value = values_[index];
    text += value.json;
    if (value.opening == 0) return;
    text += value.opening;
    for (std::size_t at = 0; at < value.items.size(); ++at) {
      if (at > 0) text += value.opening == '{' && at % 2 == 1 ? ':' : ',';
      write(value.items[at], depth + 1, text);
    }
    text += value.opening == '{' ? '}' : ']';
  }

  std::string_view rest_;
  std::vector<PickledValue> values_;
  std::vector<std::size_t> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, std::size_t> memo_;
};

}  // namespace

bool is_recorder_pickle(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5 &&
         (contains(head, "pg_config") || contains(head, "collective_seq_id"));
}

std::optional<std::string> pickle_to_json(std::string_view pickle) {
  try {
    return Unpickler(pickle).json();
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
}

}  // namespace checkfail
