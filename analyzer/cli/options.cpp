#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include "cli/help.h"
#include "model/error.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace po = boost::program_options;

constexpr int default_probe_seconds = 30;

// Without `--`, the command's own flags would be taken for checkfail's.
void check_separator(const std::vector<std::string>& arguments, const po::options_description& known) {
  const auto is_flag = [](const std::string& word) { return word.size() > 1 && word[0] == '-'; };
  const auto next_word = [&](auto at) {
    for (; at < arguments.end() && is_flag(*at) && *at != "--"; ++at) {
      const auto* flag = at->starts_with("--") ? known.find_nothrow(at->substr(2), false) : nullptr;
      if (flag != nullptr && flag->semantic()->min_tokens() > 0 && at + 1 != arguments.end()) ++at;
    }
    return at;
  };
  const auto subcommand = next_word(arguments.begin());
  if (subcommand == arguments.end() || *subcommand != "run") return;
  const auto command = next_word(subcommand + 1);
  if (std::find(command, arguments.end(), "--") != arguments.end() || std::none_of(command, arguments.end(), is_flag))
    return;
  std::vector<std::string> words{"checkfail"};
  for (auto word = arguments.begin(); word != arguments.end(); ++word)
    words.push_back((word == command ? "-- " : "") + shell_quote(*word));
  throw Error("put -- before the command, so that its options reach it: " + join(words, " "));
}

po::variables_map read_flags(const std::vector<std::string>& arguments, std::vector<std::string>& words) {
  const po::options_description known = all_flags();
  check_separator(arguments, known);
  try {
    // Without guessing, a flag added later cannot change what an abbreviation in someone's script means.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed = po::command_line_parser(arguments).options(known).style(style).run();
    words = po::collect_unrecognized(parsed.options, po::include_positional);
    po::variables_map values;
    po::store(parsed, values);
    return values;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& flag : known.options()) names.push_back("--" + flag->long_name());
    const std::string given = error.get_option_name();
    const std::string hint = suggestion(given.substr(0, given.find('=')), names);
    throw Error(fmt::format("unknown option '{}'{}", given, hint.empty() ? "; see `checkfail --help`" : hint));
  } catch (const po::error& error) {
    throw Error(std::string(error.what()) + "; see `checkfail --help`");
  }
}

int whole_number(const std::string& flag, const std::string& text, std::int64_t lowest, std::int64_t highest) {
  const auto number = to_integer(text);
  if (!number || *number < lowest || *number > highest) {
    throw Error(fmt::format("--{} '{}': specify an integer from {} to {}", flag, text, lowest, highest));
  }
  return static_cast<int>(*number);
}

OutputFormat format_named(const std::string& name, const std::string& command, bool samples) {
  const bool triage = command == "triage";
  const bool probe = command == "probe" || samples;
  if (name == "text") return OutputFormat::text;
  if (name == "markdown") return OutputFormat::markdown;
  if (name == "json") return OutputFormat::json;
  if (triage && name == "csv") return OutputFormat::csv;
  if (triage && name == "html") return OutputFormat::html;
  if (probe && name == "jsonl") return OutputFormat::jsonl;
  const bool crash = !probe && (command == "run" || std::ranges::count(subcommands(), command) == 0);
  if (crash && name == "github") return OutputFormat::github;
  throw Error(fmt::format("--format '{}': specify {}", name,
                          triage  ? "text, markdown, json, csv or html"
                          : probe ? "text, markdown, json or jsonl"
                          : crash ? "text, markdown, json or github"
                                  : "text, markdown or json"));
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  const po::variables_map values = read_flags(arguments, options.words);
  const auto has = [&](const char* name) { return values.count(name) > 0; };
  const auto text = [&](const char* name, const std::string& otherwise = "") {
    if (has(name) && values[name].as<std::string>().empty())
      throw Error(std::string("--") + name + " has an empty value; specify one");
    return has(name) ? values[name].as<std::string>() : otherwise;
  };
  const std::string command = options.words.empty() ? "" : options.words[0];
  for (const auto& [flag, owner] : {std::pair("passive", "probe"),
                                    {"stall", "run"},
                                    {"stall-kill", "run"},
                                    {"retry-status", "run"},
                                    {"jobs", "triage"},
                                    {"baseline", "triage"},
                                    {"since", "triage"},
                                    {"all-users", "triage"},
                                    {"no-redact", "triage"}}) {
    if (has(flag) && command != owner && !has("help"))
      throw Error(fmt::format("{}{} belongs to `checkfail {}`; see `checkfail --help`", "--", flag, owner));
  }
  for (const char* flag : {"slurm", "nodes"}) {
    if (has(flag) && command != "probe" && command != "triage" && !has("help"))
      throw Error(
          fmt::format("--{} belongs to `checkfail probe` and `checkfail triage`; see `checkfail --help`", flag));
  }
  options.slurm_job = text("slurm-job");
  if (!options.slurm_job.empty() && (command == "probe" || command == "run" || command == "mcp"))
    throw Error("--slurm-job cannot be used with `checkfail " + command + "`; leave one out");
  options.format =
      format_named(text("format", "text"), command, has("pid") || (has("slurm-job") && command != "triage"));
  options.pid = has("pid") ? whole_number("pid", text("pid"), 1, 1 << 22) : 0;
  if (has("pid") && (!command.empty() || has("slurm-job") || has("tee")))
    throw Error("--pid diagnoses a live process by itself; leave out files, subcommands, --slurm-job and --tee");
  options.stall = std::chrono::seconds(has("stall") ? whole_number("stall", text("stall"), 1, 1000000) : 0);
  options.stall_kill = has("stall-kill");
  if (has("stall-kill") && !has("stall")) throw Error("--stall-kill needs --stall SECONDS");
  options.retry_status = has("retry-status") ? whole_number("retry-status", text("retry-status"), 1, 255) : 0;
  options.nodes = text("nodes");
  options.jobs = has("jobs") ? whole_number("jobs", text("jobs"), 1, 1024) : 0;
  options.baseline = text("baseline");
  options.since = text("since");
  options.all_users = has("all-users");
  options.no_redact = has("no-redact");
  options.slurm = has("slurm");
  options.passive = has("passive");
  if (has("rules")) options.rule_folders = values["rules"].as<std::vector<std::string>>();
  options.python = text("python");
  options.program = text("program");
  options.via = text("via");
  options.saved_probes = text("probes");
  options.probe_time_limit = std::chrono::seconds(
      whole_number("probe-timeout", text("probe-timeout", std::to_string(default_probe_seconds)), 1, 3600));
  options.status = whole_number("status", text("status", "0"), -255, 255);
  options.probe = has("probe") || has("python") || has("program") || has("via") || (has("try") && command != "run");
  options.no_probe = has("no-probe");
  options.try_fixes = has("try");
  if (options.try_fixes &&
      (options.no_probe || has("probes") || has("slurm") || has("slurm-job") || command == "triage"))
    throw Error(
        "--try installs packages beside the environment that crashed, so it cannot be used with --no-probe, "
        "--probes, --slurm, --slurm-job or triage; leave one out");
  options.tee = has("tee");
  options.exit_code = has("exit-code");
  options.help = has("help");
  options.version = has("version");
  if (has("probe") && options.no_probe) throw Error("--probe and --no-probe contradict each other; pass only one");
  if (options.probe && has("probes"))
    throw Error(
        "--probes reads a saved report, and --probe, --python, --program and --via run the probes; use one or the "
        "other");
  return options;
}

}  // namespace checkfail
