#include <nlohmann/json.hpp>

#include "catch.h"
#include "report/headline.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "support/analysis.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::test {
namespace {

using Json = nlohmann::json;

Diagnosis quoting(const std::string& words) {
  static const Rulebook book = rules_from(R"(
cause = [{ id = "c", title = "It is {first(words, 'odd')}", about = "" }]
signature = [{ id = "s", message = 'quote (?P<words>.*)', causes = "c", explain = "It said {words}" }])");
  return diagnose_with(book, "KeyError: quote " + words + "\n");
}

TEST_CASE("the text report folds logging and interpreter frames", "[report]") {
  const std::string text = text_report(
      diagnose("F0102 03:04:05.6 42 a.cc:1] odd\n    @ 0x7f0001 google::LogMessage::Fail()\n    @ 0x7f0002 "
               "google::LogMessage::Flush()\n"
               "    @ 0x7f0003 _ZN3net4initEv\n    @ 0x7f0004 PyEval_EvalFrameEx\n    @ 0x7f0005 function_call\n"),
      {});
  CHECK_HAS(text, "    ... 2 logging frames\n  > net::init()\n    ... 2 interpreter frames\n");
}

const std::string shape_error =
    "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\n    out = model(x)\n"
    "  File \"/env/lib/python3.11/site-packages/torch/nn/modules/linear.py\", line 125, in forward\n"
    "    return F.linear(input, self.weight, self.bias)\n"
    "RuntimeError: mat1 and mat2 shapes cannot be multiplied (4x10 and 20x5)\n";

TEST_CASE("the first line is about this crash, as sure as the evidence, and the same in JSON", "[report]") {
  const Rulebook book = rules_from(R"(
cause = [{ id = "c", title = "A category", about = "" }]
signature = [{ id = "a", message = 'lost (?P<what>\w+)', causes = "c", likely = true, explain = "It lost {what}. Look." },
             { id = "b", message = 'hid (?P<what>\w+)', causes = "c", explain = "It hid {what}." },
             { id = "bare", message = 'dug', causes = "c" }])");
  for (const auto& [log, line] : Values{{"KeyError: lost keys", "cause (likely): It lost keys"},
                                        {"KeyError: hid keys", "cause (unsure): It hid keys"},
                                        {"KeyError: dug 3 m", "cause (unsure): KeyError: dug 3 m"},
                                        {"KeyError: 3", "unrecognized: KeyError: 3"},
                                        {"all well", "no failure found in this text"}}) {
    const Diagnosis diagnosis = diagnose_with(book, log + "\n");
    const std::string text = text_report(diagnosis, {});
    CHECK(split(text, '\n')[0] == line);
    CHECK(Json::parse(json_report(diagnosis)).at("headline") == line);
  }
  CHECK_HAS(text_report(diagnose_with(book, "KeyError: lost keys\n"), {}), "why:   Look.\n");
  CHECK_HAS(text_report(diagnose_with(book, "KeyError: hid keys\n"), {}), "maybe: A category.\n");
}

TEST_CASE("the user's own line comes before the one fix", "[report]") {
  CHECK_HAS(text_report(diagnose(shape_error), {}), "  your code: train.py:3 in <module>   out = model(x)\n\nfix:   ");
  CHECK_HAS(markdown_report(diagnose(shape_error)), "`out = model(x)`\n\n**Fix.** ");
}

TEST_CASE("a fix that repeats an earlier one is left out", "[report]") {
  const Rulebook book = rules_from(R"(
cause = [{ id = "c", title = "T", about = "", fix = [{ text = "Use a smaller batch size." }, { text = "Buy more memory." }] }]
signature = [{ id = "s", message = 'too big', causes = "c", fix = [{ text = "Make the batch size smaller, or the input." }] }])");
  const std::vector<Fix> fixes = diagnose_with(book, "KeyError: too big\n").causes.at(0).fixes;
  REQUIRE(fixes.size() == 2);
  CHECK(fixes[1].text == "Buy more memory.");
}

TEST_CASE("only probes that bore on the answer are shown", "[report]") {
  const ProbeReport probes{.match = EnvironmentMatch::same,
                           .results = {{"run", ProbeStatus::passed, {{"run.oom_killed", "false"}}, "no OOM kill"},
                                       {"framework.build",
                                        ProbeStatus::passed,
                                        {{"build.framework", "pytorch"}, {"build.flavour", "cpu"}},
                                        "for CPUs"}}};
  const Diagnosis diagnosis =
      diagnose_with(built_in_rules(), "AssertionError: Torch not compiled with CUDA enabled\n", probes);
  for (const std::string& report : {text_report(diagnosis, {}), markdown_report(diagnosis)}) {
    CHECK_HAS(report, "for CPUs");
    CHECK_LACKS(report, "OOM");
  }
  CHECK_HAS(json_report(diagnosis), "no OOM kill");
  CHECK_LACKS(text_report(diagnose_with(built_in_rules(), shape_error, probes), {}), "probes, in");
}

TEST_CASE("code is neither wrapped nor split into several spans", "[report]") {
  for (std::size_t width = 20; width < 60; ++width) {
    Page page({.width = width});
    page.paragraph(
        "Then call torch.load(path, map_location=f(a, b)), or run `pip install -U torch` (as root, if need be).");
    CHECK_HAS(page.text(), "torch.load(path, map_location=f(a, b)),");
    CHECK_HAS(page.text(), "`pip install -U torch`");
  }
  CHECK_HAS(markdown_report(quoting("load(path, map_location=cpu), and (`pip install x`), then")),
            "`load(path, map_location=cpu)`, and (`pip install x`), then");
}

TEST_CASE("no byte of a log steers a terminal, in any format", "[report]") {
  const Diagnosis diagnosis =
      quoting("a\x01\x7f\xc2\x9b\xff\xe2\x80\xae z&#155;");  // NOLINT(misc-misleading-bidirectional)
  for (const std::string& report : {text_report(diagnosis, {}), markdown_report(diagnosis), json_report(diagnosis)})
    CHECK(printable(report) == report);
  CHECK(Json::accept(json_report(diagnosis)));
}

TEST_CASE("log text stays text in Markdown", "[report]") {
  const std::string markdown = markdown_report(quoting("@team #12 <img> https://example.org x```y done"));
  CHECK_HAS(markdown, "### Cause (unsure): It said `@team` `#12` `<img>` `https://example.org` ```` x```y ```` done\n");
  CHECK_HAS(markdown, "````text\nKeyError: quote @team");
}

TEST_CASE("the JSON report keeps its contract", "[report]") {
  const Json json =
      Json::parse(json_report(diagnose("CUDA: 8.0\nF0102 03:04:05.6 42 ClassRegistrar.h:65] Check failed: ok Unknown "
                                       "class type: cudnn_conv\n    @ 0x7f0001 f()\n")));
  CHECK(json.at("schema") == 1);
  CHECK(json.at("outcome") == "diagnosed");
  CHECK(json.at("framework") == "paddle");
  const Json wanted = Json::parse(
      R"j({"file": "log", "line": 2, "message": "Check failed: ok Unknown class type: cudnn_conv", "source": "ClassRegistrar.h:65",
                                      "rank": null, "host": null, "count": 1, "frames": [{"function": "f()"}]})j");
  for (const auto& field : wanted.items()) CHECK(json.at("origin").at(field.key()).dump() == field.value().dump());
  CHECK(json.at("causes").at(0).at("id") == "build.cpu-only");
  CHECK(json.at("causes").at(0).at("evidence").is_array());
  CHECK(json.at("causes").at(0).at("fixes").is_array());
  CHECK(json.at("facts").at("cuda") == "8.0");
  CHECK(json.at("probes").is_array());

  const Json quiet = Json::parse(json_report(diagnose("all well\n")));
  CHECK(quiet.at("outcome") == "no-failure");
  CHECK(quiet.at("origin").is_null());
  CHECK(quiet.at("causes").empty());
}

TEST_CASE("a probe report of schema 1 opens whole", "[report]") {
  const Json saved = Json::parse(R"({"schema": 1, "causes": [], "host": "n1", "time": "2026-01-02T03:04:05Z",
    "environment": {"description": "d", "python": "/e/bin/python", "program": null, "ld_library_path": "/l", "os": "debian 12"},
    "probes": [{"id": "driver", "status": "timed-out", "observations": {"driver.cuda": "12.4"}, "detail": "hung"}]})");
  CHECK(Json::parse(json_report(read_probe_report(saved.dump(), "p.json"), {})).dump() == saved.dump());
  for (const std::string& broken :
       {std::string("{"), std::string("[]"), std::string(R"({"schema": 2})"), std::string(100000, '[')}) {
    CHECK_THROWS_AS(read_probe_report(broken, "p.json"), Error);
  }
}

}  // namespace
}  // namespace checkfail::test
