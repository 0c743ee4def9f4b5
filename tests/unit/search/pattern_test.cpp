#include "search/pattern.h"

#include <algorithm>

#include "catch.h"
#include "search/digit_blind.h"
#include "search/memo.h"
#include "search/pattern_set.h"
#include "search/re2_bytes.h"
#include "support/random_text.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

// Many ways to name digits, to look as if they were named, and to look at what follows a match.
std::string random_source(std::mt19937& random) {
  static const std::vector<std::string> pieces{
      "a",         "(a)",   "(a*)",        "(b+?)", "(a|ab)", "(1|a)?",  "(?i:AB)", "(.*)",  ".{0,12}",
      "|",         "^",     "$",           "\\b",   "\\B",    " ",       "1",       "10",    "(\\d+)",
      "\\d{2}",    "\\D",   "(\\w*)",      "[0-9]", "[^0-9]", "[0-1]",   "[^1]",    "[ -0]", "[0-9a]",
      "[ -0-9]",   "[]1]",  "[[:digit:]]", "{1}",   "{01}",   "a{1,2}?", "\\Q1\\E", "\\061", "[\\x20-\\x30]",
      "(?P<n1>b)", "\\x31", "\\x{31}",     "[\\d-]"};
  for (;;) {
    std::string source = random_pattern(random, pieces);
    if (RE2(source, byte_options()).ok()) return source;
  }
}

std::string with_other_digits(std::mt19937& random, std::string text) {
  for (char& c : text) c = is_digit(c) ? random_text(random, "019", 1)[0] : c;
  return text;
}

// Each text comes again, as it is, in other digits and with another end: all that a memo could confuse.
std::vector<std::string> related_texts(std::mt19937& random) {
  std::vector<std::string> texts;
  for (int family = 0; family < 5; ++family) {
    const std::string text = random_text(random, "aab 0119", random() % 9);
    texts.insert(texts.end(), {text, text, with_other_digits(random, text), with_other_digits(random, text),
                               text + random_text(random, "a 1", 2), text + random_text(random, "a 1", 2)});
  }
  const std::vector<std::string> again = texts;
  texts.insert(texts.end(), again.begin(), again.end());
  return texts;
}

// Each group's offset and text.
std::string places_by_re2(const RE2& plain, const std::string& text, std::size_t from) {
  const int count = plain.NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(count));
  if (!plain.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), count)) return "none";
  std::string places;
  for (const re2::StringPiece& group : groups)
    places += group.data() == nullptr ? "-," : std::to_string(group.data() - text.data()) + std::string(group) + ",";
  return places;
}

std::string places_of(const Match& match, const RE2& plain, const std::string& text) {
  if (!match) return "none";
  std::string places;
  for (int index = 0; index <= plain.NumberOfCapturingGroups(); ++index) {
    const std::string_view group = match[static_cast<std::size_t>(index)];
    places += group.data() == nullptr ? "-," : std::to_string(group.data() - text.data()) + std::string(group) + ",";
  }
  return places;
}

TEST_CASE("a pattern is made blind to which digits it meets", "[search]") {
  CHECK(digit_blind(R"((?P<sm1>\d{2,3})[0-9a-f]\x20)") == R"((?P<sm1>\d{2,3})[0-9a-f]\x20)");
  CHECK(digit_blind("signal 11") == R"(signal \d\d)");
  CHECK(digit_blind("a[0-3]+") == R"(a(?:[0-3]|\d)+)");
  CHECK(digit_blind("a{01}") == R"(a{\d\d})");
  for (const char* doubtful : {"[^1]", R"(\Q1\E)", R"(\061)", R"(\x31)", R"([\x{31}])", "[a", "a\\"})
    CHECK_FALSE(digit_blind(doubtful));
}

TEST_CASE("a blind pattern loses no match, and answers alike for other digits", "[search]") {
  std::mt19937 random(3);
  int matches = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string source = random_source(random);
    const std::optional<std::string> blind = digit_blind(source);
    if (!blind) continue;
    const RE2 plain(source, byte_options());
    const RE2 loose(*blind, byte_options());
    for (const std::string& text : related_texts(random)) {
      const bool found = RE2::PartialMatch(text, loose);
      matches += found ? 1 : 0;
      if (found != RE2::PartialMatch(with_other_digits(random, text), loose) ||
          (!found && RE2::PartialMatch(text, plain)))
        FAIL(source << " on '" << text << "'");
    }
  }
  CHECK(matches > 5000);
}

