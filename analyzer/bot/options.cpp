#include "bot/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <cstdlib>
#include <sstream>

#include "bot/log.h"
#include "bot/reading.h"
#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

namespace po = boost::program_options;
using Texts = std::vector<std::string>;

// Returns the options of one subcommand, or all options if `command` is not a subcommand.
po::options_description flags(const std::string& command = "") {
  const auto one = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const auto many = [](const char* name) { return po::value<Texts>()->value_name(name); };
  po::options_description all("Options", 80, 50);
  auto add = all.add_options();
  add("tracker", one("KIND"), "github (the default) or gitea");
  add("url", one("URL"), "the tracker's web URL (default https://github.com)");
  add("repo", many("OWNER/NAME"), "the repository; for handle and serve, the only ones to work on");
  add("token-file", one("FILE"), "read the token from FILE instead of CHECKFAIL_TOKEN");
  add("login", one("NAME"), "the token's account, if the tracker does not report it (NAME[bot] for an app)");
  add("dry-run", "change nothing; print what would be done");
  add("config", one("FILE"), "use these settings instead of the repository's .checkfail-bot.toml");
  add("rules", many("DIR"), "add the rule files in DIR to the repository's .checkfail/");
  add("about", one("URL"), "the checkfail page that comments link to");
  add("attachment-host", many("URL"), "an additional host that serves the tracker's attachments");
  add("write-pause", one("SECONDS"), "delay between writes (default 1 for GitHub, 0 for Gitea)");
  add("patience", one("SECONDS"), "the longest wait for a rate limit to end (default 300; serve, export: 3700)");
  const bool every = command != "handle" && command != "serve" && command != "show" && command != "export";
  if (every || command == "serve") {
    add("listen", one("HOST:PORT"), "serve: default 127.0.0.1:8377");
    add("secret-file", one("FILE"), "serve: read the webhook's secret from FILE instead of CHECKFAIL_WEBHOOK_SECRET");
    add("state", one("DIR"), "serve: queue directory (default ~/.local/state/checkfail-bot)");
  }
  if (every || command == "export") {
    add("limit", one("N"), "export: only the newest N issues");
    add("no-attachments", "export: do not download attachments");
  }
  add("help,h", "show this help");
  add("version", "show the version");
  return all;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

class Given {
 public:
  explicit Given(const Texts& arguments) {
    try {
      const po::options_description known = flags();
      const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
      const po::parsed_options parsed = po::command_line_parser(arguments).options(known).style(style).run();
      words_ = po::collect_unrecognized(parsed.options, po::include_positional);
      po::store(parsed, values_);
    } catch (const po::unknown_option& error) {
      // Omit the option's value, which may be a token.
      const std::string name = error.get_option_name();
      throw Error("unknown option '" + name.substr(0, name.find('=')) + "'; see `checkfail-bot --help`");
    } catch (const po::error& error) {
      throw Error(std::string(error.what()) + "; see `checkfail-bot --help`");
    }
  }

  const Texts& words() const { return words_; }
  bool has(const char* flag) const { return values_.count(flag) > 0; }
  Texts texts(const char* flag) const { return has(flag) ? values_[flag].as<Texts>() : Texts(); }
  std::string text(const char* flag, const std::string& otherwise = "") const {
    return has(flag) ? values_[flag].as<std::string>() : otherwise;
  }

  std::int64_t number(const char* flag, std::int64_t lowest, std::int64_t otherwise) const {
    const std::optional<std::int64_t> value = to_integer(text(flag));
    if (has(flag) && (!value || *value < lowest || *value > 1000000))
      throw Error(fmt::format("{}{}: specify a whole number from {} to 1000000", "--", flag, lowest));
    return value.value_or(otherwise);
  }

  std::string secret(const char* flag, const char* name) const {
    std::string value(trim(has(flag) ? read_whole(text(flag), std::string("--") + flag) : variable(name)));
    never_log(value);
    return value;
  }

 private:
  Texts words_;
  po::variables_map values_;
};

Url site_of(const std::string& flag, const std::string& text) {
  std::optional<Url> url = parse_url(text);
  if (!url || !url->query.empty())
    throw Error(flag + ": specify a URL such as https://git.example.org, without a user or a query");
  while (url->path.ends_with('/')) url->path.pop_back();
  return *url;
}

void read_connection(const Given& given, Options& options) {
  const std::string kind = given.text("tracker", variable("GITEA_ACTIONS") == "true" ? "gitea" : "github");
  if (kind != "github" && kind != "gitea") throw Error("--tracker '" + kind + "': specify github or gitea");
  options.gitea = kind == "gitea";
  // In a workflow the runner provides the server URL, which is valid only for the runner's own kind of tracker.
  const bool runners_kind = options.gitea == (variable("GITEA_ACTIONS") == "true");
  std::string url = given.text("url", runners_kind ? variable("GITHUB_SERVER_URL") : "");
  if (url.empty() && options.gitea) throw Error("--tracker gitea needs --url, such as https://git.example.org");

  Connection& connection = options.connection;
  connection.site = site_of("--url", url.empty() ? "https://github.com" : url);
  connection.token = given.secret("token-file", "CHECKFAIL_TOKEN");
  if (!std::all_of(connection.token.begin(), connection.token.end(), [](char c) { return c > ' ' && c <= '~'; }))
    throw Error("the token contains a space, a line break or a non-ASCII character; pass only the token");
  connection.login = given.text("login");
  for (const std::string& host : given.texts("attachment-host"))
    connection.attachment_origins.push_back(site_of("--attachment-host", host).origin);
  if (given.has("write-pause")) connection.write_pause = std::chrono::seconds(given.number("write-pause", 0, 0));
  const bool long_running = options.command == "serve" || options.command == "export";
  connection.patience = std::chrono::seconds(given.number("patience", 0, long_running ? 3700 : 300));
}

void read_server(const Given& given, Options& options) {
  static const Pattern address(R"(^(?:\[([^\]]+)\]|([^:]+)):(\d{1,5})$)");
  if (const std::string text = given.text("listen"); given.has("listen")) {
    const Match match = address.find(text);
    options.listen_port = match ? static_cast<int>(to_integer(match[3]).value_or(-1)) : -1;
    if (options.listen_port < 0 || options.listen_port > 65535)
      throw Error("--listen '" + text + "': specify a host and a port, such as 127.0.0.1:8377 or [::]:8377");
    options.listen_host = match[1].empty() ? match[2] : match[1];
  }
  options.secret = given.secret("secret-file", "CHECKFAIL_WEBHOOK_SECRET");
  if (options.secret.empty())
    throw Error("serve needs the webhook's secret; set CHECKFAIL_WEBHOOK_SECRET or pass --secret-file");
  std::string base = variable("XDG_STATE_HOME");
  if (base.empty() && !variable("HOME").empty()) base = variable("HOME") + "/.local/state";
  options.state = given.text("state", base.empty() ? "" : base + "/checkfail-bot");
  if (options.state.empty()) throw Error("serve needs a directory for its delivery queue; pass --state");
}

}  // namespace

