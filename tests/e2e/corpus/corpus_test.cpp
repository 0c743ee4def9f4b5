#include "support/corpus.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "catch.h"
#include "report/json_report.h"
#include "support/analysis.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

using Json = nlohmann::json;

TEST_CASE("every corpus log gets its expected diagnosis", "[corpus]") {
  const Values places{{"outcome", "/outcome"},   {"framework", "/framework"},
                      {"cause", "/causes/0/id"}, {"confidence", "/causes/0/confidence"},
                      {"line", "/origin/line"},  {"rank", "/origin/rank"}};
  for (const CorpusLog& entry : corpus()) {
    INFO(entry.name);
    const Json wanted = Json::parse(entry.expectation);
    const Json report = Json::parse(json_report(diagnose(entry.log)));
    const auto got = [&](const std::string& place) {
      return report.contains(Json::json_pointer(place)) ? report.at(Json::json_pointer(place)) : Json();
    };
    CHECK(wanted.contains("outcome"));
    for (const auto& [key, place] : places) {
      if (wanted.contains(key)) CHECK(got(place).dump() == wanted.at(key).dump());
    }
    if (wanted.contains("message"))
      CHECK_HAS(got("/origin/message").get<std::string>(), wanted.at("message").get<std::string>());
    const Json facts = wanted.value("facts", Json::object());
    for (const auto& fact : facts.items()) CHECK(got("/facts/" + fact.key()).dump() == fact.value().dump());
    const bool has_recipe = std::filesystem::exists(SOURCE_DIR "/corpus/recipes/" + entry.name + ".sh");
    CHECK(wanted.at("made").get<std::string>() == (has_recipe ? "captured" : "written"));
  }
}

TEST_CASE("a batch script's closing line never clears a traceback", "[corpus]") {
  int checked = 0;
  for (const CorpusLog& entry : corpus()) {
    const Diagnosis plain = diagnose(entry.log);
    if (!plain.origin || plain.origin->kind != EventKind::exception) continue;
    ++checked;
    for (const char* line : {"Job finished with exit code 1", "Job finished at Tue Mar  3 10:00:00 UTC 2026",
                             "All done", "Training complete", "Run completed successfully"}) {
      INFO(entry.name << ", then " << line);
      const Diagnosis closed = diagnose(entry.log + "\n" + line + "\n");
      CHECK((closed.origin && closed.origin->line == plain.origin->line));
    }
  }
  CHECK(checked > 40);
}

TEST_CASE("what fails after a traceback does not change its diagnosis", "[corpus]") {
  int checked = 0;
  for (const CorpusLog& entry : corpus()) {
    const Diagnosis plain = diagnose(entry.log);
    if (!plain.origin || plain.origin->kind != EventKind::exception || plain.causes.empty()) continue;
    ++checked;
    for (const char* line :
         {"free(): invalid pointer", "python: can't open file 'eval.py': [Errno 2] No such file",
          "cp: cannot stat 'out/model.pt': No such file or directory", "Failed to initialize NVML: Unknown Error"}) {
      INFO(entry.name << ", then " << line);
      const Diagnosis followed = diagnose(fmt::format("{}\n{}\n", trim_end(entry.log), line));
      CHECK(followed.causes.at(0).id == plain.causes[0].id);
    }
  }
  CHECK(checked > 40);
}

TEST_CASE("every cause has a log in the corpus, an explanation, and a fix or a next step", "[corpus]") {
  std::set<std::string> shown;
  for (const CorpusLog& entry : corpus()) {
    INFO(entry.name);
    const Diagnosis diagnosis = diagnose(entry.log);
    if (diagnosis.causes.empty()) continue;
    shown.insert(diagnosis.causes[0].id);
    CHECK(diagnosis.causes[0].fixes.size() + diagnosis.causes[0].next.size() > 0);
  }
  for (const CauseRule& cause : built_in_rules().causes) {
    INFO(cause.id);
    CHECK(shown.contains(cause.id));
    CHECK_FALSE(cause.about.empty());
  }
}

}  // namespace
}  // namespace checkfail::test
