#include "input/encoding.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

enum class Encoding { bytes, utf16_little, utf16_big };

Encoding take_encoding(Source& bytes) {
  constexpr std::size_t sample = 512;
  const std::string_view start = bytes.peek(sample);
  if (start.starts_with("\xEF\xBB\xBF")) {
    bytes.skip(3);
    return Encoding::bytes;
  }
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    const Encoding marked = start[0] == '\xFF' ? Encoding::utf16_little : Encoding::utf16_big;
    bytes.skip(2);
    return marked;
  }
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < start.size(); ++i) zeros.at(i % 2) += start[i] == 0 ? 1 : 0;
  const std::size_t most = start.size() / 3;
  if (zeros[1] > most && zeros[0] * 16 < zeros[1]) return Encoding::utf16_little;
  if (zeros[0] > most && zeros[1] * 16 < zeros[0]) return Encoding::utf16_big;
  return Encoding::bytes;
}

// iconv is of no use here: a static glibc loads its UTF-16 converter from the machine that it runs on.
std::string decode_some_utf16(Source& bytes, bool little) {
  constexpr std::size_t max_bytes = 65536;
  const std::string_view units = bytes.peek(max_bytes);
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(units[at + (little ? 1 : 0)]) * 256U +
           static_cast<unsigned char>(units[at + (little ? 0 : 1)]);
  };
  // Leaves room for the second half of a surrogate pair.
  const std::size_t end = units.size() == max_bytes ? max_bytes - 2 : units.size();
  std::string text;
  std::size_t at = 0;
  for (; at + 2 <= end; at += 2) {
    char32_t c = unit(at);
    if (c >> 10U == 0x36 && at + 4 <= units.size() && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      c = 0x10000 + ((c & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    append_utf8(text, c);
  }
  bytes.skip(at);
  return text;
}

// The only control characters in text are white space, backspace, bell, escape, and SO/SI from readline prompts.
bool is_binary_byte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte < '\a') | ((byte > '\x0f') & (byte < ' ') & (byte != '\x1b'));
}

class BinaryLineFilter {
 public:
  explicit BinaryLineFilter(Source& bytes) : bytes_(&bytes) {}

  std::size_t operator()(char* buffer, std::size_t size) {
    while (text_.empty() && filter_some()) continue;
    const std::size_t count = text_.copy(buffer, size);
    text_.erase(0, count);
    return count;
  }

 private:
  // Returns false at the end of the input.
  bool filter_some() {
    constexpr std::size_t block = 65536;
    std::array<char, block> buffer;
    const std::size_t count = bytes_->read(buffer.data(), buffer.size());
    unread_.append(buffer.data(), count);
    const std::size_t whole = count == 0 || unread_.size() > 4 * block ? unread_.size() : unread_.rfind('\n') + 1;
    std::string_view lines(unread_.data(), whole);
    if (after_data_.empty() && count_bytes<128>(lines, is_binary_byte) == 0) text_ = std::exchange(lines, {});
    while (!lines.empty()) {
      const std::string_view line = lines.substr(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
      lines.remove_prefix(line.size());
      add_line(line);
    }
    unread_.erase(0, whole);
    if (count == 0) text_ += std::exchange(after_data_, "");
    return count > 0 || !text_.empty();
  }

  void add_line(std::string_view line) {
    // A stray control character, as from a model's output, does not make a line binary.
    const std::size_t controls = count_bytes(line, is_binary_byte);
    const bool is_data = controls > 4 || (controls > 0 && (!after_data_.empty() || controls * 10 > line.size()));
    // Text between two binary lines is a string inside the binary data.
    text_ += is_data && after_data_.ends_with('\n') ? "\n" : is_data ? "" : after_data_;
    after_data_.clear();
    if (is_data) {
      const auto may_be_data = [](char c) { return is_binary_byte(c) || static_cast<unsigned char>(c) >= 0x7f; };
      after_data_ = std::string(std::find_if(line.rbegin(), line.rend(), may_be_data).base(), line.end());
    } else {
      text_ += line;
    }
  }

  Source* bytes_;
  std::string unread_;
  std::string after_data_;  // The end of the last line, if that line was binary.
  std::string text_;
};

}  // namespace

Source without_binary_lines(Source& bytes) {
  return Source(BinaryLineFilter(bytes));
}

Source as_utf8(Source& bytes) {
  const Encoding encoding = take_encoding(bytes);
  if (encoding == Encoding::bytes) {
    return Source([&bytes](char* buffer, std::size_t size) { return bytes.read(buffer, size); });
  }
  return Source([&bytes, encoding, decoded = std::string()](char* buffer, std::size_t size) mutable {
    if (decoded.empty()) decoded = decode_some_utf16(bytes, encoding == Encoding::utf16_little);
    const std::size_t count = decoded.copy(buffer, size);
    decoded.erase(0, count);
    return count;
  });
}

bool looks_like_text(std::string_view start) {
  for (const std::string_view magic : {"\177ELF", "\x89PNG", "%PDF-", "\xFF\xD8\xFF", "\x93NUMPY", "\x89HDF"}) {
    if (start.starts_with(magic)) return false;
  }
  const auto within = [&](char low, char high) {
    return count_bytes(start, [=](char c) { return c >= low && c <= high; });
  };
  // Text has white space, backspaces, bells and escapes.
  const std::size_t controls = within('\x01', '\x1f') - within('\a', '\r') - within('\x1b', '\x1b');
  const std::size_t zeros = within(0, 0);
  const std::size_t others = start.size() - zeros - controls;
  // A tenth of random bytes are such controls.
  return controls <= 4 || controls * 20 < others;
}

}  // namespace checkfail
