#include "triage/input/spool.h"

#include <fmt/format.h>

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "input/descriptor.h"
#include "model/error.h"
#include "text/strings.h"

namespace checkfail::triage {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& what) {
  throw Error(fmt::format("cannot {}: {}; set TMPDIR to a directory with free space", what, std::strerror(errno)));
}

}  // namespace

Spool::Spool() {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = std::string(chosen != nullptr && *chosen != 0 ? chosen : "/tmp") + "/checkfail-XXXXXX";
  if (mkdtemp(folder_.data()) == nullptr) fail("create a temporary directory");
}

Spool::~Spool() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Spool::store(std::string_view name, std::string_view start, Source& rest) const {
  constexpr std::size_t max_part_bytes = 200;
  constexpr std::size_t chunk = 65536;
  // The name comes from an archive, and must not escape the directory.
  std::string path = folder_;
  for (const std::string_view part : split(name, '/')) {
    if (!part.empty() && part != "." && part != "..") path.append("/").append(part.substr(0, max_part_bytes));
  }
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  bool written = file && write_all(file.get(), start);
  std::string buffer(chunk, '\0');
  for (std::size_t count = 0; written && (count = rest.read(buffer.data(), chunk)) > 0;)
    written = write_all(file.get(), {buffer.data(), count});
  if (!written) fail("make a temporary copy of " + std::string(name));
  return path;
}

}  // namespace checkfail::triage
