#include "collect/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

#include "collect/caffe_net.h"
#include "collect/divergence.h"
#include "collect/dump_collector.h"
#include "collect/event_list.h"
#include "collect/fact_reader.h"
#include "collect/graph_log.h"
#include "collect/pasted_report.h"
#include "collect/test_collector.h"
#include "collect/timeline.h"
#include "collect/trigger_finder.h"
#include "input/inputs.h"
#include "input/junit.h"
#include "input/notebook.h"
#include "input/prefixes.h"
#include "input/unwrapper.h"
#include "model/error.h"
#include "parse/ctest_output.h"
#include "parse/parser.h"
#include "stacks/text_dumps.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t max_warnings = 10;

// Each layer of a program adds a line as it gives up, and any of them may have the reason.
void prepend_lines_before(Event& words, std::span<const Event> last_first) {
  constexpr std::size_t max_lines_before = 2;
  for (const Event& before : last_first.first(std::min(last_first.size(), max_lines_before))) {
    if (words.line - before.line > 2 || before.rank != words.rank || contains(words.message, before.message) ||
        before.later_output.progress_lines != words.later_output.progress_lines)
      return;
    words.message.insert(0, before.message + "\n");
    words.line = words.first_line = before.line;
  }
}

class Collector : public Listener {
 public:
  Collector(const Matcher& matcher, const CollectOptions& options)
      : matcher_(matcher), options_(options), events_(matcher), facts_(matcher, findings_), tests_(matcher) {}

  InputVisitor visitor() {
    return {[this](const std::string& name, Source& text) { read(name, text); },
            [this](const std::string& warning) { warn(warning); }, options_.heard};
  }

  Findings finish() {
    if (unshown_warnings_ > 0)
      findings_.warnings.push_back(counted(unshown_warnings_, "more file") + " could not be read in full");
    if (events_.dropped() > 0) {
      findings_.warnings.push_back(fmt::format(
          "the log contains too many different errors to keep; left out {} from the middle", events_.dropped()));
    }
    findings_.events = events_.take();
    std::ranges::move(inferred_, std::back_inserter(findings_.events));
    std::ranges::sort(findings_.events, {}, &Event::order);
    tests_.finish(findings_);
    dumps_.finish(findings_, matcher_);
    return std::move(findings_);
  }

  std::optional<std::size_t> recognise(std::string_view body) override {
    // Signatures see a line with its white space collapsed, so a quiet line can match only if collapsing changes it.
    if (quiet_ && collapse_space(body) == trim(body)) return std::nullopt;
    return matcher_.match_line(body);
  }
  bool is(LineKind kind, std::string_view text) const override { return matcher_.book().is_line(kind, text); }
  void later_output(std::int64_t order, LaterOutput later_output) override {
    events_.set_later_output(order, later_output);
  }
  void event(Event&& event) override {
    event.file = file_;
    event.run = timeline_->run_of(event.first_line);
    events_.add(std::move(event));
  }

 private:
  void warn(const std::string& warning) {
    if (findings_.warnings.size() < max_warnings) {
      findings_.warnings.push_back(warning);
    } else {
      ++unshown_warnings_;
    }
  }

  void add_inferred(Event&& event) {
    event.file = file_;
    event.run = timeline_->run_of(event.line);
    if (inferred_.size() < max_events) inferred_.push_back(std::move(event));
  }

  // The last line often only sums up, so a rule's match on one before it is preferred, unless work came between them.
  // A message that is quoted alone needs no word for failure, if a signature knows it and no logger calls it less.
  void add_last_words(std::vector<Event> last_first) {
    for (Event& event : last_first) event.matches = matcher_.match_event(event);
    const auto is_known = [&](const Event& event) {
      return std::ranges::any_of(event.matches, [&](const SignatureMatch& match) {
        const Signature& signature = matcher_.book().signatures[match.signature];
        return match.length > 0 && !signature.usual.causes.empty() &&
               signature.usual.role.value_or(Role::origin) == Role::origin;
      });
    };
    std::erase_if(last_first, [&](const Event& event) {
      return !event.last_words && (!is_known(event) || is(LineKind::warning, event.message));
    });
    if (last_first.empty()) return;
    const auto known = std::ranges::find_if(last_first, [&](const Event& event) {
      return event.later_output.progress_lines == last_first[0].later_output.progress_lines && is_known(event);
    });
    Event& words = known != last_first.end() ? *known : last_first[0];
    if (known == last_first.end()) prepend_lines_before(words, std::span(last_first).subspan(1));
    words.last_words = true;
    words.order = ++order_;
    add_inferred(std::move(words));
  }

