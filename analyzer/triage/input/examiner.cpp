#include "triage/input/examiner.h"

#include <fmt/format.h>

#include <algorithm>

#include "collect/collector.h"
#include "diagnose/fingerprint.h"
#include "engine/engine.h"
#include "input/inputs.h"
#include "report/redaction.h"
#include "report/wording.h"
#include "text/strings.h"
#include "text/utf8.h"
#include "triage/input/dates.h"
#include "triage/input/excerpt.h"
#include "triage/input/issue_export.h"

namespace checkfail::triage {
namespace {

constexpr std::int64_t reach = 150;  // Lines read on each side of the origin, for its date and a rule's example.
constexpr std::int64_t shown_before = 10;
constexpr std::int64_t shown_after = 6;
constexpr std::size_t max_sentence_bytes = 1200;
constexpr std::size_t max_name_bytes = 2000;

Lines lines_of(const Submission& submission, const std::string& file, std::int64_t first, std::int64_t last) {
  Lines lines;
  const auto take = [&](const std::string& name, Source& text) {
    if (name == file) lines = read_lines(text, first, last);
  };
  for (const Text& text : submission.texts) {
    Source source = Source::of_text(text.content);
    if (text.name == file) return read_lines(source, first, last);
  }
  for (const std::string& path : submission.paths) {
    if (file.starts_with(path)) read_inputs({path}, {take, [](const std::string&) {}});
  }
  return lines;
}

// The same GPU is "NVIDIA GeForce RTX 3090" to its driver, and "RTX3090" to its owner.
std::string card_name(std::string_view stated) {
  static const Pattern maker(R"((?i)^(?:(?:nvidia|geforce|tesla) +)+)");
  static const Pattern glued(R"(^([GR]TX?)(\d))");
  return glued.replace_all(maker.replace_all(stated, ""), R"(\1 \2)");
}

bool is_plain_version(std::string_view text) {
  return text.size() <= 16 && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c) || c == '.'; });
}

}  // namespace

Examiner::Examiner(const Rulebook& book, Detail detail, bool redact)
    : book_(book), matcher_(make_matcher(book)), detail_(detail), redact_(redact) {}

std::string Examiner::redacted(std::string_view text) const {
  return redact_ && !text.empty() ? redact(text) : std::string(text);
}

std::string Examiner::shown(std::string_view text, std::size_t limit) const {
  std::string own(text);
  for (std::size_t at = 0; !spool_prefix_.empty() && (at = own.find(spool_prefix_, at)) != std::string::npos;)
    own.erase(at, spool_prefix_.size());
  own = redacted(own);
  std::replace_if(own.begin(), own.end(), is_space, ' ');
  return printable(clip(own, limit));
}

Heading Examiner::heading_of(const Heading& heading) const {
  Heading result{.name = shown(heading.name, max_name_bytes),
                 .title = shown(heading.title),
                 .url = redacted(heading.url),
                 .state = shown(heading.state, 40),
                 .date = heading.date,
                 .nodes = heading.nodes,
                 .closed_at = heading.closed_at};
  result.input = heading.input == heading.name ? result.name : shown(heading.input, max_name_bytes);
  for (const std::string& label : heading.labels) result.labels.push_back(shown(label, 80));
  return result;
}

void Examiner::describe_origin(const Diagnosis& diagnosis, Report& report) const {
  const Event& origin = *diagnosis.origin;
  const Event safe{
      .kind = origin.kind, .message = redacted(origin.message), .signal = origin.signal, .exit_code = origin.exit_code};
  report.message = printable(clip(collapse_space(first_line(safe)), 400));
  report.file = shown(origin.file, max_name_bytes);
  report.line = origin.line;
  report.rank = origin.rank;
  report.fingerprint = diagnosis.fingerprint;
  report.weak = diagnosis.fingerprint_weak;
  report.fingerprint_parts = diagnosis.fingerprint_parts;
  // A secret is no longer recognised once its slashes and numbers are gone.
  if (safe.message != origin.message) report.fingerprint_parts[0] = fingerprint_of(safe).parts[0];
  for (std::string& part : report.fingerprint_parts) part = shown(part);
}

