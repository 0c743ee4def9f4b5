#include "report/console.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "input/descriptor.h"
#include "model/error.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

bool is_capable_terminal(int descriptor) {
  const char* name = std::getenv("TERM");
  return isatty(descriptor) != 0 && (name == nullptr || std::string_view(name) != "dumb");
}

}  // namespace

Terminal output_terminal() {
  Terminal terminal;
  const char* no_colour = std::getenv("NO_COLOR");
  terminal.colour = is_capable_terminal(STDOUT_FILENO) && (no_colour == nullptr || *no_colour == 0);
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    terminal.width = std::clamp<std::size_t>(size.ws_col, 60, 120);
  return terminal;
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
    throw Error(std::string("cannot write the output: ") + std::strerror(errno));
}

void print_error(std::string_view text) {
  write_all(STDERR_FILENO, printable(text));
}

StatusLine::StatusLine(bool wanted)
    : enabled_(wanted && is_capable_terminal(STDERR_FILENO)), last_(std::chrono::steady_clock::now()) {}

StatusLine::~StatusLine() {
  if (shown_) write_all(STDERR_FILENO, clear_line);
}

void StatusLine::show(std::string_view text) {
  if (!enabled_) return;
  write_all(STDERR_FILENO, std::string(clear_line) + printable(text));
  shown_ = true;
  last_ = std::chrono::steady_clock::now();
}

bool StatusLine::due() const {
  return enabled_ && std::chrono::steady_clock::now() - last_ > std::chrono::milliseconds(500);
}

}  // namespace checkfail
