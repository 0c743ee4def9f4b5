#include <algorithm>
#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "catch.h"
#include "input/terminal_codes.h"
#include "search/pattern.h"
#include "support/analysis.h"
#include "support/corpus.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::test {
namespace {

using Json = nlohmann::json;
using Wrapper = std::function<std::string(const std::string& log, std::mt19937& random)>;

Wrapper each_line(const std::function<std::string(const std::string& line, std::mt19937& random)>& change) {
  return [change](const std::string& log, std::mt19937& random) {
    std::string result;
    for (const std::string_view line : split(trim_end(log), '\n')) result += change(std::string(line), random) + "\n";
    return result;
  };
}

Wrapper prefix(const std::string& text) {
  return each_line([text](const std::string& line, std::mt19937&) { return text + line; });
}

// Without its terminal codes, so that nothing is put into the middle of one.
std::string plain(std::string text) {
  text.resize(strip_terminal_codes(text.data(), text.size()));
  return text;
}

Wrapper insert_in_each_line(const std::string& bytes) {
  return each_line([bytes](const std::string& line, std::mt19937& random) {
    std::string text = plain(line);
    return text.insert(character_start(text, random() % (text.size() + 1)), bytes);
  });
}

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string utf16(const std::string& log, std::mt19937&) {
  const std::string escaped = Json(log).dump(-1, ' ', true, Json::error_handler_t::replace);
  static const Pattern unit(R"(\\u[0-9a-f]{4}|\\.|.)");
  const std::string_view inside = std::string_view(escaped).substr(1, escaped.size() - 2);
  std::string result = "\xFF\xFE";
  for (Match match = unit.find(inside); match; match = unit.find(inside, match.end())) {
    const std::string text(match[0]);
    const auto code = text.size() == 6   ? to_integer("0x" + text.substr(2)).value()
                      : text.size() == 1 ? text[0]
                                         : Json::parse('"' + text + '"').get<std::string>()[0];
    result.append({static_cast<char>(code % 256), static_cast<char>(code / 256)});
  }
  return result;
}

// Those that change the characters of a line or put something before it. Any one may be inside any outer one.
const std::map<std::string, Wrapper> inner_wrappers{
    {"nothing", prefix("")},
    {"colour", insert_in_each_line("\x1b[1;31m\x1b[0m")},
    {"compose", prefix("trainer-1  | ")},
    {"actions", prefix("2026-01-02T03:04:05.6789012Z ")},
    {"journal", prefix("Jan 02 03:04:05 localhost python[4242]: ")},
    {"cri in kubectl", prefix("[pod/train-0/main] 2026-01-02T03:04:05.678901234Z stderr F ")},
    {"ray", prefix("(Trainer pid=4242) ")},
    {"docker json", each_line([](const std::string& line, std::mt19937&) {
       return R"({"log":)" + json_string(line + "\n") + R"(,"stream":"stderr"})";
     })},
    {"html",
     [](const std::string& log, std::mt19937&) {
       std::string text;
       for (const char c : plain(log))
         text += c == '&'    ? "&amp;"
                 : c == '<'  ? "&lt;"
                 : c == '>'  ? "&gt;"
                 : c == '"'  ? "&quot;"
                 : c == '\'' ? "&#39;"
                             : std::string(1, c);
       return text;
     }},
};

const std::map<std::string, Wrapper> outer_wrappers{
    {"nothing", prefix("")},
    {"crlf", each_line([](const std::string& line, std::mt19937&) { return line + "\r"; })},
    {"quote", prefix("> ")},
    {"nul", insert_in_each_line(std::string(1, '\0'))},
    {"byte-order mark", [](const std::string& log, std::mt19937&) { return "\xEF\xBB\xBF" + log; }},
    {"utf-16", utf16},
};

std::string gist(const Diagnosis& diagnosis, std::optional<std::int64_t> lines_before = 0) {
  std::string text = std::string(name_of(diagnosis.outcome)) + " " + diagnosis.framework + " " + diagnosis.fingerprint;
  if (diagnosis.origin && lines_before) text += " line " + std::to_string(diagnosis.origin->line - *lines_before);
  for (const Cause& cause : diagnosis.causes) text += " " + cause.id + " " + std::string(name_of(cause.confidence));
  return text;
}

TEST_CASE("no lossless wrapper or encoding changes a diagnosis", "[corpus]") {
  std::mt19937 random(20);
  for (const CorpusLog& entry : corpus()) {
    const std::string expected = gist(diagnose(entry.log));
    auto outer = std::next(outer_wrappers.begin(), static_cast<long>(random() % outer_wrappers.size()));
    for (const auto& [name, inner] : inner_wrappers) {
      if (++outer == outer_wrappers.end()) outer = outer_wrappers.begin();
      const Reading reading = random() % 2 == 0 ? Reading::triggered : Reading::every_line;
      INFO(entry.name << " in " << name << " in " << outer->first
                      << (reading == Reading::triggered ? ", by triggers" : ""));
      CHECK(gist(diagnose(outer->second(inner(entry.log, random), random), reading)) == expected);
    }
  }
}

TEST_CASE("nor does a fence, a notebook, or escaping every newline", "[corpus]") {
  for (const CorpusLog& entry : corpus()) {
    INFO(entry.name);
    const Diagnosis original = diagnose(entry.log);
    CHECK(gist(diagnose("It stops like this:\n\n```text\n" + entry.log + "\n```\nAny idea?\n"), 3) == gist(original));
    std::vector<std::string> lines;
    for (const std::string_view line : split(entry.log, '\n')) lines.push_back(json_string(std::string(line) + "\n"));
    CHECK(gist(diagnose("{\"cells\": [{\"outputs\": [{\"text\": [\n" + join(lines, ",\n") + "]}]}]}"), 1) ==
          gist(original));
    CHECK(gist(diagnose("{\"message\": " + json_string(entry.log) + "}\n"), std::nullopt) ==
          gist(original, std::nullopt));
  }
}

TEST_CASE("nor do megabytes of routine output before the crash", "[corpus]") {
  const std::string routine = routine_output(2 << 20, 21) + "stray \xff\xfe bytes\n";
  std::mt19937 random(22);
  for (const CorpusLog& entry : corpus()) {
    INFO(entry.name);
    const std::string before = routine.substr(routine.find('\n', random() % scan_block_size / 2) + 1) + "\n";
    CHECK(gist(diagnose(before + entry.log), std::count(before.begin(), before.end(), '\n')) ==
          gist(diagnose(entry.log)));
  }
}

// The share of failing logs whose origin still begins with the same words.
double share_kept(const Wrapper& damage) {
  const auto start = [](const Event& origin, std::size_t length) {
    std::string text = origin.message;
    std::erase_if(text, is_space);
    return text.substr(0, length);
  };
  std::mt19937 random(23);
  int failing = 0;
  int kept = 0;
  for (const CorpusLog& entry : corpus()) {
    const Diagnosis original = diagnose(entry.log);
    if (!original.origin) continue;
    const Diagnosis damaged = diagnose(damage(plain(entry.log), random));
    ++failing;
    const bool same = damaged.origin && contains(start(*damaged.origin, 330), start(*original.origin, 30));
    kept += same ? 1 : 0;
    if (!same) UNSCOPED_INFO("lost: " << entry.name);
  }
  std::cout << kept << " of " << failing << " keep their origin\n";
  return static_cast<double>(kept) / failing;
}

Wrapper wrap_at(std::size_t width) {
  return each_line([width](const std::string& line, std::mt19937&) {
    std::string result;
    std::size_t column = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (character_start(line, at) == at && column++ == width) {
        result += '\n';
        column = 1;
      }
      result += line[at];
    }
    return result;
  });
}

TEST_CASE("most logs keep their origin through lossy damage", "[corpus][lossy]") {
  for (const std::size_t width : {80, 100, 132}) {
    std::cout << "wrapped at " << width << ": ";
    CHECK(share_kept(wrap_at(width)) > 0.9);
  }
  std::cout << "newlines lost: ";
  CHECK(share_kept([](const std::string& log, std::mt19937&) { return collapse_space(log); }) > 0.8);
}

}  // namespace
}  // namespace checkfail::test
