#pragma once

#include <string>
#include <string_view>

namespace checkfail {

struct Terminal {
  bool colour = false;
  std::size_t width = 100;
};

enum class Ink { plain, bold, dim, red, green, yellow, cyan };

// Text for a terminal. Everything put on a page is made printable first, so only the page itself can emit colour codes.
class Page {
 public:
  explicit Page(Terminal terminal) : terminal_(terminal) {}

  std::size_t width() const { return terminal_.width; }
  const std::string& text() const { return text_; }

  Page& put(std::string_view text, Ink ink = Ink::plain);
  Page& pad_to(std::size_t column);        // At least one space, unless the line is empty and `column` is 0.
  Page& append(const std::string& lines);  // Whole lines that another page made.
  Page& end_line();
  Page& gap();  // One blank line, unless the page is empty or ends in one.

  // Wraps from the current column, never inside code, and ends the line.
  Page& paragraph(std::string_view text, Ink ink = Ink::plain);

 private:
  Terminal terminal_;
  std::string text_;
  std::size_t column_ = 0;
};

}  // namespace checkfail
