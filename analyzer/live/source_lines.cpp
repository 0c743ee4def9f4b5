#include "live/source_lines.h"

#include <filesystem>
#include <fstream>

#include "text/strings.h"

namespace checkfail {

std::vector<std::string> source_lines(const std::string& path) {
  constexpr std::uintmax_t largest = 4U << 20U;
  std::vector<std::string> lines;
  std::error_code error;
  if (std::filesystem::file_size(path, error) > largest || error) return lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::string short_loop_around(const std::vector<std::string>& lines, int line) {
  constexpr std::size_t longest = 6;
  if (line < 1 || static_cast<std::size_t>(line) > lines.size()) return "";
  const auto inside = static_cast<std::size_t>(line - 1);
  for (std::size_t head = inside + 1; head-- > 0 && inside - head < longest;) {
    if (!trim(lines[head]).starts_with("while ")) continue;
    std::string loop;
    std::size_t end = head;
    for (; end < lines.size(); ++end) {
      const std::string_view code = trim(std::string_view(lines[end]).substr(0, lines[end].find('#')));
      if (code.empty()) continue;
      if (end > head && indent_of(lines[end]) <= indent_of(lines[head])) break;
      if (end - head >= longest) return "";
      loop.append(loop.empty() ? "" : " ").append(code);
    }
    if (end > inside) return loop;
  }
  return "";
}

}  // namespace checkfail
