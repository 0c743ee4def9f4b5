#include "search/literal_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

#include "search/grams.h"

namespace checkfail {
namespace {

constexpr std::uint64_t first_patience = 100000;  // This many false positives cost about as much as re-anchoring.
constexpr std::size_t sample_size = 256UL << 10U;
constexpr unsigned sample_weight = 16;

// Where a gram is counted. Grams that the table cannot tell apart share a counter, as do a few others by chance.
std::size_t counter_of(std::uint16_t slot, std::uint16_t fourth) {
  constexpr unsigned scatter = 40503;
  return (slot + (fourth & 0xFFU) * scatter) % slot_count;
}

// Bytes outside the text read as zero.
inline std::array<char, gram_size> gram_in(std::string_view text, std::ptrdiff_t at) {
  std::array<char, gram_size> gram{};
  if (at >= 0 && static_cast<std::size_t>(at) + gram_size <= text.size()) {
    std::memcpy(gram.data(), &text[at], gram_size);
  } else {
    text.copy(&gram[at < 0 ? 1 : 0], gram_size - 1, std::max<std::ptrdiff_t>(at, 0));
  }
  return gram;
}

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool begins_with(std::string_view text, const Literal& literal) {
  const std::string& wanted = literal.text;
  if (!literal.any_case) return text.starts_with(wanted);
  return text.size() >= wanted.size() &&
         std::equal(wanted.begin(), wanted.end(), text.begin(), [](char a, char b) { return lower(a) == lower(b); });
}

// The first and last two bytes of a text of at least two bytes, ignoring case. Most false positives differ in these.
std::uint32_t ends_of(std::string_view text) {
  std::array<std::uint16_t, 2> ends{};
  std::memcpy(ends.data(), text.data(), 2);
  std::memcpy(&ends[1], &text[text.size() - 2], 2);
  return std::bit_cast<std::uint32_t>(ends) | 0x20202020U;
}

}  // namespace

LiteralSet::LiteralSet(std::vector<Literal> literals) : literals_(std::move(literals)), patience_(first_patience) {
  for (std::uint32_t index = 0; index < literals_.size(); ++index) {
    if (literals_[index].text.size() < gram_size - 1) tiny_.push_back(index);
  }
  choose_anchors();
}

void LiteralSet::count_grams(std::string_view text, unsigned weight) {
  for (std::size_t at = 0; at + gram_size <= text.size(); ++at) {
    const std::uint16_t slot = slot_at(&text[at]);
    const std::uint16_t fourth = fourth_at(&text[at]);
    for (const std::size_t counter : {counter_of(slot, fourth), counter_of(slot, fourth | any_fourth)}) {
      std::uint16_t& count = commonness_[counter];
      count = static_cast<std::uint16_t>(std::min<unsigned>(count + weight, std::numeric_limits<std::uint16_t>::max()));
    }
  }
}

// Estimates the false positives of the gram at this offset. A gram that extends past the literal matches more often.
unsigned LiteralSet::cost(const Literal& literal, int offset) const {
  const std::array<char, gram_size> gram = gram_in(literal.text, std::max(offset, 0));
  const std::uint16_t slot = slot_at(gram.data());
  const std::uint16_t fourth = fourth_at(gram.data());
  const unsigned of_three = commonness_[counter_of(slot, fourth | any_fourth)];
  // Anchors that share a slot accept each other's near misses.
  const unsigned shared = (of_three + commonness_[counter_of(slot, (fourth ^ third_is_letter) | any_fourth)]) / 4;
  if (offset < 0) return of_three + shared + 16 * sample_weight;
  if (offset + gram_size > std::ssize(literal.text)) return of_three + shared + sample_weight;
  const unsigned of_four = commonness_[counter_of(slot, fourth)] +
                           (literal.any_case ? commonness_[counter_of(slot, fourth ^ either_case)] : 0);
  return of_four + shared;
}

// Considers every second offset from `first` to `last`. Until frequencies are known, it guesses: choosing carefully
// would take longer than reading a small log.
int LiteralSet::rarest_offset(const Literal& literal, int first, int last) const {
  if (commonness_.empty()) return first + (last - first + 1) / 4 * 2;
  int rarest = first;
  unsigned least = cost(literal, first);
  for (int offset = first + 2; offset <= last; offset += 2) {
    const unsigned here = cost(literal, offset);
    if (here < least) rarest = offset;
    least = std::min(least, here);
  }
  return rarest;
}

// A literal may begin at an even or an odd byte, so it needs an anchor at an even and at an odd offset.
void LiteralSet::choose_anchors() {
  fourths_.assign(slot_count, 0);
  anchors_.clear();
  for (std::uint32_t index = 0; index < literals_.size(); ++index) {
    const std::string& text = literals_[index].text;
    const int last = static_cast<int>(text.size()) - (gram_size - 1);
    if (last < 0) continue;
    for (const int first : {0, -1}) anchor(index, rarest_offset(literals_[index], first, last));
  }
  // A counting sort, so that a slot's anchors are side by side.
  firsts_.assign(slot_count + 1, 0);
  for (const Anchor& each : anchors_) ++firsts_[each.slot];
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  std::vector<Anchor> sorted(anchors_.size());
  for (const Anchor& each : anchors_) sorted[--firsts_[each.slot]] = each;
  anchors_ = std::move(sorted);
}

void LiteralSet::anchor(std::uint32_t literal, int offset) {
  const std::string& text = literals_[literal].text;
  std::array<char, gram_size> gram = gram_in(text, offset);
  const std::uint16_t fourth = fourth_at(gram.data()) | (offset + gram_size > std::ssize(text) ? any_fourth : 0) |
                               (literals_[literal].any_case ? either_case : 0);
  const auto add = [&] {
    const std::uint16_t slot = slot_at(gram.data());
    fourths_[slot] |= fourth;
    anchors_.push_back({literal, static_cast<std::uint32_t>(text.size()), ends_of(text), offset, slot, fourth});
  };
  if (offset >= 0) return add();
  for (gram[0] = 0; gram[0] < first_bytes; ++gram[0]) add();
}

void LiteralSet::learn_from(std::string_view text) {
  if (commonness_.empty()) {
    // What is common among the literals is taken to be common in logs too.
    commonness_.resize(slot_count);
    for (const Literal& literal : literals_) count_grams(literal.text, 1);
  }
  count_grams(text.substr(0, sample_size), sample_weight);
  sampled_ += text.size();
  if (sampled_ <= sample_size / 2) return;
  choose_anchors();
  sampled_ = 0;
  patience_ = 4 * (alarms_ - 2 * hits_);
}

void LiteralSet::scan(std::string_view text, const Hit& hit) {
  if (alarms_ > 2 * hits_ + patience_) learn_from(text);
  for (const std::uint32_t index : tiny_) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (begins_with(text.substr(at), literals_[index])) hit(index, at + literals_[index].text.size());
    }
  }

  Suspects suspects;
  std::size_t begin = 0;
  while (const std::size_t sifted = sift(text.substr(begin), fourths_.data(), suspects)) {
    for (std::size_t i = 0; i < suspects.count; ++i) check(text, begin + suspects.offsets[i], hit);
    begin += sifted;
  }
  for (; begin + gram_size - 1 <= text.size(); begin += 2) check(text, begin, hit);
}

void LiteralSet::check(std::string_view text, std::size_t at, const Hit& hit) {
  const std::array<char, gram_size> gram = gram_in(text, static_cast<std::ptrdiff_t>(at));
  const std::uint16_t slot = slot_at(gram.data());
  const std::uint16_t fourth = fourth_at(gram.data());
  if (!holds(fourths_[slot], fourth)) return;
  ++alarms_;
  for (const Anchor& found : std::span(anchors_).subspan(firsts_[slot], firsts_[slot + 1] - firsts_[slot])) {
    const std::ptrdiff_t start = static_cast<std::ptrdiff_t>(at) - found.offset;
    if (!holds(found.fourth, fourth) || start < 0 || start + found.size > std::ssize(text)) continue;
    const std::string_view there = text.substr(static_cast<std::size_t>(start), found.size);
    ++alarms_;
    if (ends_of(there) != found.ends || !begins_with(there, literals_[found.literal])) continue;
    ++hits_;
    hit(found.literal, static_cast<std::size_t>(start) + found.size);
  }
}

}  // namespace checkfail
