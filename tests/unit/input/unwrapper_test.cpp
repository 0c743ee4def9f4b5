#include "input/unwrapper.h"

#include <fmt/format.h>

#include "catch.h"
#include "input/prefixes.h"
#include "input/terminal_codes.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

std::vector<Line> unwrap(std::string_view text) {
  std::vector<Line> lines;
  Unwrapper unwrapper("log", "", [&](const Line& line) { lines.push_back(line); });
  std::int64_t number = 0;
  for (const std::string_view raw : split(text, '\n')) unwrapper.add(raw, ++number);
  unwrapper.flush();
  return lines;
}

std::string shown(std::string_view text) {
  std::vector<std::string> parts;
  for (const Line& line : unwrap(text))
    parts.push_back(std::to_string(line.number) + ":" + (line.fence ? "<fence>" : line.text));
  return join(parts, "|");
}

TEST_CASE("stacked prefixes come off, and name the writer", "[input]") {
  const Line line = unwrap("2026-01-02T03:04:05.6789012Z node07: [default1]:[rank9]:   File").at(0);
  CHECK(line.text == "  File");
  CHECK(line.rank == 9);
  CHECK(line.host == "node07");
  CHECK(unwrap("[1,2]<stderr>:x").at(0).rank == 2);
  CHECK(unwrap("(Worker pid=1) x").at(0).stream != unwrap("(Worker pid=2) x").at(0).stream);
  CHECK(unwrap("(ReadCSV->Map(<lambda>) pid=2) x").at(0).text == "x");
  CHECK(unwrap("(pid=) x").at(0).text == "x");
  CHECK(shown("trainer-1  | x\nJan  2 03:04:05 gpu1 python[77]: y") == "1:x|2:y");
  CHECK(shown("build\tRun tests\t2026-01-02T03:04:05.6789012Z x\n2026-01-02T03:04:05Z [rank1]:\ty") == "1:x|2:\ty");
}

TEST_CASE("text that only resembles a wrapper stays", "[input]") {
  for (const std::string text :
       {R"(File "C:\new\nets\train.py")", "  3: tvm::runtime::Run()", "f(*args, **kwargs) + g(**more)",
        "*** Check failure stack trace: ***", "a & b; c", "[2027-01-01 09:33:36] ERROR    bad call in train.py:12",
        "Original error: ```invalid value```", R"({"lr": 0.1})"}) {
    CHECK(shown(text) == "1:" + text);
  }
}

TEST_CASE("labelled lines of equal width are not a wrapped one", "[input]") {
  const std::string a(80, 'a');
  const std::string b(80, 'b');
  CHECK(shown("4: " + a + "\n4: " + b + "\n4: end") == shown("4: " + a) + "|2:" + b + "|3:end");
}

TEST_CASE("a path that Rich folded in its box is joined", "[input]") {
  const std::string first = "│ /opt/venv/site-packages/zoo/mo │\n";
  CHECK(unwrap(first + "│ del.py:572 in forward          │")
            .at(0)
            .text.starts_with("│ /opt/venv/site-packages/zoo/model.py:572 in forward "));
  CHECK(unwrap(first + "│ dels/wombat/wombat_model.py:57 │\n│ in forward                     │")
            .at(0)
            .text.starts_with("│ /opt/venv/site-packages/zoo/models/wombat/wombat_model.py:57 in forward "));
  CHECK(unwrap("│ /opt/a.py:9 in main            │\n│ x = 1                          │").size() == 2);
}

TEST_CASE("Rich's layout is undone under prefixes and with any line ends", "[input]") {
  CHECK(unwrap("[rank0]: │ /opt/zoo/mo │\r[rank0]: │ del.py:5 in f │").at(0).text == "│ /opt/zoo/model.py:5 in f │");
  CHECK(unwrap("│ /opt/a.py:11 │\n│  in fit      │").at(0).text.starts_with("│ /opt/a.py:11 in fit "));
  CHECK(unwrap("[rank0]: │ /opt/zoo/mo │\n[rank1]: │ del.py:5 in f │").size() == 2);
}

