#include <fmt/format.h>

#include "catch.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "rulebook/loader.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

std::string traceback_through(const std::vector<std::string>& files, const std::string& error) {
  std::string log = "Traceback (most recent call last):\n";
  for (const std::string& file : files) log += fmt::format("  File \"{}\", line 9, in call\n", file);
  return log + error + "\n";
}

const std::string packages = "/env/lib/python3.12/site-packages/";

TEST_CASE("only the project's own files are your code", "[diagnose]") {
  const Diagnosis diagnosis = diagnose(traceback_through(
      {"/home/u/.vscode/extensions/ms-python.debugpy/bundled/libs/debugpy/server/cli.py", "/work/train.py",
       "/opt/ComfyUI/comfy/sd.py", "/opt/ComfyUI/custom_nodes/pack/nodes.py", "/tmp/torchinductor_u/ab/c.py",
       packages + "pandas/core/frame.py", "pandas/_libs/hashtable_class_helper.pxi", "/usr/lib/python3.12/copy.py"},
      "ValueError: no"));
  std::string owners;
  for (const Frame& frame : diagnosis.origin.value_or(Event()).frames)
    owners += fmt::format("{} {};", name_of(frame.owner.kind), frame.owner.name);
  CHECK(
      owners ==
      "standard-library ;package pandas;package pandas;generated ;plugin pack;application ComfyUI;project ;debugger ;");
  CHECK(diagnosis.user_frame.value_or(Frame()).file == "/work/train.py");
  CHECK(diagnosis.raised_by.name == "pandas");
}

TEST_CASE("a built-in exception is the program's error only in its own frame", "[diagnose]") {
  for (const std::string error : {"TypeError: unhashable type: 'list'", "KeyError: 'speed'", "ValueError: bad wombat",
                                  "IndexError: list index out of range", "AssertionError", "ZeroDivisionError: by zero",
                                  "AttributeError: 'NoneType' object has no attribute 'to'"}) {
    INFO(error);
    const Cause cause = diagnose(traceback_through({packages + "tuner/fit.py", "/work/train.py"}, error)).causes.at(0);
    CHECK(cause.id == "program.error");
    CHECK(cause.confidence == Confidence::possible);
    CHECK(diagnose(traceback_through({"/work/train.py", packages + "tuner/fit.py"}, error)).outcome ==
          Outcome::unrecognized);
    const Diagnosis plugin =
        diagnose(traceback_through({"/work/train.py", "/opt/ComfyUI/custom_nodes/pack/nodes.py"}, error));
    CHECK((plugin.causes.empty() || plugin.causes[0].title == "The error is in a plug-in's code"));
  }
}

TEST_CASE("a project can say whose a file is", "[diagnose]") {
  std::vector<RuleFile> files = built_in_rule_files();
  for (RuleFile& file : files) file.built_in = true;
  files.push_back({"own.toml",
                   "format = 1\n[[owner]]\nkind = 'project'\npatterns = '/custom_nodes/mine/'\n"
                   "[[frames]]\nkind = 'installed'\npatterns = '/vendor/'\n"});
  std::vector<Problem> problems;
  const Rulebook book = load_rules(std::move(files), problems);
  const std::string log = traceback_through({"/ComfyUI/custom_nodes/mine/a.py", "/work/vendor/b.py"}, "KeyError: 1");
  CHECK(diagnose_with(book, log).user_frame.value_or(Frame()).file == "/ComfyUI/custom_nodes/mine/a.py");
}

TEST_CASE("carets name the expression that failed, unless a paste has shifted them", "[diagnose]") {
  const auto report = [](std::size_t column) {
    return text_report(diagnose(fmt::format(R"(Traceback (most recent call last):
  File "train.py", line 4, in <module>
    loss = criterion(model(batch), batch.labels.float())
{}^^^^^^^^^^^^^^^^^^
AttributeError: 'NoneType' object has no attribute 'float')",
                                            std::string(column, ' '))),
                       {});
  };
  CHECK_HAS(report(35), "`batch.labels` is None");
  CHECK_HAS(report(36), "A value is None");
}

TEST_CASE("an unrecognized error gets its package, the user's line, its own advice and a next step", "[diagnose]") {
  const Diagnosis diagnosis =
      diagnose("peft==0.17.0\n" +
               traceback_through({"/work/train.py", packages + "peft/tuners/mixer.py"},
                                 "ValueError: The mixer is cold. Please call warm() first. It takes a minute."));
  const std::string report = text_report(diagnosis, {});
  CHECK_THAT(report, Catch::StartsWith("unrecognized: ValueError: The mixer is cold."));
  CHECK_HAS(report, "raised by: peft 0.17.0");
  CHECK_HAS(report, "your code: /work/train.py:9");
  CHECK(diagnosis.advice == std::vector<std::string>{"Please call warm() first."});
  CHECK_HAS(json_report(diagnosis), "It was raised in peft 0.17.0: check what your line passes to it");
}

TEST_CASE("frameworks on top of another are named where the error passes through them", "[diagnose]") {
  const Diagnosis diagnosis =
      diagnose("unsloth==2026.1.1 ollama==0.6.0\n" +
               traceback_through({packages + "lightning/pytorch/trainer/call.py",
                                  packages + "deepspeed/runtime/engine.py", packages + "torch/nn/functional.py"},
                                 "RuntimeError: no"));
  CHECK(ids_of(diagnosis.layers) == std::vector<std::string>{"lightning", "deepspeed"});
  CHECK(diagnosis.framework == "pytorch");
}

}  // namespace
}  // namespace checkfail::test
