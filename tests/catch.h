#pragma once

// Debian 12 has Catch2 2, and newer systems have Catch2 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

// Shows both texts when it fails.
#define CHECK_HAS(text, part)                                       \
  do {                                                              \
    const auto whole_text = std::string(text);                      \
    INFO("in: " << whole_text << "\nwanted: " << (part));           \
    CHECK(whole_text.find(std::string(part)) != std::string::npos); \
  } while (false)

#define CHECK_LACKS(text, part)                                     \
  do {                                                              \
    const auto whole_text = std::string(text);                      \
    INFO("in: " << whole_text << "\nunwanted: " << (part));         \
    CHECK(whole_text.find(std::string(part)) == std::string::npos); \
  } while (false)
