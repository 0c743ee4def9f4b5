#include "text/grams.h"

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

// Eight entries of the table. Written as a list, they take the compiler half as many instructions again.
template <int... Lane>
Narrow look_up(const std::uint16_t* table, const std::uint16_t* slots, std::integer_sequence<int, Lane...>) {
#ifdef __SSE2__
  __m128i lanes = _mm_setzero_si128();
  ((lanes = _mm_insert_epi16(lanes, table[slots[Lane]], Lane)), ...);
  return std::bit_cast<Narrow>(lanes);
#else
  return Narrow{table[slots[Lane]]...};
#endif
}

template <typename Lanes>
std::size_t sift_rows(std::string_view text, const std::uint16_t* table, Suspects& suspects) {
  constexpr std::size_t most_rows = Suspects::most_bytes / sizeof(Lanes);
  const std::size_t rows = std::min(most_rows, (text.size() - std::min<std::size_t>(text.size(), 2)) / sizeof(Lanes));
  // Slots go through memory: taking them out of a vector one by one is slower. Their entries then take their place.
  alignas(Lanes) std::array<std::uint16_t, Suspects::most_bytes / 2> entries;
  for (std::size_t at = 0; at < rows * sizeof(Lanes); at += sizeof(Lanes)) {
    Lanes slots;
    read_slot(&text[at], slots);
    std::memcpy(&entries[at / 2], &slots, sizeof slots);
  }
  for (std::size_t at = 0; at < rows * sizeof(Lanes); at += sizeof(Narrow)) {
    const Narrow sets = look_up(table, &entries[at / 2], std::make_integer_sequence<int, sizeof(Narrow) / 2>());
    std::memcpy(&entries[at / 2], &sets, sizeof sets);
  }

  // This loop has no branch to mispredict. It keeps only the rows that have a suspect.
  std::array<std::uint32_t, most_rows> found;
  std::array<std::uint16_t, most_rows> starts;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    Lanes missing;
    read_fourth(&text[row * sizeof(Lanes)], missing);
    Lanes allowed;
    std::memcpy(&allowed, &entries[row * sizeof(Lanes) / 2], sizeof allowed);
    missing &= ~allowed;
    const unsigned lanes = zero_lanes(missing);
    found[kept] = lanes;
    starts[kept] = static_cast<std::uint16_t>(row * sizeof(Lanes));
    kept += lanes != 0 ? 1 : 0;
  }
  suspects.count = 0;
  for (std::size_t i = 0; i < kept; ++i) {
    for (unsigned lanes = found[i]; lanes != 0; lanes &= lanes - 1)
      suspects.offsets[suspects.count++] = static_cast<std::uint16_t>(starts[i] + std::countr_zero(lanes));
  }
  return rows * sizeof(Lanes);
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
