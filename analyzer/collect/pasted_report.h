#pragma once

#include <string>
#include <string_view>

namespace checkfail {

// Extracts probe reports that were pasted into a text, as `checkfail probe --format json` printed them.
// Their lines must not be parsed as a log: they quote dynamic loader errors.
class PastedReports {
 public:
  static constexpr std::string_view opening = R"({"schema":)";

  // Returns whether the line is part of a report.
  bool take(std::string_view line);
  bool reading() const { return !unfinished_.empty(); }

  // The last whole report; empty if there is none.
  const std::string& last() const { return last_; }

 private:
  std::string unfinished_;
  std::string last_;
};

}  // namespace checkfail