Options parse_options(const Texts& arguments) {
  const Given given(arguments);
  Options options{.help = given.has("help"), .version = given.has("version")};
  if (!given.words().empty()) options.command = given.words()[0];
  if (options.help || options.version) return options;
  const Texts commands{"handle", "serve", "show", "export"};
  const Texts& words = given.words();
  if (words.empty()) throw Error("specify a command: " + join(commands, ", ") + "; see `checkfail-bot --help`");
  if (std::find(commands.begin(), commands.end(), words[0]) == commands.end())
    throw Error(fmt::format("unknown command '{}'; the commands are {}", words[0], join(commands, ", ")));
  if (words.size() > (options.command == "serve" ? 1U : 2U))
    throw Error("too many operands for " + words[0] + "; see `checkfail-bot --help`");
  if (words.size() == 2) options.operand = words[1];
  if (options.command == "handle" && options.operand.empty()) options.operand = variable("GITHUB_EVENT_PATH");
  for (const auto& [flag, command] : {std::pair{"listen", "serve"},
                                      {"secret-file", "serve"},
                                      {"state", "serve"},
                                      {"limit", "export"},
                                      {"no-attachments", "export"}}) {
    if (given.has(flag) && options.command != command)
      throw Error(fmt::format("{}{} is only for {}", "--", flag, command));
  }

  read_connection(given, options);
  if (options.command == "serve") read_server(given, options);
  options.repositories = given.texts("repo");
  for (const std::string& name : options.repositories) {
    if (!is_repository_name(name)) throw Error("--repo '" + name + "': specify it as OWNER/NAME");
  }
  options.config = given.text("config");
  options.rule_folders = given.texts("rules");
  if (given.has("about")) options.about = site_of("--about", given.text("about")).text();
  options.dry_run = given.has("dry-run");
  options.limit = given.number("limit", 1, 0);
  options.attachments = !given.has("no-attachments");
  if ((options.command == "handle" || options.command == "serve") && !options.dry_run &&
      options.connection.token.empty())
    throw Error(options.command +
                " needs a token with write access to issues; set CHECKFAIL_TOKEN or pass --token-file");
  return options;
}

std::string help_text(const std::string& command) {
  static const std::vector<std::pair<std::string, std::string>> usages{
      {"handle",
       "handle [EVENT]     act on one event: a JSON file, - for standard\n"
       "                                   input, or by default $GITHUB_EVENT_PATH"},
      {"serve", "serve              accept webhooks at /webhook, with /health"},
      {"show", "show ISSUE         print its answer to OWNER/NAME#12 or a URL"},
      {"export", "export OWNER/NAME  write the issues for `checkfail triage`"}};
  const bool is_one = std::ranges::any_of(usages, [&](const auto& usage) { return usage.first == command; });
  std::ostringstream text;
  text << "checkfail-bot answers crash reports on GitHub and Gitea.\n\nUsage:\n";
  for (const auto& [name, usage] : usages) {
    if (!is_one || name == command) text << "  checkfail-bot " << usage << "\n";
  }
  text << "\n" << flags(command) << "\nExit status: 0 on success, even if no comment was posted; 2 on failure.\n";
  return text.str();
}

}  // namespace checkfail::bot
