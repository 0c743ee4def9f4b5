#include <nlohmann/json.hpp>

#include "authoring/verify.h"
#include "collect/collector.h"
#include "engine/engine.h"
#include "input/inputs.h"
#include "input/notebook.h"
#include "input/unwrapper.h"
#include "parse/parser.h"
#include "probing/evidence.h"
#include "report/json_report.h"
#include "report/markdown_report.h"
#include "report/text_report.h"
#include "rulebook/loader.h"
#include "rulebook/open.h"
#include "targets.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/input/issue_export.h"

namespace checkfail::fuzz {
namespace {

const Matcher& matcher() {
  static const Rulebook book = open_rulebook({});
  static const Matcher built_in = make_matcher(book);
  return built_in;
}

// Error is the product's way to refuse. Any other exception is a fault.
template <typename Work>
void unless_refused(Work work) {
  try {
    work();
  } catch (const Error& error) {
    expect(*error.what() != 0, "a refusal gives its reason");
  }
}

void check_reports(const Diagnosis& diagnosis) {
  expect(nlohmann::json::accept(json_report(diagnosis)), "the JSON report is JSON");
  for (const std::string& text : {text_report(diagnosis, {}), markdown_report(diagnosis)})
    expect(printable(text) == text, "a report holds nothing that steers a terminal");
  for (std::size_t i = 0; i < diagnosis.causes.size(); ++i) {
    const Confidence confidence = diagnosis.causes[i].confidence;
    expect(confidence != Confidence::confirmed || !diagnosis.probes.results.empty(), "only a probe confirms");
    expect(confidence != Confidence::likely || i == 0, "only the first cause is likely");
  }
}

class EventChecker : public Listener {
 public:
  std::optional<std::size_t> recognise(std::string_view body) override {
    const std::size_t offset = body.find("CUDA");
    return offset == std::string_view::npos ? std::nullopt : std::optional(offset);
  }
  bool is(LineKind kind, std::string_view text) const override { return matcher().book().is_line(kind, text); }
  void later_output(std::int64_t /*order*/, LaterOutput /*aftermath*/) override {}
  void event(Event&& event) override {
    expect(event.first_line <= event.line && event.line <= event.last_line, "an event's line is within its span");
    expect(event.message.size() < 2 * max_message_bytes && event.frames.size() <= max_frames, "an event is bounded");
    expect(event.operands.empty() || event.operands.size() == 2, "a comparison has two sides");
  }
};

}  // namespace

void input(std::string_view bytes) {
  const auto read = [](const std::string& name, Source& text) {
    std::int64_t last = 0;
    Unwrapper unwrapper(name, text.peek(4096), [&](const Line& line) {
      expect(line.number >= last, "lines come in order");
      last = line.number;
    });
    const auto add = [&](std::string_view raw, std::int64_t number) { unwrapper.add(raw, number); };
    const auto triggers = [](std::string_view block) {
      std::vector<Trigger> found;
      for (auto at = block.find('E'); at != std::string_view::npos; at = block.find('E', at + 1))
        found.push_back({at, at % 2 == 0});
      return found;
    };
    if (std::string damage; is_notebook(text.peek(4096))) {
      read_notebook(text, add, damage);
    } else {
      scan(text, Reading::triggered, {triggers, add, [&] { return last % 50 == 7; }});
    }
    unwrapper.flush();
  };
  Source source = Source::of_text(bytes);
  unless_refused([&] { read_input("rank3.log", source, {read, [](const std::string&) {}}); });
}

void parsers(std::string_view bytes) {
  EventChecker checker;
  std::int64_t order = 0;
  std::int64_t number = 0;
  Parser parser(checker, order);
  for (const std::string_view text : split(bytes, '\n'))
    parser.read({.text = std::string(text), .number = ++number, .stream = text.ends_with(' ') ? "1/" : ""});
  parser.close();
}

void diagnosis(std::string_view bytes) {
  unless_refused([&] {
    Findings findings = collect_bytes("log", bytes, matcher(), {.reading = Reading::triggered});
    check_reports(diagnose(matcher().book(), findings).diagnosis);
  });
}

void rules(std::string_view bytes) {
  std::vector<Problem> problems;
  const Rulebook book = load_rules({{"rules.toml", std::string(bytes)}}, problems);
  if (problems.empty()) problems = verify_rules(book).problems;
  for (const Problem& problem : problems)
    expect(!(describe(problem, book.files) + point_at(problem, book.files)).empty(), "a problem can be shown");
}

void probe_report(std::string_view bytes) {
  static const Findings findings =
      collect_bytes("log", "OSError: libcudnn.so.8: cannot open shared object file: No such file\n", matcher());
  static const Analysis analysis(matcher().book(), findings);
  unless_refused([&] {
    const ProbeReport report = read_probe_report(bytes, "saved");
    check_reports(analysis.conclude(judge_saved(report, analysis)));
  });
}

void issue_export(std::string_view bytes) {
  Source source = Source::of_text(bytes);
  const auto complain = [](const std::string& problem) { expect(!problem.empty(), "a complaint gives its reason"); };
  unless_refused([&] {
    if (triage::is_issue_export(source))
      triage::read_issue_export({}, source, {[](const triage::Submission&) {}, complain});
  });
}

}  // namespace checkfail::fuzz
