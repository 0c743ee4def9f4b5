#include "rulebook/loader.h"

#include "authoring/verify.h"
#include "catch.h"
#include "support/analysis.h"
#include "support/corpus.h"

namespace checkfail::test {
namespace {

const std::string cause = "[[cause]]\nid = 'the.cause'\ntitle = 'It'\nabout = 'It.'\n";

std::string problems_of(const std::string& signature, const std::string& format = "format = 1\n") {
  std::vector<Problem> problems;
  const Rulebook book =
      load_rules({{"r.toml", format + "[[signature]]\nid = 'sig'\n" + signature + "\n" + cause}}, problems, true);
  if (problems.empty()) problems = verify_rules(book).problems;
  std::string text;
  for (const Problem& problem : problems) text += describe(problem, book.files) + "\n" + point_at(problem, book.files);
  return text;
}

const std::string good = "message = 'it (?P<verb>broke)'\ncauses = 'the.cause'\n";
const std::string examples = "matches = 'so it broke'\nignores = 'so it held'\n";

TEST_CASE("a sound rule has no problem", "[rulebook]") {
  CHECK(problems_of(good + examples).empty());
}

TEST_CASE("a built-in rule needs an example for each pattern, alternative and case", "[rulebook]") {
  const std::string toml = "format = 1\n" + cause + R"([[signature]]
id = 'sig'
message = ['it (?:broke|burst)|it [|(]snapped', 'it melted']
causes = 'the.cause'
cites = 'a'
case = [{ when = 'event.count > 1', likely = true }]
)" + examples;
  for (const bool built_in : {true, false}) {
    std::vector<Problem> problems;
    std::string text;
    for (const Problem& problem : verify_rules(load_rules({{"r.toml", toml, built_in}}, problems, true)).problems)
      text += problem.text.substr(0, problem.text.find(';')) + "\n";
    CHECK(text == (built_in ? "untested: no example of sig reaches the pattern 'it [|(]snapped'\n"
                              "untested: no example of sig reaches the pattern 'it melted'\n"
                              "untested: no example of sig reaches the case 'event.count > 1'\n"
                            : ""));
  }
}

TEST_CASE("a project's rule that names a removed one still works, with a warning", "[rulebook]") {
  std::vector<RuleFile> files = built_in_rule_files();
  for (RuleFile& file : files) file.built_in = true;
  files.push_back({"own.toml", R"(format = 1
[[signature]]
id = 'own'
message = 'shard has no index'
refines = 'python.exception-words'
when = 'not seen("python.exception-place") and not holds(is("place-stage-is-known")) and not known(lookup("python-stage", "a"))'
causes = 'data.file-missing'
)"});
  std::vector<Problem> problems;
  const Rulebook book = load_rules(std::move(files), problems);
  REQUIRE(problems.empty());
  CHECK(book.warnings.size() == 4);
  CHECK(diagnose_with(book, "RuntimeError: shard has no index").signature == "own");
}

TEST_CASE("a mistake is shown with file, line, caret and fix", "[rulebook]") {
  CHECK(problems_of("message = 'it broke'\ncauses = ['the.cuase']") ==
        "r.toml:5:11: unknown cause 'the.cuase'; did you mean 'the.cause'?\n  causes = ['the.cuase']\n            ^\n");
  CHECK_HAS(problems_of("mesage = 'it broke'"), "r.toml:4:1: unknown key 'mesage'; did you mean 'message'?");
  CHECK_HAS(problems_of("message = 'it (broke'\ncauses = 'the.cause'"), "r.toml:4:11: bad pattern");
  CHECK_HAS(problems_of("message = '\\w+ error'\ncauses = 'the.cause'"), "no fixed text");
  CHECK_HAS(problems_of(good + "explain = '{verbs}'"), "unknown name 'verbs'; did you mean 'verb'?");
  CHECK_HAS(problems_of(good + "likely = 'verb =='"), "bad expression");
  CHECK_HAS(problems_of(good + "role = 'hint'"), "use one of origin, consequence");
  CHECK_HAS(problems_of(good + cause), "duplicate id 'the.cause', also at r.toml:6");
  CHECK_HAS(problems_of(good + "[[cause]]\nid = 'b'\ntitle = 'B'\nabout = ''\nprobes = 'nope'"),
            "unknown probe 'nope'");
  CHECK_HAS(problems_of("message = 'open"), "not valid TOML");
  CHECK_HAS(problems_of(good, ""), "format = 1");
  CHECK_HAS(problems_of(good, "format = 2\n"), "newer checkfail");
}

TEST_CASE("a named condition may be defined after its use, and only once", "[rulebook]") {
  const std::string condition = "[[condition]]\nid = 'broken'\nwhen = 'verb == \"broke\"'\n";
  const std::string user =
      good + "likely = 'is(\"broken\")'\nmatches = { log = 'it broke', likely = true }\nignores = 'no'\n";
  CHECK(problems_of(user + condition).empty());
  CHECK_HAS(problems_of(user), "there is no condition 'broken'");
  CHECK_HAS(problems_of(user + condition + condition), "duplicate condition 'broken'");
}

TEST_CASE("a rule can say what progress looks like", "[rulebook]") {
  const std::string rules = "[[signature]]\nid = 'sig'\n" + good + cause;
  const std::string progress = "[[line]]\nkind = 'progress'\npatterns = 'dug \\d+ m'\n";
  const std::string log = "ERROR: it broke\ndug 1 m\ndug 2 m\n";
  CHECK(diagnose_with(rules_from(rules), log).outcome == Outcome::diagnosed);
  CHECK(diagnose_with(rules_from(rules + progress), log).outcome == Outcome::no_failure);
  CHECK_HAS(problems_of(good + examples + progress + "matches = 'slept'"), "missing");
}

TEST_CASE("a fix that a log could turn against the user is refused", "[rulebook]") {
  const std::string fix = good + "[[signature.fix]]\ntext = 'Do.'\n";
  CHECK_HAS(problems_of(fix + "command = 'pip install {verb}'"), "must not come from the log");
  CHECK_HAS(problems_of(fix + "command = 'echo \"{verb}\"'"), "inside quotes");
}

TEST_CASE("examples fail as missing, noisy or wrong", "[rulebook]") {
  CHECK_HAS(problems_of(good), "has no example");
  CHECK_HAS(problems_of(good), "has no near miss");
  CHECK_HAS(problems_of(good + "matches = 'so it held'"), "missing: sig does not match");
  CHECK_HAS(problems_of(good + "ignores = 'so it broke'"), "noisy: sig");
  CHECK_HAS(problems_of(good + "matches = { log = 'it broke', likely = true }"),
            "wrong: this example produces the.cause, not likely");
  const std::string other = "[[cause]]\nid = 'b'\ntitle = 'B'\nabout = ''\n";
  CHECK_HAS(problems_of(good + examples + other), "nothing reaches the cause b");
  CHECK_HAS(problems_of(good + examples + other + "[[signature]]\nid = 'rival'\nmessage = 'broke'\ncauses = 'b'"),
            "both match this example and disagree");
}

TEST_CASE("the prefilter finds what trying every signature finds", "[rulebook]") {
  const auto ids = [](const std::vector<SignatureMatch>& matches) {
    std::vector<std::size_t> result;
    result.reserve(matches.size());
    for (const SignatureMatch& match : matches) result.push_back(match.signature);
    return result;
  };
  for (const CorpusLog& entry : corpus()) {
    INFO(entry.name);
    for (const Event& event : read_log(entry.log).events)
      CHECK(ids(built_in_matcher().match_event(event)) ==
            ids(built_in_matcher().match_event(event, Matcher::Among::plainly)));
  }
}

}  // namespace
}  // namespace checkfail::test