TEST_CASE("a record of Rich's log handler is taken out of its column", "[input]") {
  const auto record = [](std::initializer_list<std::string_view> cells) {
    std::string text = "[01/01/27 09:33:36] ERROR    Training failed: mat1 and mat2 shapes       t.py:10";
    for (const std::string_view cell : cells) text += fmt::format("\n{:29}{:51}", "", cell);
    return text;
  };
  const std::string start = "1:[01/01/27 09:33:36] ERROR    Training failed: mat1 and mat2 shapes";
  CHECK(shown(record({"cannot be multiplied"})) == start + " cannot be multiplied");
  CHECK(shown(record({"RuntimeError"})) == start + " RuntimeError");
  CHECK(shown(record({"ok"})) == start + "|2:ok");  // It would have fitted, so the message has two lines.
  CHECK(
      shown(record({"Traceback (most recent call last):", "  File", "\"/opt/environments/train-gpu/lib/python3.12",
                    "/site-packages/torch/nn/modules/module.py\",", " line 17, in forward",
                    "    return forward_call(*args, **kwargs)", "KeyError: 3"})) ==
      start +
          "|2:Traceback (most recent call last):|3:  File \"/opt/environments/train-gpu/lib/python3.12/site-packages/"
          "torch/nn/modules/module.py\", line 17, in forward|7:    return forward_call(*args, **kwargs)|8:KeyError: 3");
  // A record fills the terminal's width, and yet the next line is its own.
  CHECK(shown(record({}) + "\ndone") == start + "|2:done");
  CHECK(shown(record({"ok"}) + "\ndone") == start + "|2:ok|3:done");
}

TEST_CASE("a message that Rich wrapped keeps its spaces", "[input]") {
  const std::string full = "RuntimeError: stack expects each tensor to be equal size, but got [3, 32, 32] at";
  CHECK(unwrap("╰──╯\n" + full + "\nentry 0").at(1).text == full + " entry 0");
}

TEST_CASE("a JSON record's list of exceptions is read", "[input]") {
  const std::vector<Line> lines =
      unwrap(R"({"event": "failed", "exception": [{"exc_type": "KeyError", "exc_value": "3", "frames": [{}]}]})");
  CHECK(std::ranges::count(lines, "KeyError: 3", &Line::text) == 1);
}

TEST_CASE("wrappers keep the number of their line", "[input]") {
  CHECK(shown("x\n{\"log\":\"a \\\"b\\\"\\n\",\"stream\":\"stderr\"}") == "1:x|2:a \"b\"");
  CHECK(shown(R"(Traceback\n  File \"a.py\")") == "1:Traceback|1:  File \"a.py\"");
  CHECK(shown(" 10%|#\r 20%|##\r") == "1: 10%|#|1: 20%|##");
  CHECK(shown("> ```python\n> in &lt;module&gt;```") == "1:<fence>|2:in <module>|2:<fence>");
  CHECK(shown("# **F1103 a**\n**\\* Check\n←[0;31mred←[0m") == "1:F1103 a|2:*** Check|3:red");
}

TEST_CASE("terminal codes and NULs are taken out wherever they stand", "[input]") {
  using namespace std::string_literals;
  const auto stripped = [](std::string text) {
    text.resize(strip_terminal_codes(text.data(), text.size()));
    return text;
  };
  const std::string plain = "abc";
  for (const std::string& code : {"\0"s, "\0\0"s, "\x1b[1;31m"s, "\x1b]0;title\a"s, "\x1b(B\0"s}) {
    for (std::size_t at = 0; at <= plain.size(); ++at) CHECK(stripped(std::string(plain).insert(at, code)) == plain);
    CHECK(stripped(code).empty());
  }
  CHECK(stripped(plain + "\x1b") == plain);
  CHECK(stripped(plain) == plain);
  CHECK(stripped("").empty());
}

TEST_CASE("lines broken at a terminal's edge are joined, and equally long records are not", "[input]") {
  const std::string full(80, 'a');
  CHECK(shown(full + "\nbc\nnext") == "1:" + full + "bc|3:next");
  const std::string record = "step 1 " + std::string(73, 'x');
  CHECK(unwrap(record + "\n" + record + "\nTraceback (most recent call last):").size() == 3);
  CHECK(unwrap(full + "\nbc\n" + full + "wider").size() == 3);
}

TEST_CASE("a launcher's layout of files tells the rank", "[input]") {
  CHECK(rank_of_file("logs/run_x/attempt_0/3/stderr.log") == 3);
  CHECK(rank_of_file("log/workerlog.12") == 12);
  CHECK(rank_of_file("out/rank_5.log") == 5);
  CHECK_FALSE(rank_of_file("lora_rank8/logs/train.log"));
}

}  // namespace
}  // namespace checkfail::test
