#include "stacks/line_table.h"

#include <limits>

// The formats are in CPython's Objects/lnotab_notes.txt (to 3.10) and InternalDocs/code_objects.md.

namespace checkfail {
namespace {

using MaybeLine = std::optional<std::int64_t>;

// In 3.9 a pair says where a line begins. In 3.10 it says how long it is, and -128 marks code without a line.
MaybeLine line_from_pairs(bool of_lengths, std::string_view table, std::int64_t line, std::int64_t offset) {
  std::int64_t address = 0;
  for (; table.size() >= 2; table.remove_prefix(2)) {
    const auto byte = static_cast<unsigned char>(table[1]);
    const int change = byte < 128 ? byte : byte - 256;
    address += static_cast<unsigned char>(table[0]);
    if (!of_lengths && address > offset) return line;
    if (!of_lengths || change != -128) line += change;
    if (of_lengths && address > offset) return line;
  }
  return of_lengths ? std::nullopt : MaybeLine(line);
}

std::int64_t signed_varint(std::string_view bytes) {
  std::uint64_t value = 0;
  for (unsigned at = 0; at < bytes.size() && at < 6; ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    value |= static_cast<std::uint64_t>(byte & 63U) << (6 * at);
    if ((byte & 64U) == 0) break;
  }
  const auto size = static_cast<std::int64_t>(value >> 1U);
  return (value & 1U) != 0 ? -size : size;
}

// Only an entry's first byte has its top bit set. That byte holds the entry's form and its length in instructions.
MaybeLine line_from_locations(std::string_view table, std::int64_t line, std::int64_t offset) {
  std::int64_t address = 0;
  for (std::size_t at = 0; at < table.size(); ++at) {
    const auto head = static_cast<unsigned char>(table[at]);
    if (head < 128) continue;
    const unsigned form = (head >> 3U) & 15U;
    if (form == 11 || form == 12) line += form - 10;
    if (form == 13 || form == 14) line += signed_varint(table.substr(at + 1));
    address += 2L * ((head & 7U) + 1);
    if (address > offset) return line;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> line_at(int python_minor, std::string_view table, int first_line, std::int64_t offset) {
  if (offset < 0) return first_line;  // It has not begun.
  const MaybeLine line = python_minor <= 10 ? line_from_pairs(python_minor == 10, table, first_line, offset)
                                            : line_from_locations(table, first_line, offset);
  if (!line || *line < 0 || *line > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*line);
}

}  // namespace checkfail