// A fingerprint holds the message and the stack. Neither tells crashes apart where the program was stopped from outside
// at whatever it was doing, where a scheduler's notice has a node's name in it, or where the message is just the line
// of progress at which the loss became NaN.
void Examiner::describe_event(const Diagnosis& diagnosis, Report& report) const {
  const Event& origin = *diagnosis.origin;
  const CauseRule* cause = find_rule(book_.causes, report.cause);
  const Signature* signature = find_rule(book_.signatures, diagnosis.signature);
  report.external = cause != nullptr && cause->external;
  const auto names_node = [](const SignatureMatch& match) { return match.captures.contains("node"); };
  const bool about_job = origin.kind == EventKind::notice ||
                         (report.owner == "hardware" && std::ranges::any_of(origin.matches, names_node));
  const bool worded_notice = about_job && origin.frames.empty() && origin.signal.empty() && !origin.exit_code &&
                             signature != nullptr && !signature->generic;
  if (cause != nullptr && (report.external || worded_notice || origin.diverged))
    report.event = report.cause + ":" + shown(origin.signal.empty() ? diagnosis.signature : origin.signal);
  report.group = report.event.empty() ? report.fingerprint : report.event;
}

void Examiner::describe_cause(const Diagnosis& diagnosis, Report& report) const {
  if (diagnosis.causes.empty() || diagnosis.causes[0].confidence == Confidence::ruled_out) {
    report.cause = diagnosis.origin ? unrecognized : no_failure;
    if (!diagnosis.causes.empty()) report.notes.emplace_back("every known cause of this error is ruled out");
    return;
  }
  const Cause& cause = diagnosis.causes[0];
  report.cause = cause.id;
  report.cause_title = shown(title_of(cause));
  report.confidence = cause.confidence;
  report.owner = cause.owner;
  report.retry = cause.retry;
  for (const Cause& other : diagnosis.causes) {
    if (&other != &cause && other.confidence != Confidence::ruled_out) report.other_causes.push_back(other.id);
  }
  if (detail_ != Detail::page) return;
  report.why = shown(join(cause.evidence, " "), max_sentence_bytes);
  report.decide = shown(next_steps_of(cause), max_sentence_bytes);
  for (const Fix& fix : cause.fixes) {
    const RedactedCommand command = redact_ ? redact_command(fix.command) : RedactedCommand{fix.command};
    report.fixes.push_back({shown(fix.text, max_sentence_bytes), printable(command.text), shown(fix.warning)});
    if (!command.runs) report.fixes.back().text += " Fill in the redacted parts of the command.";
  }
}

void Examiner::describe_closure(const history::IssueHistory& issue, Report& report) const {
  constexpr std::size_t max_quote_bytes = 600;
  std::optional<history::Resolution> resolution = history::resolution_of(issue, book_);
  report.dealt_with = resolution || !history::was_dismissed(issue, book_);
  if (!resolution) return;
  if (auto& change = resolution->change) {
    change->id = shown(change->id, 64);
    change->url = web_address(redacted(change->url));
  }
  if (auto& answer = resolution->answer) {
    answer->author = shown(answer->author, 80);
    answer->body = shown(answer->body, max_quote_bytes);
    answer->url = web_address(redacted(answer->url));
  }
  report.resolution = std::make_unique<history::Resolution>(std::move(*resolution));
}

// Most reports repeat an earlier one's crash. Sharing its key saves memory, and comparisons later.
std::shared_ptr<const history::CrashKey> Examiner::shared_key(const Diagnosis& diagnosis) {
  history::CrashKey key = history::crash_key(diagnosis, book_);
  auto& shared = keys_[fmt::format("{} {} {} {}", diagnosis.fingerprint, key.cause, key.common, join(key.sites, "\n"))];
  if (!shared) shared = std::make_shared<const history::CrashKey>(std::move(key));
  return shared;
}

