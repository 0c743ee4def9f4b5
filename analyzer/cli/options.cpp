#include "cli/options.h"

#include <fmt/format.h>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>
#include <sstream>

#include "model/error.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace po = boost::program_options;

constexpr int default_probe_seconds = 30;

po::options_description flags() {
  const auto value = [](const char* name) { return po::value<std::string>()->value_name(name); };
  po::options_description all("Options", 100, 70);
  auto add = all.add_options();
  add("format", value("FORMAT"), "text (the default), markdown or json; for triage also csv or html, for probe jsonl");
  add("probe", "it crashed in this environment: run the probes, and let them count");
  add("no-probe", "run no probe");
  add("python", value("PATH"), "it crashed under this interpreter; implies --probe");
  add("program", value("PATH"), "this program crashed; implies --probe");
  add("via", value("PREFIX"), "it crashed behind this command, such as 'docker exec -i NAME'; implies --probe");
  add("probes", value("FILE"),
      "use a report saved by `checkfail probe --format json`; probe: compare the nodes in FILE");
  add("probe-timeout", value("SECONDS"), "the time limit of each probe (default 30); all together get four times that");
  add("rules", po::value<std::vector<std::string>>()->value_name("DIR"), "add the rule files in DIR; may be repeated");
  add("status", value("N"), "the exit status that the program ended with");
  add("tee", "pass standard input on to standard output; report on standard error");
  add("exit-code", "exit with 1 when the log holds a failure");
  add("slurm-job", value("ID"), "diagnose this Slurm job");
  add("slurm", "probe: test every node of the allocation through srun, and compare");
  add("nodes", value("LIST"), "probe --slurm: test these nodes");
  add("passive", "probe: create no CUDA context");
  add("jobs", value("N"), "triage: the number of threads (default: one a core)");
  add("no-redact", "triage: keep secrets, addresses and home folders");
  add("help,h", "show this help");
  add("version", "show the version");
  return all;
}

po::variables_map read_flags(const std::vector<std::string>& arguments, std::vector<std::string>& words) {
  const po::options_description known = flags();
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
    throw Error(fmt::format("--{} '{}': give a whole number from {} to {}", flag, text, lowest, highest));
  }
  return static_cast<int>(*number);
}

OutputFormat format_named(const std::string& name, const std::string& command) {
  const bool triage = command == "triage";
  const bool probe = command == "probe";
  if (name == "text") return OutputFormat::text;
  if (name == "markdown") return OutputFormat::markdown;
  if (name == "json") return OutputFormat::json;
  if (triage && name == "csv") return OutputFormat::csv;
  if (triage && name == "html") return OutputFormat::html;
  if (probe && name == "jsonl") return OutputFormat::jsonl;
  throw Error(fmt::format("--format '{}': give {}", name,
                          triage  ? "text, markdown, json, csv or html"
                          : probe ? "text, markdown, json or jsonl"
                                  : "text, markdown or json"));
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  const po::variables_map values = read_flags(arguments, options.words);
  const auto has = [&](const char* name) { return values.count(name) > 0; };
  const auto text = [&](const char* name, const std::string& otherwise = "") {
    if (has(name) && values[name].as<std::string>().empty())
      throw Error(std::string("--") + name + " has an empty value; give it one");
    return has(name) ? values[name].as<std::string>() : otherwise;
  };
  const std::string command = options.words.empty() ? "" : options.words[0];
  for (const auto& [flag, owner] : {std::pair("slurm", "probe"),
                                    {"nodes", "probe"},
                                    {"passive", "probe"},
                                    {"jobs", "triage"},
                                    {"no-redact", "triage"}}) {
    if (has(flag) && command != owner && !has("help"))
      throw Error(fmt::format("{}{} belongs to `checkfail {}`; see `checkfail --help`", "--", flag, owner));
  }
  options.slurm_job = text("slurm-job");
  if (!options.slurm_job.empty() && (command == "probe" || command == "triage" || command == "run"))
    throw Error("--slurm-job does not go with `checkfail " + command + "`; leave one out");
  options.format = format_named(text("format", "text"), command);
  options.nodes = text("nodes");
  options.jobs = has("jobs") ? whole_number("jobs", text("jobs"), 1, 1024) : 0;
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
  options.probe = has("probe") || has("python") || has("program") || has("via");
  options.no_probe = has("no-probe");
  options.tee = has("tee");
  options.exit_code = has("exit-code");
  options.help = has("help");
  options.version = has("version");
  if (has("probe") && options.no_probe) throw Error("--probe and --no-probe contradict each other; give one");
  if (options.probe && has("probes"))
    throw Error(
        "--probes reads a saved report, and --probe, --python, --program and --via run the probes; give one kind");
  return options;
}

std::string help_text() {
  std::ostringstream text;
  text << "checkfail finds the error that came first in an ML crash log, says why it happened, and what to do.\n\n"
          "Usage:\n"
          "  checkfail [FILE...]           diagnose one crash; no FILE, or -, reads standard input\n"
          "  checkfail run -- COMMAND...   run a command, and diagnose it if it fails\n"
          "  checkfail probe [ID...]       test this environment, without a log\n"
          "  checkfail probe --slurm       test every node of a Slurm allocation, and compare\n"
          "  checkfail --slurm-job ID      diagnose a Slurm job, and name the node to look at\n"
          "  checkfail triage PATH...      group many reports by cause\n"
          "  checkfail explain ID          show a cause, signature or probe in full\n"
          "  checkfail rules list          list the causes, signatures and probes\n"
          "  checkfail rules check [DIR]   check the rules, and run their examples\n"
          "  checkfail rules draft LOG...  draft a signature for an unrecognized error\n\n"
       << flags()
       << "\nExamples:\n"
          "  python train.py 2>&1 | checkfail --tee\n"
          "  checkfail --format json logs/\n\n"
          "Exit status: 0 when the analysis ran; with --exit-code, 1 for a failure; 2 when checkfail could not do its "
          "job.\n";
  return text.str();
}

}  // namespace checkfail
