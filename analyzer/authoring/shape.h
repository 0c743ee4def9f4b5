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

  // Widens this shape to fit the other too, if they differ in no more than a name or two. Says whether it did.
  bool absorb(const Shape& other);

  // RE2, with a named group for each gap.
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

// RE2 that matches this text alone, and is still easy to read.
std::string escaped(std::string_view text);

}  // namespace checkfail::draft
