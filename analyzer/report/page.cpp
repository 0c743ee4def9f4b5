#include "report/page.h"

#include <algorithm>
#include <array>

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {

Page& Page::put(std::string_view text, Ink ink) {
  constexpr std::array codes{"", "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[1;32m", "\x1b[1;33m", "\x1b[36m"};
  std::string safe = printable(text);
  std::replace(safe.begin(), safe.end(), '\n', ' ');
  const bool coloured = terminal_.colour && ink != Ink::plain && !safe.empty();
  text_.append(coloured ? codes.at(static_cast<std::size_t>(ink)) : "").append(safe).append(coloured ? "\x1b[0m" : "");
  column_ += width_of(safe);
  return *this;
}

Page& Page::pad_to(std::size_t column) {
  return put(std::string(column > column_ ? column - column_ : column_ > 0 ? 1 : 0, ' '));
}

Page& Page::append(const std::string& lines) {
  text_ += lines;
  return *this;
}

Page& Page::end_line() {
  text_ += '\n';
  column_ = 0;
  return *this;
}

Page& Page::gap() {
  return text_.empty() || text_.ends_with("\n\n") ? *this : end_line();
}

Page& Page::paragraph(std::string_view text, Ink ink) {
  const std::size_t margin = column_;
  const std::string words = collapse_space(text);
  std::string line;
  for (const std::string_view word : words_and_code(words)) {
    if (!line.empty() && margin + width_of(line) + 1 + width_of(word) > terminal_.width) {
      put(line, ink).end_line().pad_to(margin);
      line.clear();
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  return put(line, ink).end_line();
}

}  // namespace checkfail
