#include "bot/log.h"

#include <vector>

#include "report/console.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

std::vector<std::string>& secrets() {
  static std::vector<std::string> all;
  return all;
}

}  // namespace

void never_log(std::string secret) {
  if (!secret.empty()) secrets().push_back(std::move(secret));
}

std::string loggable(std::string_view text) {
  // The CI runner recognizes its legacy command syntax anywhere in a line.
  static const Pattern runner_command(R"(##\[)");
  constexpr std::string_view mask = "[secret]";
  std::string line(text);
  for (const std::string& secret : secrets()) {
    for (std::size_t at = line.find(secret); at != std::string::npos; at = line.find(secret, at + mask.size()))
      line.replace(at, secret.size(), mask);
  }
  return runner_command.replace_all(collapse_space(line), "## [");
}

void log(std::string_view text) {
  print_error("checkfail-bot: " + loggable(text) + "\n");
}

}  // namespace checkfail::bot
