#pragma once

#include <re2/re2.h>

#include <string_view>

// RE2 options and helpers shared within this directory.
namespace checkfail {

inline RE2::Options byte_options() {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);  // Logs contain invalid UTF-8, which `.` must still match.
  options.set_log_errors(false);
  return options;
}

inline re2::StringPiece piece(std::string_view text) {
  return {text.data(), text.size()};
}

}  // namespace checkfail