TEST_CASE("a pattern agrees with RE2 before it is compiled, and whatever was asked before", "[search]") {
  std::mt19937 random(4);
  int matches = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string source = random_source(random);
    const RE2 plain(source, byte_options());
    const Pattern searched(source);
    const Pattern taken(source);
    for (const std::string& text : related_texts(random)) {
      const std::size_t from = random() % 4 == 0 ? random() % (text.size() + 1) : 0;
      const std::string expected = places_by_re2(plain, text, from);
      matches += expected != "none" ? 1 : 0;
      if (searched.matches(text) != RE2::PartialMatch(text, plain) ||
          places_of(searched.find(text, from), plain, text) != expected ||
          places_of(taken.take(text, from), plain, text) != expected)
        FAIL(source << " on '" << text << "' from " << from);
    }
  }
  CHECK(matches > 10000);
}

TEST_CASE("a set of patterns agrees with RE2 on each of them", "[search]") {
  std::mt19937 random(5);
  std::size_t matches = 0;
  for (int round = 0; round < 500; ++round) {
    const bool anchored = round % 2 == 0;
    std::vector<std::string> sources(3);
    for (std::string& source : sources) source = (anchored ? "^(?:" : "(?:") + random_source(random) + ")";
    const PatternSet set(sources, anchored);
    const std::array<RE2, 3> plain{
        {{sources[0], byte_options()}, {sources[1], byte_options()}, {sources[2], byte_options()}}};
    for (const std::string& text : related_texts(random)) {
      std::vector<int> expected;
      for (int index = 0; index < 3; ++index) {
        if (RE2::PartialMatch(text, plain.at(index))) expected.push_back(index);
      }
      matches += expected.size();
      if (set.matching(text) != expected) FAIL(join(sources, " ; ") << " on '" << text << "'");
    }
  }
  CHECK(matches > 10000);
}

TEST_CASE("a pattern finds its match in texts on both sides of the memo's limit", "[search]") {
  const Pattern pattern(R"(x(\d+)$)");
  for (std::size_t size = Memo::max_text_bytes - 20; size < Memo::max_text_bytes + 20; ++size) {
    for (const std::string number : {"12", "34", "12"}) {
      const std::string text = std::string(size, 'x') + number;
      const Match match = pattern.find(text);
      REQUIRE((match && match.begin() == size - 1 && match[1] == number));
    }
  }
}

TEST_CASE("a pattern that does not compile matches nothing, alone or in a set", "[search]") {
  const Pattern broken("a(");
  CHECK_FALSE((broken.matches("a(") || broken.find("a(") || broken.take("a(")));
  CHECK_FALSE(broken.error().empty());
  CHECK(PatternSet({"a(", "a"}).matching("a(") == std::vector<int>{1});
}

TEST_CASE("a memo keeps answers apart by question, offset and kind of key", "[search]") {
  const std::uint64_t question = Memo::new_question();
  const std::array<std::uint32_t, 2> answer{7, 8};
  Memo("step 12", Memo::Key::shape).note(question, 3, answer);
  const auto known = Memo("step 99", Memo::Key::shape).recall(question, 3);
  CHECK((known && std::ranges::equal(*known, answer)));
  CHECK_FALSE(Memo("step 99", Memo::Key::shape).recall(question, 0));
  CHECK_FALSE(Memo("step 99", Memo::Key::shape).recall(Memo::new_question(), 3));
  CHECK_FALSE(Memo("step 999", Memo::Key::shape).recall(question, 3));
  CHECK_FALSE(Memo("step 00", Memo::Key::text).recall(question, 3));
}

TEST_CASE("alternatives may begin with the same byte that is not ASCII", "[search]") {
  CHECK(Pattern("未找到|找不到").matches("找不到文件"));
  CHECK(Pattern("^(Ошибка|Сбой)").find("Сбой")[1] == "Сбой");
}

}  // namespace
}  // namespace checkfail::test
