#include <array>
#include "parse/format.h"

#include "text/strings.h"

namespace checkfail {
namespace {

// glibc's translations of the descriptions that matter most.
constexpr std::array<std::pair<std::string_view, std::string_view>, 22> translations{{
    {"段错误", "SIGSEGV"},
    {"Speicherzugriffsfehler", "SIGSEGV"},
    {"Erreur de segmentation", "SIGSEGV"},
    {"Violación de segmento", "SIGSEGV"},
    {"Falha de segmentação", "SIGSEGV"},
    {"Ошибка сегментирования", "SIGSEGV"},
    {"세그멘테이션 오류", "SIGSEGV"},
    {"已放弃", "SIGABRT"},
    {"已中止", "SIGABRT"},
    {"Abgebrochen", "SIGABRT"},
    {"Abortado", "SIGABRT"},
    {"Аварийный останов", "SIGABRT"},
    {"중지됨", "SIGABRT"},
    {"已杀死", "SIGKILL"},
    {"Getötet", "SIGKILL"},
    {"Processus arrêté", "SIGKILL"},
    {"Убито", "SIGKILL"},
    {"強制終了", "SIGKILL"},
    {"죽었음", "SIGKILL"},
    {"非法指令", "SIGILL"},
    {"总线错误", "SIGBUS"},
    {"浮点数例外", "SIGFPE"},
}};

void name_translated_signal(Event& event) {
  if (event.kind != EventKind::notice || !event.signal.empty()) return;
  for (const auto& [text, signal] : translations) {
    if (contains(event.message, text)) event.signal = signal;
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
  for (const auto& translation : translations) descriptions.emplace_back(translation.first);
  const std::string description = "(?P<signal>" + join(descriptions, "|") + ")";
  std::vector<std::string> triggers = descriptions;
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
              {R"((?:(?:line|Zeile|ligne|行) ?\d+(?::|：)|\d+ 行(?::|：)) *(?P<pid>\d+) +(?P<message>)" + description +
                   ")",
               EventKind::notice},
              {R"(^\[\d+\][+-]? +(?:(?P<pid>\d+) )?(?P<message>(?i:)" + description +
                   R"(|(?P<signal>abort|illegal hardware instruction))\b))",
               EventKind::notice},
              {R"((?:/s|/it)[^\]]*\] ?(?P<message>)" + description + R"()\s*(?:$|\())",
               EventKind::notice},  // After a progress bar.
              {R"(^zsh: (?P<signal>segmentation fault|abort|killed|bus error|illegal hardware instruction|terminated))",
               EventKind::notice},
              {R"(Process (?:finished|completed) with exit code (?P<code>-?[1-9]\d*))", EventKind::notice},
              {R"(^g?make(?:\[\d+\])?: \*\*\* .*(?:Error (?P<code>\d+)|)" + description + ")", EventKind::notice},
              {R"(^\S+: (?:line \d+: )?\S+: command not found)", EventKind::error},
              {R"((?:The )?[Kk]ernel (?:died|crashed while executing)|Your session crashed)", EventKind::notice},
          },
      .finish = name_translated_signal,
  };
}

}  // namespace checkfail
