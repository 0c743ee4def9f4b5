#include "parse/format.h"

#include "parse/formats/shell_translations.h"
#include "text/strings.h"

namespace checkfail {
namespace {

void name_translated_signal(Event& event) {
  if (event.kind != EventKind::notice || !event.signal.empty()) return;
  std::size_t longest = 0;  // One language's word can be the start of another's.
  for (const auto& [text, signal] : translated_signals) {
    if (text.size() <= longest || !contains(event.message, text)) continue;
    event.signal = signal;
    longest = text.size();
  }
}

}  // namespace

// What a shell, an IDE or a build tool reports about a command that died.
Format shell_format() {
  std::vector<std::string> descriptions{"Segmentation fault",
                                        "Aborted",
                                        "Abort trap",
                                        "Killed",
                                        "Terminated",
                                        "Bus error",
                                        "Illegal instruction",
                                        "Floating point exception",
                                        "Trace/breakpoint trap",
                                        "File size limit exceeded",
                                        "CPU time limit exceeded",
                                        "Hangup"};
  std::vector<std::string> translated;
  translated.reserve(translated_signals.size());
  for (const auto& translation : translated_signals) translated.emplace_back(translation.first);
  const std::string description = "(?P<signal>" + join(descriptions, "|") + ")";
  std::vector<std::string> triggers = descriptions;
  triggers.insert(triggers.end(), translated_not_found.begin(), translated_not_found.end());
  triggers.insert(triggers.end(), translated.begin(), translated.end());
  triggers.insert(triggers.end(),
                  {"core dumped", "exit code", "exit status", "zsh: ", "] Error ", " killed  ", " abort  ",
                   "segmentation fault", "command not found", "ernel died", "ernel crashed", "session crashed"});
  return {
      .name = "shell",
      .triggers = triggers,
      .line_starts =
          {R"((?:\S+: line \d+: +\d+ )?(?:Aborted|Segmentation fault|Bus error|Illegal instruction|Floating point exception) +\(core dumped\))"},
      .openings =
          {
              {R"(^\s*)" + description + R"((?:: \d+)?\s*(?:$|\(|（))", EventKind::notice},
              {R"(line ?\d+: *(?P<pid>\d+) +(?P<message>)" + description + ")", EventKind::notice},
              {R"(^\[\d+\][+-]? +(?:(?P<pid>\d+) )?(?P<message>(?i:)" + description +
                   R"(|(?P<signal>abort|illegal hardware instruction))\b))",
               EventKind::notice},
              {R"((?:/s|/it)[^\]]*\] ?(?P<message>)" + description + R"()\s*(?:$|\())",
               EventKind::notice},  // After a progress bar.
              // In another language: alone, or after the script's line or the job's number, and then the pid.
              {R"((?:^\s*|\d[^\s\d]* ?[^\s\d]*(?::|：) *(?P<pid>\d+) +|^\[\d+\][+-]? +(?:\d+ )?|(?:/s|/it)[^\]]*\] ?)(?P<message>\Q)" +
                   join(translated, R"(\E|\Q)") + R"(\E)(?:\s*$|\s*\(|\s*（| {2}))",
               EventKind::notice},
              {R"(^zsh: (?P<signal>segmentation fault|abort|killed|bus error|illegal hardware instruction|terminated))",
               EventKind::notice},
              {R"(Process (?:finished|completed) with exit code (?P<code>-?[1-9]\d*))", EventKind::notice},
              {R"(^g?make(?:\[\d+\])?: \*\*\* .*(?:Error (?P<code>\d+)|)" + description + ")", EventKind::notice},
              {R"(^\S+: (?:line \d+: )?\S+: command not found)", EventKind::error},
              {R"(^\S+(?::|：).{1,200}(?:: |：))" + ("(?:" + join(translated_not_found, "|") + ")"), EventKind::error},
              {R"((?:The )?[Kk]ernel (?:died|crashed while executing)|Your session crashed)", EventKind::notice},
          },
      .finish = name_translated_signal,
  };
}

}  // namespace checkfail
