#include <random>
#include <set>
#include <span>

#include "catch.h"
#include "search/demangle.h"
#include "search/grams.h"
#include "search/literal_set.h"
#include "search/pattern.h"
#include "search/required_literals.h"
#include "support/random_text.h"
#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"

namespace checkfail::test {
namespace {

std::string literals_of(std::string_view pattern) {
  std::vector<std::string> texts;
  for (const Literal& literal : required_literals(pattern)) texts.push_back(literal.text);
  return join(texts, "|");
}

TEST_CASE("required literals are the rarest text that every match holds", "[text]") {
  CHECK(literals_of(R"(Unknown class type: (?P<layer>\w+))") == "Unknown class type:");
  CHECK(literals_of(R"((?:alpha|beta)\d+x)") == "alpha|beta");
  CHECK(literals_of(R"((?:optional \w+ )?core)") == "core");
  CHECK(literals_of("(?i)Out Of Memory") == "out of memory");
  CHECK(literals_of("can't allocate") == "t allocate");
  CHECK(literals_of(R"(words|\d+)").empty());
}

TEST_CASE("no match of a random pattern lacks its required literals", "[text]") {
  const std::vector<std::string> pieces{"a",       "b",      "ab",   "c?", "a*",   "b+",   "(a|bc)",
                                        "(?:ab)?", "[ab]",   "[^a]", ".",  "|",    "a{2}", "b{0,2}",
                                        "(ab|)",   "(?i:A)", "\\b",  " ",  "[]a]", "\\x61"};
  std::mt19937 random(1);
  int matches = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string source = random_pattern(random, pieces);
    const Pattern pattern(source);
    // This compiles it. Until then, it would itself go by its required literals.
    if (!pattern.error().empty()) continue;
    const std::vector<Literal> literals = required_literals(source);
    for (int attempt = 0; attempt < 10 && !literals.empty(); ++attempt) {
      const std::string text = random_text(random, "aabbc ", 10);
      if (!pattern.matches(text)) continue;
      ++matches;
      if (std::none_of(literals.begin(), literals.end(),
                       [&](const Literal& literal) { return contains(text, literal.text); }))
        FAIL(source << " on " << text);
    }
  }
  CHECK(matches > 1000);
}

using Hits = std::multiset<std::pair<std::size_t, std::size_t>>;

Hits plain_search(const std::vector<Literal>& literals, const std::string& text) {
  Hits hits;
  const std::string small = lowered(text);
  for (std::size_t i = 0; i < literals.size(); ++i) {
    const std::string& haystack = literals[i].any_case ? small : text;
    const std::string needle = literals[i].any_case ? lowered(literals[i].text) : literals[i].text;
    for (auto at = haystack.find(needle); at != std::string::npos; at = haystack.find(needle, at + 1))
      hits.emplace(i, at + needle.size());
  }
  return hits;
}

Hits hits_of(LiteralSet& set, const std::string& text) {
  Hits hits;
  const std::vector<char> exact(text.begin(), text.end());  // So that a sanitizer sees a read past its end.
  set.scan({exact.data(), exact.size()}, [&](std::size_t index, std::size_t end) { hits.emplace(index, end); });
  return hits;
}

TEST_CASE("bytes are counted at every length", "[text]") {
  const auto is_a = [](char c) { return c == 'a'; };
  for (std::size_t size = 0; size < 600; ++size) {
    const std::string text = "b" + std::string(size, 'a') + "\xFF";
    CHECK((count_bytes(text, is_a) == size && count_bytes<224>(text, is_a) == size));
  }
}

TEST_CASE("a set of literals agrees with a plain search, also while it learns", "[text]") {
  std::mt19937 random(2);
  const std::string letters = "abAB!\xE1";  // The set's table takes the last two for an "a".
  std::vector<Literal> literals{{"abab"}};
  literals.reserve(80);
  for (int i = 1; i < 80; ++i)
    literals.push_back({random_text(random, letters, i < 3 ? i : 3 + random() % 7), random() % 2 == 0});
  LiteralSet set(literals);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t size = 0; size < 500; ++size) {
      const std::string text = random_text(random, letters, size % 70);
      REQUIRE((hits_of(set, text) == plain_search(literals, text)));
    }
    const std::string text = random_text(random, letters, 150000);
    CHECK((hits_of(set, text) == plain_search(literals, text)));
  }
}

