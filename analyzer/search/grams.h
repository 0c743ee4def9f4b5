#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// LiteralSet's prefilter: a table of 4-byte substrings (grams) of the literals, with false positives but no false
// negatives. A gram's first three bytes hash to a 16-bit slot. The slot's entry encodes which fourth bytes may follow:
// its low byte marks the bits that may be 1, and its high byte the bits that may be 0. Bit 7 of each describes the
// third byte instead (its letter bit, 0x40). Adding a gram is one OR, and testing one is an AND and a comparison.
//
// For example, "CUDA" and "CUDB" share a slot:
//
//   add  "CUDA"  0x3EC1
//   add  "CUDB"  0x3DC2  the entry is now 0x3FC3
//   test "CUDA"  0x3EC1  all its bits are in the entry: a candidate
//   test "CUDC"  0x3CC3  likewise: a false positive, which LiteralSet rejects by comparing the whole literal
//   test "CUDD"  0x3BC4  bit 0x0004 is not in the entry: rejected
//
// Everything is 16 bits wide, so one vector tests 8 grams (16 with AVX2), starting at every second byte of the text.
namespace checkfail {

static_assert(std::endian::native == std::endian::little);

constexpr int gram_size = 4;
constexpr std::size_t slot_count = 1UL << 16U;
constexpr char first_bytes = 32;  // How many first bytes the slot hash distinguishes.
constexpr std::uint16_t any_fourth = 0x7F7F;
constexpr std::uint16_t either_case = 0x2020;
constexpr std::uint16_t third_is_letter = 0x8080;

// A gram is read as two pairs of bytes. The next two functions work on one gram, or on a vector of the grams at every
// second byte. They use output parameters because the ABI for returning a wide vector depends on the CPU.

// Packs the low five bits of the first three bytes, and the second byte's letter bit (0x40).
// The case bit (0x20) is left out.
template <typename Pair>
void read_slot(const char* gram, Pair& slot) {
  Pair front;
  Pair back;
  std::memcpy(&front, gram, sizeof front);
  std::memcpy(&back, gram + 2, sizeof back);
  back &= 0x1F;
  slot = (front & 0x1F1F) | ((front << 1) & 0x8000) | ((back << 5 | back << 10) & 0x60E0);
}

// Encodes the fourth byte and the third byte's letter bit in the low byte, and their complement in the high byte.
// ORing such values produces a set that contains each of them, and possibly others.
template <typename Pair>
void read_fourth(const char* gram, Pair& fourth) {
  Pair back;
  std::memcpy(&back, gram + 2, sizeof back);
  const Pair ones = ((back >> 8) & 0x7F) | ((back << 1) & 0x80);
  fourth = ones | ((ones ^ 0xFF) << 8);
}

inline std::uint16_t slot_at(const char* gram) {
  std::uint16_t slot = 0;
  read_slot(gram, slot);
  return slot;
}

inline std::uint16_t fourth_at(const char* gram) {
  std::uint16_t fourth = 0;
  read_fourth(gram, fourth);
  return fourth;
}

inline bool holds(std::uint16_t set, std::uint16_t fourth) {
  return (set & fourth) == fourth;
}

struct Suspects {
  static constexpr std::size_t max_total_bytes = 2048;  // Per call to sift().

  std::array<std::uint16_t, max_total_bytes / 2> offsets;
  std::size_t count = 0;
};

// Scans a prefix of the text for the even offsets whose grams are in the table. Returns the length of that prefix:
// an even number, which is 0 only if the text is shorter than 18 bytes.
std::size_t sift(std::string_view text, const std::uint16_t* table, Suspects& suspects);

// The same without AVX2, which sift() uses where the processor has it.
std::size_t sift_narrow(std::string_view text, const std::uint16_t* table, Suspects& suspects);

}  // namespace checkfail
