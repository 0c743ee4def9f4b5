#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace checkfail::draft {

// A message as fixed text, and the gaps where it would differ from one crash to the next.
class Shape {
 public:
  // `message` is the one that may be shown. Where it differs from `unredacted`, there is a gap.
  Shape(std::string_view message, std::string_view unredacted);

  // Widens this shape to match the other too, if they differ in only a name or two. Returns whether it did.
  bool absorb(const Shape& other);

  // Returns an RE2 pattern with a named group for each gap.
  std::string pattern() const;

  // The fixed words, in order.
  std::vector<std::string> words() const;

 private:
  enum class Kind { fixed, quoted, number, numbers, size, address, path, name, hidden };
  struct Piece {
    Kind kind;
    std::string text;
  };

  std::vector<Piece> pieces_;
};

// Returns a readable RE2 pattern that matches this text literally.
std::string escaped(std::string_view text);

}  // namespace checkfail::draft
