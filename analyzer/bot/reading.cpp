#include "bot/reading.h"

#include <fmt/format.h>

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "input/descriptor.h"
#include "input/encoding.h"
#include "model/error.h"

namespace checkfail::bot {

std::string read_up_to(Source& source, std::size_t largest) {
  std::string content;
  std::array<char, 16384> block{};
  while (content.size() < largest) {
    const std::size_t count = source.read(block.data(), std::min(block.size(), largest - content.size()));
    if (count == 0) break;
    content.append(block.data(), count);
  }
  return content;
}

std::string read_whole(const std::string& path, const std::string& what) {
  constexpr std::size_t largest = 25UL << 20U;
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Error(fmt::format("{}: cannot open {}: {}", what, path, std::strerror(errno)));
  Source bytes = Source::of_descriptor(file.get(), path);
  Source text = as_utf8(bytes);
  std::string content = read_up_to(text, largest + 1);
  if (content.size() > largest) throw Error(fmt::format("{}: {} is larger than 25 MiB", what, path));
  return content;
}

}  // namespace checkfail::bot
