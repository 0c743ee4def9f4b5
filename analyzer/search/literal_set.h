#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail {

struct Literal {
  std::string text;  // Not empty.
  bool any_case = false;

  bool operator==(const Literal&) const = default;
};

// Finds thousands of fixed strings in one pass. One thread may use a set at a time.
//
// Each literal is represented by 4-byte substrings (grams) in a table that is looked up at every second byte of the
// text; see grams.h. Logs are repetitive, so when a text causes many false positives, the set switches to grams that
// are rare in that text. With this many literals, Vectorscan is several times slower, and compiling its database takes
// longer than analyzing a small log.
class LiteralSet {
 public:
  using Hit = std::function<void(std::size_t index, std::size_t end)>;

  explicit LiteralSet(std::vector<Literal> literals);

  const Literal& operator[](std::size_t index) const { return literals_[index]; }

  // Reports each occurrence by the literal's index and the offset just past it, in unspecified order.
  // `hit` must not use this set.
  void scan(std::string_view text, const Hit& hit);

 private:
  struct Anchor {
    std::uint32_t literal;
    std::uint32_t size;  // `size` and `ends` reject most false positives without reading the literal.
    std::uint32_t ends;
    std::int32_t offset;  // Of the gram in the literal. It may reach one byte past either end.
    std::uint16_t slot;
    std::uint16_t fourth;  // What the gram's fourth byte may be.
  };

  void count_grams(std::string_view text, unsigned weight);
  unsigned cost(const Literal& literal, int offset) const;
  int rarest_offset(const Literal& literal, int first, int last) const;
  void learn_from(std::string_view text);
  void choose_anchors();
  void anchor(std::uint32_t literal, int offset);
  void check(std::string_view text, std::size_t at, const Hit& hit);

  std::vector<Literal> literals_;
  std::vector<std::uint32_t> tiny_;        // Literals that are too short for a gram.
  std::vector<std::uint16_t> commonness_;  // Gram frequencies; empty until learn_from() runs.
  std::vector<std::uint16_t> fourths_;     // By the slot of a gram's first three bytes: what may follow them,
  std::vector<std::uint32_t> firsts_;      // and the first anchor.
  std::vector<Anchor> anchors_;            // By slot.
  std::uint64_t alarms_ = 0;               // Slot matches plus anchor matches. A hit accounts for two.
  std::uint64_t hits_ = 0;
  std::uint64_t patience_;
  std::size_t sampled_ = 0;
};

}  // namespace checkfail