void Examiner::describe_setup(const Diagnosis& diagnosis, Report& report) const {
  constexpr std::size_t max_value_bytes = 80;
  auto& facets = report.facets;
  for (std::size_t facet = framework_version; facet < host; ++facet) {
    const auto fact = diagnosis.facts.find(facet_names.at(facet).key);
    if (fact == diagnosis.facts.end()) continue;
    const std::string& value = fact->second.value;
    facets.at(facet) =
        is_plain_version(value) ? value : shown(facet == gpu ? card_name(value) : value, max_value_bytes);
  }
  if (const FrameworkRule* rule = find_rule(book_.frameworks, diagnosis.framework)) facets[framework] = rule->name;
  if (facets[framework].empty() && !diagnosis.layers.empty()) facets[framework] = diagnosis.layers[0].name;
  if (!facets[framework_version].empty()) facets[framework_version].insert(0, facets[framework] + " ");
  // Redacted host names are left out, since different hosts could look the same.
  if (!diagnosis.origin) return;
  const std::string& name = diagnosis.site.host.empty() ? diagnosis.origin->host : diagnosis.site.host;
  if (!name.empty() && shown(name, max_value_bytes) == name) facets[host] = name;
}

void Examiner::read_surroundings(const Submission& submission, const Diagnosis& diagnosis, Report& report) const {
  const Event& origin = *diagnosis.origin;
  const bool dated = report.heading.date && report.heading.date->source != "file";
  if (dated && detail_ == Detail::summary) return;

  Lines lines = lines_of(submission, origin.file, origin.line - reach, origin.line + reach);
  lines.text = without_terminal_codes(std::move(lines.text));
  if (const auto time = dated ? std::nullopt : time_near(lines, origin.line)) report.heading.date = Date{*time, "log"};
  if (detail_ == Detail::page) {
    // A private key is recognized by its first line, which may be above those that are shown.
    if (contains(lines.text, "PRIVATE KEY")) lines.text = redacted(lines.text);
    report.excerpt = narrow(lines, origin.line - shown_before, origin.line + shown_after);
    report.excerpt.text = redacted(report.excerpt.text);
    report.excerpt.text = tidy_lines(report.excerpt, origin.line, report.message);
  }
  if (detail_ == Detail::sample) {
    const Signature* signature = find_rule(book_.signatures, diagnosis.signature);
    if (report.cause == unrecognized || (signature != nullptr && signature->generic))
      report.sample =
          std::make_unique<ErrorSample>(ErrorSample{origin, diagnosis.signature, diagnosis.key_frame, lines});
  }
}

Report Examiner::examine(const Submission& submission) {
  spool_prefix_ = submission.spool ? submission.spool->folder() : "";
  if (submission.spool && !submission.heading.name.starts_with('/')) spool_prefix_ += '/';
  std::vector<std::pair<std::string, std::string_view>> texts;
  texts.reserve(submission.texts.size());
  for (const Text& text : submission.texts) texts.emplace_back(text.name, text.content);
  Findings findings = submission.read_job        ? submission.read_job(matcher_)
                      : submission.paths.empty() ? collect_texts(texts, matcher_)
                                                 : collect(submission.paths, matcher_);
  const checkfail::Result result = diagnose(book_, findings);
  const Diagnosis& diagnosis = result.diagnosis;
  Report report{.heading = heading_of(submission.heading)};
  for (const std::string& note : submission.notes) report.notes.push_back(shown(note));
  describe_cause(diagnosis, report);
  describe_setup(diagnosis, report);
  if (submission.suspect_node) report.facets[host] = submission.suspect_node(*result.analysis, diagnosis);
  if (diagnosis.origin) {
    describe_origin(diagnosis, report);
    describe_event(diagnosis, report);
    report.key = shared_key(diagnosis);
    if (submission.closed_issue) describe_closure(*submission.closed_issue, report);
    read_surroundings(submission, diagnosis, report);
  }
  for (const std::string& note : diagnosis.notes) report.notes.push_back(shown(note));
  return report;
}

}  // namespace checkfail::triage
