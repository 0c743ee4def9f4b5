#pragma once

#include <chrono>
#include <string_view>

#include "report/page.h"

namespace checkfail {

// Colour only on a terminal, and never with NO_COLOR or TERM=dumb.
Terminal output_terminal();

// Writes to standard output. A closed pipe is not an error; a full disk throws Error.
void print(std::string_view text);

// Writes to standard error, made printable.
void print_error(std::string_view text);

// One line on standard error that says what is taking long. Shown only on a terminal, and gone when destroyed.
class StatusLine {
 public:
  explicit StatusLine(bool wanted);
  ~StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  void show(std::string_view text);

  // Whether enough time has passed to redraw fast-changing progress.
  bool due() const;

 private:
  bool enabled_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace checkfail
