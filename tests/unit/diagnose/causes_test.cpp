#include "catch.h"
#include "diagnose/probe_plan.h"
#include "diagnose/trial.h"
#include "support/analysis.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

const Rulebook& rules() {
  static const Rulebook book = rules_from(R"(
fact = [{ pattern = 'said (?P<word>\w+)', set = { said = "{word}" } }]
probe = [
  { id = "look", about = "", observes = { found = "" } },
  { id = "deeper", about = "", after = "look", arguments = { it = "probe.found" }, skip = { when = 'probe.found == "none"', reason = "nothing there" } },
]
signature = [
  { id = "broad", message = "it broke", causes = ["a", "b"], likely = 'not known(said)' },
  { id = "narrow", message = "it broke in two", causes = "b", likely = true, refines = "broad" },
  { id = "rival", message = "and burned", causes = "b", likely = true },
]
[[cause]]
id = "a"
title = "A"
about = ""
evidence = [
  { effect = "confirms", when = 'probe.found == "a" or said == "a"', text = "Seen." },
  { effect = "rules-out", when = 'probe.found == "none"', text = "Absent." },
]
[[cause]]
id = "b"
title = "B"
about = ""
evidence = [{ effect = "confirms", when = 'probe.found == "b"', text = "Seen." }, { effect = "supports", when = 'said == "b"', text = "Said." }]
)");
  return book;
}

std::string ranking(const std::string& log, EnvironmentMatch match = EnvironmentMatch::not_probed,
                    const std::string& found = "", ProbeStatus status = ProbeStatus::failed) {
  const ProbeReport probes{.match = match, .results = {{"look", status, {{"found", found}}}}};
  std::vector<std::string> parts;
  for (const Cause& cause : diagnose_with(rules(), log, probes).causes)
    parts.push_back(cause.id + " " + std::string(name_of(cause.confidence)));
  return join(parts, ", ");
}

TEST_CASE("a log alone makes the first cause likely at most", "[diagnose]") {
  CHECK(ranking("it broke") == "a likely, b possible");
  CHECK(ranking("said a\nit broke") == "a possible, b possible");
  CHECK(ranking("said b\nit broke") == "b possible, a possible");
}

TEST_CASE("signatures that disagree are settled by refines, or by no one", "[diagnose]") {
  CHECK(ranking("it broke in two") == "b likely");
  CHECK(ranking("it broke and burned") == "a possible, b possible");
}

TEST_CASE("only probes that count move confidence and order", "[diagnose]") {
  CHECK(ranking("it broke", EnvironmentMatch::same, "a") == "a confirmed, b possible");
  CHECK(ranking("it broke", EnvironmentMatch::same, "b") == "b confirmed, a possible");
  CHECK(ranking("it broke", EnvironmentMatch::same, "none") == "b possible, a ruled-out");
  CHECK(ranking("it broke", EnvironmentMatch::unknown, "b") == "a likely, b possible");
  CHECK(ranking("it broke", EnvironmentMatch::elsewhere, "none") == "a likely, b possible");
  CHECK(ranking("it broke", EnvironmentMatch::same, "b", ProbeStatus::skipped) == "a likely, b possible");
}

TEST_CASE("a probe comes after those it needs, and is skipped if they fail it", "[diagnose]") {
  for (const std::string found : {"a", "none"}) {
    std::vector<std::string> asked;
    const std::vector<ProbeResult> results =
        run_probes({"deeper", "look"}, Context(rules()), [&](const ProbeRequest& request) {
          asked.push_back(request.id + (request.arguments.empty() ? "" : ":" + request.arguments.at("it")));
          return ProbeResult{request.id, ProbeStatus::passed, {{"found", found}}};
        });
    CHECK(join(asked, " ") == (found == "a" ? "look deeper:a" : "look"));
    CHECK(results.at(1).detail == (found == "a" ? "" : "nothing there"));
  }
}

TEST_CASE("a fix is called tried only if its probe passes and the other libraries still load", "[diagnose]") {
  const Rulebook book = rules_from("probe = [{ id = 'look', about = '' }, { id = 'loader', about = '' }]");
  const Prober prober = [](const ProbeRequest& request) {
    const std::string word = request.environment.at("WORD").value_or("unset");
    const bool fails = word == "fails-" + request.id;
    return ProbeResult{request.id,
                       fails             ? ProbeStatus::failed
                       : word == "skips" ? ProbeStatus::skipped
                                         : ProbeStatus::passed,
                       {},
                       word};
  };
  std::vector<Fix> fixes{{.text = "by hand"}};
  for (const char* word : {"fails-look", "fails-loader", "skips", ""})
    fixes.push_back({.text = word, .sets = {{"WORD", word}}, .trial = "look"});
  std::vector<Cause> causes{{.confidence = Confidence::confirmed, .fixes = fixes},
                            {.confidence = Confidence::possible, .fixes = fixes}};
  try_fixes(causes, Context(book), prober);
  REQUIRE(causes[0].fixes.size() == 3);
  CHECK_HAS(causes[0].fixes[0].tried, "look passes: unset");
  CHECK(causes[0].fixes[1].text == "by hand");
  CHECK(causes[0].fixes[2].tried.empty());
  CHECK(causes[1].fixes.back().tried.empty());
}

TEST_CASE("deviceless replay counts from any machine, and confirms nothing", "[diagnose]") {
  const std::string log =
      "Loaded cuDNN version 91900\nE cuda_dnn.cc:465] Memory usage: 1048576 bytes free, 42949672960 bytes total.\n"
      "RuntimeError: GET was unable to find an engine to execute this computation\n";
  const Values seen{{"deviceless.state", "engines"},
                    {"deviceless.cudnn", "9.19.0"},
                    {"deviceless.gpu", "T4"},
                    {"deviceless.operation", "convolution"},
                    {"deviceless.workspace", "4194304"}};
  for (const EnvironmentMatch match :
       {EnvironmentMatch::same, EnvironmentMatch::unknown, EnvironmentMatch::elsewhere}) {
    ProbeReport probes{.match = match};
    probes.results.push_back({"replay", ProbeStatus::passed, seen});
    const Cause cause = diagnose_with(built_in_rules(), log, probes).causes.at(0);
    CHECK(cause.id == "memory.gpu-exhausted");
    CHECK(cause.confidence == Confidence::likely);
    CHECK_HAS(cause.statement, "needs a workspace of at least 4");
  }
}

}  // namespace
}  // namespace checkfail::test
