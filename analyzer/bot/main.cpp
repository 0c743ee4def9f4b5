#include <csignal>
#include <cstdlib>

#include "bot/answer/responder.h"
#include "bot/commands.h"
#include "bot/log.h"
#include "bot/reading.h"
#include "report/console.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

std::string default_repository(const Options& options) {
  const char* runners = std::getenv("GITHUB_REPOSITORY");
  return options.repositories.size() == 1 ? options.repositories[0] : runners != nullptr ? runners : "";
}

// An issue URL must be on the configured tracker, since that is where the token is sent.
IssueId issue_named(const Options& options) {
  static const Pattern form(R"(^(?:([^#]+)(?:#|/issues/)|#?)(\d{1,9})(?:[/#?].*)?$)");
  const std::string site = options.connection.site.text() + "/";
  std::string_view text = options.operand;
  if (text.starts_with(site)) text.remove_prefix(site.size());
  if (contains(text, "://"))
    throw Error("that issue is not on " + site + "; specify its tracker with --url and --tracker");
  const Match match = form.find(text);
  IssueId id;
  if (match) id = {match[1].empty() ? default_repository(options) : std::string(match[1]), *to_integer(match[2])};
  if (!is_repository_name(id.repository))
    throw Error("show needs an issue: its URL, OWNER/NAME#12, or a number with --repo");
  return id;
}

// After a lost reply, only rereading the issue shows whether the write happened, so the whole job is retried.
void handle(Tracker& tracker, const Options& options, Shutdown& shutdown) {
  constexpr int max_attempts = 3;
  if (options.operand.empty()) throw Error("handle needs an event: pass its JSON file, or set GITHUB_EVENT_PATH");
  const Delivery delivery = read_event(read_whole(options.operand, "the event"), options.repositories);
  if (!delivery.job) return log("the event is ignored: " + delivery.ignored);
  Responder responder(tracker, options);
  for (int tries = 1;; ++tries) {
    try {
      return responder.respond(*delivery.job);
    } catch (const TrackerError& error) {
      if (error.kind != TrackerError::Kind::passing || tries == max_attempts) throw;
      log(delivery.job->issue.text() + ": will retry: " + error.what());
      shutdown.sleep_until(Clock::now() + std::chrono::seconds(tries));
    }
  }
}

void run(const Options& options) {
  if (options.help || options.version)
    return print(options.help ? help_text(options.command) : "checkfail-bot " CHECKFAIL_VERSION "\n");
  Shutdown shutdown;
  const std::unique_ptr<Tracker> tracker = (options.gitea ? open_gitea : open_github)(options.connection, shutdown);
  if (options.command == "handle") return handle(*tracker, options, shutdown);
  if (options.command == "serve") return serve(*tracker, options, shutdown);
  if (options.command == "show") return Responder(*tracker, options).show(issue_named(options));
  const std::string repository = options.operand.empty() ? default_repository(options) : options.operand;
  if (!is_repository_name(repository)) throw Error("export needs a repository, as OWNER/NAME");
  export_issues(*tracker, repository, options);
}

}  // namespace
}  // namespace checkfail::bot

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    checkfail::bot::run(checkfail::bot::parse_options({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    checkfail::bot::log(error.what());
    return 2;
  }
}