TEST_CASE("sifting by vectors of either width finds the grams that the table holds", "[text]") {
  std::mt19937 random(6);
  std::vector<std::uint16_t> table(slot_count);
  for (std::uint16_t& set : table) set = random() % 3 == 0 ? 0xFFFF : static_cast<std::uint16_t>(random());
  for (const std::size_t size : {0, 1, 17, 18, 19, 33, 34, 35, 100, 2049, 2050, 5000}) {
    std::vector<char> text(size);
    for (char& c : text) c = static_cast<char>(random());
    for (const auto way : {sift, sift_narrow}) {
      Suspects suspects;
      const std::size_t sifted = way({text.data(), size}, table.data(), suspects);
      CHECK((sifted > 0) == (size >= 18));
      std::vector<std::uint16_t> expected;
      for (std::size_t at = 0; at < sifted; at += 2) {
        if (holds(table[slot_at(&text[at])], fourth_at(&text[at]))) expected.push_back(static_cast<std::uint16_t>(at));
      }
      CHECK(std::ranges::equal(std::span(suspects.offsets).first(suspects.count), expected));
    }
  }
}

TEST_CASE("symbols are demangled, unless their name would be endless", "[text]") {
  CHECK(demangle("_ZN6paddle5Layer6createEv") == "paddle::Layer::create()");
  CHECK(demangle("main") == "main");
  CHECK(demangle("_Zbroken") == "_Zbroken");
  std::string bomb = "_Z1f1A1BIS_S_E";
  for (const char level : std::string("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    bomb += std::string("S0_IS") + level + "_S" + level + "_E";
  CHECK(demangle(bomb) == bomb);
  CHECK(demangle("_Z1fIJiEEvDpT_") == "void f<int>(int)");
  const std::string packed = "_Z1fDp1CI" + bomb.substr(6) + "E";
  CHECK(demangle(packed) == packed);
}

TEST_CASE("printable text is valid UTF-8 without controls", "[text]") {
  CHECK(printable("段错误\tok\n") == "段错误\tok\n");
  CHECK(printable("a\x1b[2J\xff\xc2\x9b\xed\xa0\x80z") == "a�[2J���z");
  CHECK(printable(clip(std::string(10, 'a') + "错错错错错错错错", 20)) ==
        clip(std::string(10, 'a') + "错错错错错错错错", 20));
}

TEST_CASE("shell words are quoted only where they must be", "[text]") {
  CHECK(shell_quote("data/train.lmdb") == "data/train.lmdb");
  CHECK(shell_quote("a'; b") == R"('a'\''; b')");
  CHECK(shell_quote("") == "''");
}

TEST_CASE("times are read in each form that logs use", "[text]") {
  CHECK(parse_time("2025-03-01T12:00:00Z") == 1740830400);
  CHECK(parse_time("2025/03/01 14:00:00,250+02:00") == 1740830400);
  CHECK(parse_time("20250301 12:00:00.000001") == 1740830400);
  CHECK(parse_time("2025-03-01") == 1740787200);
  for (const char* text : {"", "2025-02-30", "2025-03-01 24:00:00", "0301 12:00:00", "12:00:00"})
    CHECK_FALSE(parse_time(text));
  const Timestamp december = parse_timestamp("Dec 31 23:59:00").value_or(Timestamp());
  CHECK(iso_time(to_seconds(december, Zone::utc, 1735700000)) == "2024-12-31T23:59:00Z");
}

TEST_CASE("times are ordered across New Year, zones and fractions", "[text]") {
  for (const auto& [first, second] : {std::pair("1231 23:59:59.9", "0101 00:00:00.1"),
                                      {"2025-12-31 23:59:59", "0101 00:00:01"},
                                      {"0228 23:59:59", "0229 00:00:00"},
                                      {"2025-01-01 00:00:00", "2025-12-01 00:00:00"},
                                      {"0301 12:00:00.09", "0301 12:00:00.1"},
                                      {"2025-03-01T13:00:00+02:00", "2025-03-01T12:00:00Z"}}) {
    INFO(first << " and " << second);
    const Timestamp a = parse_timestamp(first).value_or(Timestamp());
    const Timestamp b = parse_timestamp(second).value_or(Timestamp());
    CHECK(is_earlier(a, b));
    CHECK_FALSE(is_earlier(b, a));
  }
}

}  // namespace
}  // namespace checkfail::test