  // An operation's fields belong together, so none is kept from another's. PyTorch's is printed with its error.
  void set_operation(const Values& fields) {
    Facts& facts = findings_.facts;
    const auto source = facts.find("convolution.source");
    if (fields.empty() || (source != facts.end() && source->second.value == "pytorch")) return;
    std::erase_if(facts, [](const auto& fact) {
      return fact.first.starts_with("convolution.") || fact.first.starts_with("attention.");
    });
    for (const auto& [name, value] : fields) facts[name] = {value};
  }

  void read_junit_file(const std::string& name, Source& text) {
    Unwrapper unwrapper("", "", [&](const Line& line) {
      tests_.line(line);
      facts_.read(line, name, matcher_.candidates(line.text));
    });
    const auto begin_test = [&](const std::string& test, const std::string& message, std::int64_t number) {
      unwrapper.flush();
      tests_.begin(test, number);
      tests_.set_message(message);
    };
    const auto begin_output = [&] {
      unwrapper.flush();
      tests_.output();
    };
    std::string damage;
    const std::int64_t lines =
        read_junit(text, {begin_test, begin_output, std::bind_front(&Unwrapper::add, &unwrapper)}, damage);
    unwrapper.flush();
    tests_.end();
    // The failures may all be in the part that cannot be read.
    if (!damage.empty() && !tests_.any_in_file())
      throw Error(fmt::format("{}: this JUnit report has {}; pass the test run's log instead", name, damage));
    if (!damage.empty()) warn(fmt::format("{} is damaged ({}), and was read as far as it goes", name, damage));
    findings_.files.push_back({.name = name, .lines = lines, .closing = LineKind::finish});
    findings_.empty = false;
  }

  // Tests that failed stand, unless the same command was run again and its tests passed or failed in turn.
  void finish_tests(TestOutput& output, CTestOutput& ctest, const Timeline& timeline) {
    std::vector<TestSpan> spans = output.finish();
    std::ranges::copy(ctest.finish(), std::back_inserter(spans));
    std::ranges::sort(spans, {}, &TestSpan::last);
    const std::int64_t rerun = timeline.repeated_from();
    if (rerun > 0 && !spans.empty() && spans.back().last > rerun) {
      tests_.forget_before(rerun);
      std::erase_if(spans, [&](const TestSpan& span) { return span.last < rerun; });
    }
    findings_.files.back().test_spans = std::move(spans);
  }

  void read(const std::string& name, Source& text) {
    if (dumps_.read_whole(name, text, findings_)) return;
    file_ = name;
    tests_.begin_file(name);
    if (is_junit(text.peek(4096))) return read_junit_file(name, text);
    TestOutput test_output(tests_);
    CTestOutput ctest(tests_);
    TextDumps dumps(matcher_.book());
    GraphLog graphs;
    CaffeNet net;
    Parser parser(*this, order_);
    Timeline timeline(matcher_.book());
    timeline_ = &timeline;
    Divergence divergence(matcher_.book());
    Unwrapper unwrapper(name, text.peek(max_label_search_bytes), [&](const Line& line) {
      // CTest's output can hold another runner's, and the other way round.
      const bool of_ctest = !test_output.awake() && ctest.read(line);
      if (!of_ctest && test_output.take(line)) return;
      timeline.set_in_test_run(of_ctest || test_output.in_session());
      const std::vector<std::size_t> candidates = matcher_.candidates(line.text);
      quiet_ = options_.reading != Reading::every_line && std::ranges::none_of(candidates, [&](std::size_t index) {
                 return matcher_.can_begin_event(matcher_.targets()[index]);
               });
      if (!candidates.empty() && is(LineKind::quoted, line.text)) return;
      if ((dumps.reading() || !quiet_) && dumps.take(line)) return;
      if (!quiet_ && graphs.take(line.text)) return;
      if (net.reading() || !quiet_) net.read(line.text);
      quiet_ ? parser.read_quiet(line) : parser.read(line);
      facts_.read(line, name, candidates);
      timeline.read(line, parser.in_event(), parser.last_crash_line());
      if (!parser.in_event()) divergence.read(line, order_);
    });
    PastedReports pasted;
    const auto add_line = [&](std::string_view raw, std::int64_t number) {
      unwrapper.add(pasted.take(raw) ? "" : raw, number);
    };
    const auto triggers_in = [&](std::string_view block) { return find_triggers(block, matcher_, facts_); };

    ScanSummary summary;
    if (is_notebook(text.peek(4096))) {
      std::string damage;
      summary = {.lines = read_notebook(text, add_line, damage), .blank = false};
      if (!damage.empty()) warn(fmt::format("{} is damaged ({}), and was read as far as it goes", name, damage));
    } else {
      summary = scan(text, options_.reading,
                     {triggers_in, add_line,
                      [&] {
                        return parser.awake() || pasted.reading() || timeline.awake() || divergence.awake() ||
                               dumps.reading() || net.reading() || test_output.awake() || ctest.awake();
                      },
                      options_.progress});
    }
    if (!pasted.last().empty()) findings_.pasted_probes = pasted.last();
    unwrapper.flush();
    parser.close();
    findings_.files.push_back({name, summary.lines, summary.ends_mid_line});
    finish_tests(test_output, ctest, timeline);
    if (std::optional<Event> event = divergence.finish()) {
      event->matches = matcher_.match_event(*event);
      add_inferred(std::move(*event));
    }
    add_last_words(timeline.finish(findings_.files.back()));
    set_operation(net.facts());
    set_operation(graphs.facts());
    dumps_.add(findings_.files.back(), dumps.finish());
    findings_.empty = findings_.empty && summary.blank;
    if (!summary.blank) findings_.ends_in_progress = parser.ends_in_progress();
  }

