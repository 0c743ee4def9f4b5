#include "search/grams.h"

#include <algorithm>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace checkfail {
namespace {

using Narrow [[gnu::vector_size(16)]] = std::uint16_t;  // The compiler makes these SSE2 or NEON,
using Wide [[gnu::vector_size(32)]] = std::uint16_t;    // and these AVX2.

// A bit for each lane that is zero, at the lane's first byte.
unsigned zero_lanes(Narrow lanes) {
#ifdef __SSE2__
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(lanes == 0))) & 0x5555U;
#else
  unsigned bits = 0;
  for (unsigned lane = 0; lane < sizeof lanes / 2; ++lane) bits |= (lanes[lane] == 0 ? 1U : 0U) << (2 * lane);
  return bits;
#endif
}

#ifdef __x86_64__
[[gnu::target("avx2")]] unsigned zero_lanes(const Wide& lanes) {
  return static_cast<unsigned>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(lanes == 0))) & 0x55555555U;
}
#endif

// Loads eight table entries. An initializer list would compile to 50% more instructions.
template <int... Lane>
Narrow entries_of(const std::uint16_t* table, const std::uint16_t* slots, std::integer_sequence<int, Lane...>) {
#ifdef __SSE2__
  __m128i lanes = _mm_setzero_si128();
  ((lanes = _mm_insert_epi16(lanes, table[slots[Lane]], Lane)), ...);
  return std::bit_cast<Narrow>(lanes);
#else
  return Narrow{table[slots[Lane]]...};
#endif
}

void look_up(const std::uint16_t* table, const std::uint16_t* slots, Narrow& entries) {
  entries = entries_of(table, slots, std::make_integer_sequence<int, sizeof(Narrow) / 2>());
}

#ifdef __x86_64__
[[gnu::target("avx2")]] void look_up(const std::uint16_t* table, const std::uint16_t* slots, Wide& entries) {
  Narrow low;
  Narrow high;
  look_up(table, slots, low);
  look_up(table, slots + sizeof(Narrow) / 2, high);
  entries = reinterpret_cast<Wide>(_mm256_set_m128i(reinterpret_cast<__m128i>(high), reinterpret_cast<__m128i>(low)));
}
#endif

template <typename Lanes>
std::size_t sift_rows(std::string_view text, const std::uint16_t* table, Suspects& suspects) {
  constexpr std::size_t max_rows = Suspects::max_total_bytes / sizeof(Lanes);
  const std::size_t rows = std::min(max_rows, (text.size() - std::min<std::size_t>(text.size(), 2)) / sizeof(Lanes));
  // Slots are stored to memory a few rows ahead, since extracting them from a vector one by one is slower.
  constexpr std::size_t lead = 4 * sizeof(Lanes);
  const std::size_t size = rows * sizeof(Lanes);
  alignas(Lanes) std::array<std::uint16_t, Suspects::max_total_bytes / 2> slots;
  const auto store_slots = [&](std::size_t at) {
    Lanes row;
    read_slot(&text[at], row);
    std::memcpy(&slots[at / 2], &row, sizeof row);
  };
  for (std::size_t at = 0; at < std::min(lead, size); at += sizeof(Lanes)) store_slots(at);

  // This loop has no branch that depends on the text. It keeps only the rows that have a candidate.
  std::array<std::uint32_t, max_rows> found;
  std::array<std::uint16_t, max_rows> starts;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < size; at += sizeof(Lanes)) {
    store_slots(std::min(at + lead, size - sizeof(Lanes)));
    Lanes allowed;
    look_up(table, &slots[at / 2], allowed);
    Lanes missing;
    read_fourth(&text[at], missing);
    missing &= ~allowed;
    const unsigned lanes = zero_lanes(missing);
    found[kept] = lanes;
    starts[kept] = static_cast<std::uint16_t>(at);
    kept += lanes != 0 ? 1 : 0;
  }
  suspects.count = 0;
  for (std::size_t i = 0; i < kept; ++i) {
    for (unsigned lanes = found[i]; lanes != 0; lanes &= lanes - 1)
      suspects.offsets[suspects.count++] = static_cast<std::uint16_t>(starts[i] + std::countr_zero(lanes));
  }
  return size;
}

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] std::size_t sift_wide(std::string_view text, const std::uint16_t* table,
                                                            Suspects& suspects) {
  return sift_rows<Wide>(text, table, suspects);
}
#endif

}  // namespace

std::size_t sift_narrow(std::string_view text, const std::uint16_t* table, Suspects& suspects) {
  return sift_rows<Narrow>(text, table, suspects);
}

std::size_t sift(std::string_view text, const std::uint16_t* table, Suspects& suspects) {
#ifdef __x86_64__
  if (text.size() >= sizeof(Wide) + 2 && __builtin_cpu_supports("avx2")) return sift_wide(text, table, suspects);
#endif
  return sift_narrow(text, table, suspects);
}

}  // namespace checkfail
