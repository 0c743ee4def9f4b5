#include "parse/routine.h"

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {

bool is_progress(std::string_view body) {
  static const Pattern progress(
      R"re((?i)(?:^|[\s\[|{'"(])(?:epoch|step|iter|iteration|global_step|pass)['"]?[\s:=#\[]+\d|\bloss['"]?[\s:=]+\d|\d+%\s?\||\d(?:it/s|s/it))re");
  // Apart, so that the answer above holds for any digits.
  static const Pattern served(R"((?i)HTTP/1\.[01]" 200)");
  return progress.in(body) || (contains(body, "\" 200") && served.in(body));
}

bool is_finish(std::string_view body) {
  static const Pattern finish(
      R"((?i)\b(?:training|optimization|evaluation|inference|export|conversion|job|run|all)(?: is| has| was)? (?:finished|completed?|done|succeeded)\b|)"
      R"(\b(?:finished|completed|done) training|(?:finished|completed|exits|exited) successfully|finished with exit code 0\b|^&&&& PASSED|startup complete)");
  // "Job finished with exit code 1", and Open MPI's "Local abort before MPI_INIT completed successfully".
  static const Pattern failure(
      R"((?i)\b(?:code|status|rc|exit|returncode|signal)[ :=(]+-?0*[1-9]|\bwith (?:an? |[1-9]\d* )?(?:error|failure|exception)|)"
      R"(\b(?:abort|abnormal|unsuccessful|not (?:finished|completed|exited))|(?:^|[^0] |\()failed\b(?:[^:=]|$))");
  return finish.in(body) && !failure.in(body);
}

bool announces_recovery(std::string_view body) {
  static const Pattern recovery(
      R"((?i)\b(?:retrying|will retry|will be retried|falling back|fall(?:s|ing)? ?back to|trying again|skipping|ignoring|continuing)\b)");
  return recovery.in(body);
}

bool is_prose(std::string_view text) {
  static const Pattern person(
      R"((?:^|\s)(?:[Ii](?:'m|'ve|’m|’ve)? (?:am|was|have|had|get|got|try|tried|run|ran|use|used|meet|met|see|saw|keep|want|do|did|can|also|just|still|found|think|\w+ing)\b|[Mm]y \w|[Aa]nyone|[Tt]hanks)|我)");
  return person.in(text);
}

bool is_prompt(std::string_view text) {
  static const Pattern prompt(
      R"(^(?:\([\w./-]+\) ?)*(?:\$ |>>> |\[?[\w.-]+@[\w.-]+[: ].*[$#](?: |$)|(?:PS )?[A-Z]:\\[^>]*>|In \[\d+\]: ))");
  return prompt.in(text);
}

bool is_source_code(std::string_view body) {
  static const Pattern code(
      R"(^\s*(?:(?:raise|return|except|assert|if|elif|for|with|from|import|class|def|await|yield) |[\w.\[\], ]+ [-+*]?= |[\w.]+\(|-*>? *\d+(?: |$)|│|❱|└))");
  return code.in(body);
}

}  // namespace checkfail
