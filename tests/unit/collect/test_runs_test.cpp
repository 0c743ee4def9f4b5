#include <fmt/format.h>

#include "catch.h"
#include "model/error.h"
#include "report/github_report.h"
#include "report/headline.h"
#include "report/markdown.h"
#include "support/analysis.h"
#include "text/strings.h"

// tests/e2e/integrations has real runs. These are what those cannot produce.

namespace checkfail::test {
namespace {

const std::string ecc_error = "RuntimeError: CUDA error: uncorrectable ECC error encountered";

std::string pytest_section(const std::string& test, const std::string& error) {
  return fmt::format("___ {0} ___\n\n    def {0}():\n>       fit()\nE       {1}\n\ntest_a.py:7: Error\n", test, error);
}

std::string names_by_group(const Diagnosis& diagnosis) {
  std::string text;
  for (const Diagnosis& group : diagnosis.groups) text += fmt::format("[{}]", join(group.tests, " "));
  return text;
}

TEST_CASE("a test run is retried only if every group can be", "[collect]") {
  const std::string hardware = pytest_section("test_a", ecc_error) + pytest_section("test_b", ecc_error);
  CHECK(can_retry(diagnose(hardware)));
  const Diagnosis mixed = diagnose(pytest_section("test_c", "assert 0") + hardware);
  CHECK(names_by_group(mixed) == "[test_a test_b][test_c]");
  CHECK(mixed.causes.at(0).retry);
  CHECK_FALSE(can_retry(mixed));
}

TEST_CASE("tests of the same name in two files keep their own errors", "[collect]") {
  const std::string log = "= FAILURES =\n" + pytest_section("test_a", ecc_error) +
                          pytest_section("test_a", "MemoryError") +
                          "= short test summary info =\nFAILED x.py::test_a - Runt...\nFAILED y.py::test_a\n";
  for (const Reading reading : {Reading::every_line, Reading::triggered}) {
    const Diagnosis diagnosis = diagnose(routine_output(20000, 1) + log, reading);
    CHECK(names_by_group(diagnosis) == "[x.py::test_a][y.py::test_a]");
    CHECK(diagnosis.origin->message == ecc_error);
  }
}

TEST_CASE("a session that a test runs is part of that test's output", "[collect]") {
  const std::string inner = "--- Captured stdout call ---\n= test session starts =\n= FAILURES =\n" +
                            pytest_section("test_inner", "assert 1") + "= 1 failed in 0.1s =\n";
  CHECK(names_by_group(diagnose(pytest_section("test_a", "assert 0") + inner + pytest_section("test_b", ecc_error))) ==
        "[test_a][test_b]");
}

TEST_CASE("CTest's failed tests are found in any part of its output", "[collect]") {
  const std::string result = "2/9 Test #2: conv fp16 ....***Failed    0.19 sec\n" + ecc_error + "\n";
  const std::string list = "The following tests FAILED:\n\t  2 - conv fp16 (Failed)\n\t 4 - pool (SEGFAULT)  gpu\n";
  const std::string session = result + "78% tests passed, 2 tests failed out of 9\n" + list;
  for (const Reading reading : {Reading::every_line, Reading::triggered}) {
    const std::string before = routine_output(20000, 1);
    CHECK(names_by_group(diagnose(before + result, reading)) == "[conv fp16]");
    CHECK(names_by_group(diagnose(before + list, reading)) == "[pool][conv fp16]");
    const Diagnosis whole = diagnose(before + session, reading);
    CHECK(names_by_group(whole) == "[conv fp16][pool]");
    CHECK(whole.origin->message == ecc_error);
  }
}

TEST_CASE("what a test printed is no failure if CTest passed it", "[collect]") {
  const std::string running = "1: Test command: /build/conv\n1: " + ecc_error + "\n";
  CHECK(diagnose(running).origin);
  CHECK_FALSE(diagnose(running + "1/1 Test #1: conv ....   Passed    0.01 sec\n\n100% tests passed\n").origin);
}

TEST_CASE("a run that was interrupted is a failure, whatever passed", "[collect]") {
  CHECK(diagnose("= test session starts =\nINTERNALERROR> MemoryError: no room\n= 3 passed in 0.1s =\n").origin);
  const std::string earlier = "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n" + ecc_error;
  CHECK(diagnose(earlier + "\n\n...\n3 passed in 0.1s\n").origin);
}

TEST_CASE("a test that only the summary names does not hide a pasted traceback", "[collect]") {
  const Diagnosis diagnosis = diagnose(ecc_error + "\n\nFAILED a.py::test_a\n= 1 failed in 0.1s =\n");
  CHECK(diagnosis.origin->message == ecc_error);
  CHECK(names_by_group(diagnosis) == "[][a.py::test_a]");
}

TEST_CASE("JUnit XML of other tools", "[collect]") {
  const std::string start = "<?xml version='1.0'?>\n<!-- a report -->\n<testsuites><testsuite>\n";
  const std::string cases =
      "<testcase classname='Net' name='flaky'><flakyFailure message='MemoryError'><system-err>MemoryError"
      "</system-err></flakyFailure></testcase>\n"
      "<testcase classname='Net' name='skipped'><skipped/><failure message='MemoryError'/></testcase>\n"
      "<testcase classname='Net' name='bare'><failure message='" +
      ecc_error + "'/></testcase>\n<testcase name='coloured'><error><![CDATA[\x1b[31m" + ecc_error +
      " \xe9\x01\n]]></error></testcase>\n";
  const Diagnosis whole = diagnose(start + cases + "</testsuite></testsuites>");
  CHECK(names_by_group(whole) == "[Net.bare coloured]");
  CHECK(whole.notes.empty());

  const Diagnosis cut = diagnose(start + cases + "<testca");
  CHECK(names_by_group(cut) == "[Net.bare coloured]");
  CHECK(contains(cut.notes.at(0), "damaged"));
  CHECK_THROWS_AS(diagnose(start + "<testcase name='a'/><testca"), Error);
}

TEST_CASE("shortened Markdown leaves no block open", "[collect]") {
  const std::string text = "one\n\n" + markdown::fenced("a\n\n```\n\nb", "text") + markdown::folded("c\n\nd") + "two\n";
  for (std::size_t size = 0; size < text.size(); ++size) {
    const std::string cut = markdown::shortened(text, size);
    CHECK(cut.size() <= size);
    CHECK(contains(cut, "````text") == contains(cut, "b\n````"));
    CHECK(contains(cut, "<details>") == contains(cut, "</details>"));
  }
}

TEST_CASE("an annotation's file cannot end its properties", "[collect]") {
  const Diagnosis diagnosis = diagnose(pytest_section("test_a", ecc_error));
  const std::string log = github_log(diagnosis, [](const std::string&) { return "a::b,\nc%"; });
  CHECK(contains(log, "\n::error file=a%3A%3Ab%2C%0Ac%25,line=7,title="));
}

}  // namespace
}  // namespace checkfail::test
