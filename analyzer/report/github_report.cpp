#include "report/github_report.h"

#include <fmt/format.h>

#include "report/headline.h"
#include "report/redaction.h"
#include "report/text_report.h"
#include "report/wording.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_annotations = 10;         // GitHub shows no more of one step's errors.
constexpr std::size_t max_annotation_bytes = 4000;  // The runner cuts a message at 4,096 characters.

// The runner takes "::" after any leading white space for a command, and "##[" anywhere in a line.
std::string without_commands(std::string_view text) {
  static const Pattern current(R"((?m)^([^!-~\n]*):(:))");
  static const Pattern older(R"(##\[)");
  return older.replace_all(current.replace_all(printable(redact_clipped(text)), R"(\1: \2)"), "## [");
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : without_commands(text))
    result += special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", int{c});
  return result;
}

std::string annotation_text(const Diagnosis& diagnosis) {
  constexpr std::size_t max_named = 5;
  std::vector<std::string> lines{headline_of(diagnosis).text()};
  if (!diagnosis.tests.empty()) lines.push_back("failed: " + join(some_tests(diagnosis, max_named), ", "));
  if (const Cause* cause = leading_cause(diagnosis)) {
    if (cause->confidence == Confidence::possible) lines.push_back("maybe: " + title_of(*cause));
    if (!cause->fixes.empty()) {
      const Fix& fix = cause->fixes[0];
      lines.push_back("fix: " + fix.text);
      if (!fix.warning.empty()) lines.push_back("warning: " + fix.warning);
      if (!fix.command.empty()) lines.push_back(redact_command(fix.command).text);
    }
  }
  return clip(redact_clipped(join(lines, "\n")), max_annotation_bytes);
}

std::string annotation(const Diagnosis& diagnosis, const RepositoryPath& repository_path) {
  constexpr std::string_view in_data = "%\r\n";
  constexpr std::string_view in_property = "%\r\n:,";
  const std::optional<Frame>& frame = diagnosis.user_frame;
  const std::string file = frame && frame->line > 0 ? repository_path(frame->file) : "";
  const std::string place =
      file.empty() ? "" : fmt::format("file={},line={},", escaped(file, in_property), frame->line);
  const Cause* cause = leading_cause(diagnosis);
  const std::string title = "checkfail: " + (cause != nullptr ? cause->id : "unrecognized");
  return fmt::format("::error {}title={}::{}\n", place, escaped(title, in_property),
                     escaped(annotation_text(diagnosis), in_data));
}

}  // namespace

std::string github_log(const Diagnosis& diagnosis, const RepositoryPath& repository_path) {
  // It is redacted after it is laid out, so it is not wrapped: that could part a secret from its name.
  std::string text = "\n" + without_commands(text_report(diagnosis, {.width = 2000}));
  if (diagnosis.origin && diagnosis.groups.empty()) text += annotation(diagnosis, repository_path);
  for (std::size_t i = 0; i < diagnosis.groups.size() && i < max_annotations; ++i)
    text += annotation(diagnosis.groups[i], repository_path);
  return text;
}

std::string github_outputs(const Diagnosis& diagnosis) {
  const Cause* cause = leading_cause(diagnosis);
  return fmt::format("outcome={}\ncause={}\nretry={}\nfingerprint={}\n", name_of(diagnosis.outcome),
                     cause != nullptr ? collapse_space(cause->id) : "", can_retry(diagnosis), diagnosis.fingerprint);
}

}  // namespace checkfail
