#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// The table in which LiteralSet looks up grams of four bytes. The first three choose a slot, and the slot holds the
// set of bytes that may follow them.
namespace checkfail {

static_assert(std::endian::native == std::endian::little);

constexpr int gram_size = 4;
constexpr std::size_t slot_count = 1UL << 16U;
constexpr char first_bytes = 32;  // As far as slots tell them apart.
constexpr std::uint16_t any_fourth = 0x7F7F;
constexpr std::uint16_t either_case = 0x2020;
constexpr std::uint16_t third_is_letter = 0x8080;

// A gram is read as two pairs of bytes. These two serve one gram, and a vector of those at every second byte.
// They return nothing, since how a wide vector is returned depends on the processor.

// Packs the low five bits of the first three bytes, and the bit that tells letters from the rest of the second.
// The bit that tells case is left out.
template <typename Pair>
void read_slot(const char* gram, Pair& slot) {
  Pair front;
  Pair back;
  std::memcpy(&front, gram, sizeof front);
  std::memcpy(&back, gram + 2, sizeof back);
  back &= 0x1F;
  slot = (front & 0x1F1F) | ((front << 1) & 0x8000) | ((back << 5 | back << 10) & 0x60E0);
}

// The fourth byte, with the third's letter bit: its ones, and above them its zeros. OR-ed together, these give a set
// that holds each of them, and some others.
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
  static constexpr std::size_t max_total_bytes = 2048;  // Sifted at once.

  std::array<std::uint16_t, max_total_bytes / 2> offsets;
  std::size_t count = 0;
};

// Finds the even offsets, in some bytes at the start of the text, whose grams the table holds. Gives how many bytes
// that was: an even number, and none only if the text is shorter than 18.
std::size_t sift(std::string_view text, const std::uint16_t* table, Suspects& suspects);

// The same without AVX2, which sift() uses where the processor has it.
std::size_t sift_narrow(std::string_view text, const std::uint16_t* table, Suspects& suspects);

}  // namespace checkfail