  const Matcher& matcher_;
  const CollectOptions& options_;
  Findings findings_;
  EventList events_;
  FactReader facts_;
  TestCollector tests_;
  DumpCollector dumps_;
  std::vector<Event> inferred_;         // Those that no one line shows to be events.
  const Timeline* timeline_ = nullptr;  // Of the file being read.
  std::string file_;
  bool quiet_ = false;  // No literal on the latest line can begin an event. The parser holds back only such lines.
  std::int64_t order_ = 0;
  std::int64_t unshown_warnings_ = 0;
};

}  // namespace

Matcher make_matcher(const Rulebook& book) {
  std::vector<std::string> triggers{std::string(PastedReports::opening)};
  triggers.insert(triggers.end(), Divergence::triggers.begin(), Divergence::triggers.end());
  triggers.insert(triggers.end(), TextDumps::triggers.begin(), TextDumps::triggers.end());
  triggers.insert(triggers.end(), GraphLog::triggers.begin(), GraphLog::triggers.end());
  triggers.insert(triggers.end(), TestOutput::triggers.begin(), TestOutput::triggers.end());
  triggers.insert(triggers.end(), CTestOutput::triggers.begin(), CTestOutput::triggers.end());
  triggers.emplace_back(CaffeNet::trigger);
  for (const Format& format : all_formats())
    triggers.insert(triggers.end(), format.triggers.begin(), format.triggers.end());
  return {book, triggers};
}

Findings collect(const std::vector<std::string>& paths, const Matcher& matcher, const CollectOptions& options) {
  Collector collector(matcher, options);
  read_inputs(paths, collector.visitor(), options.standard_input);
  return collector.finish();
}

Findings collect_bytes(const std::string& name, std::string_view bytes, const Matcher& matcher,
                       const CollectOptions& options) {
  Collector collector(matcher, options);
  Source source = Source::of_text(bytes);
  read_input(name, source, collector.visitor());
  return collector.finish();
}

Findings collect_texts(const std::vector<std::pair<std::string, std::string_view>>& texts, const Matcher& matcher,
                       const CollectOptions& options) {
  Collector collector(matcher, options);
  const InputVisitor visitor = collector.visitor();
  for (const auto& [name, bytes] : texts) {
    try {
      Source source = Source::of_text(bytes);
      read_input(name, source, visitor);
    } catch (const Error& error) {
      visitor.warn(std::string("skipped ") + error.what());
    }
  }
  return collector.finish();
}

void add_exit_status(Findings& findings, int status, const Matcher& matcher) {
  Event event{.kind = EventKind::notice, .message = "The program ended with exit status " + std::to_string(status)};
  event.from_status = true;
  event.exit_code = status;
  event.signal = signal_of_exit_code(status);
  if (!event.signal.empty()) event.message += " (" + event.signal + ")";
  if (!findings.files.empty()) {
    event.file = findings.files.back().name;
    event.line = findings.files.back().lines;
    event.run = std::numeric_limits<int>::max();
  }
  event.line = event.first_line = event.last_line = event.last_seen = std::max<std::int64_t>(event.line, 1);
  event.order = findings.events.empty() ? 1 : findings.events.back().order + 1;
  event.matches = matcher.match_event(event);
  findings.events.push_back(std::move(event));
  findings.failed = true;
}

}  // namespace checkfail
