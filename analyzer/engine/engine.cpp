#include "engine/engine.h"

#include <fmt/format.h>

#include "collect/collector.h"
#include "diagnose/package_trial.h"
#include "diagnose/trial.h"
#include "engine/test_groups.h"
#include "model/error.h"
#include "packages/computed_tables.h"
#include "probing/evidence.h"
#include "report/headline.h"
#include "report/json_report.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// A malformed pasted probe report must not prevent the diagnosis.
std::optional<ProbeReport> pasted_probes(Findings& findings) {
  try {
    if (!findings.pasted_probes.empty())
      return read_probe_report(findings.pasted_probes, "a probe report in the text was left out");
  } catch (const Error& error) {
    findings.warnings.emplace_back(error.what());
  }
  return std::nullopt;
}

// A saved report lists the versions of a few packages, and nothing of what they require.
Inventory saved_packages(const ProbeReport& report) {
  Values seen = observations_of(report.results);
  Inventory inventory{.pip = seen["packages.installer"]};
  for (const std::string_view word : split(seen["packages.versions"], ' ')) {
    const auto pin = parse_requirement(word);
    if (pin && pin->range.size() == 1) inventory.installed[pin->name] = {pin->name, pin->range[0].text().substr(2)};
  }
  return inventory;
}

// Analyses the findings again with what the environment's packages and variables add, if it is the one that crashed.
void add_environment(std::unique_ptr<Analysis>& analysis, Findings& findings, ProbeSource& source) {
  const Context rules(*analysis->context().book);
  if (source.prober) check_interpreter(source.report, *analysis, source.prober);
  Machine machine{.packages =
                      source.prober ? packages_of_crash(source.report, *analysis, source.prober) : std::nullopt};
  const bool same = source.report.match == EnvironmentMatch::same;
  if (!same && !machine.packages) return;
  if (same) machine.variables = source.variables;
  const Inventory packages = machine.packages ? *machine.packages : saved_packages(source.report);
  if (!packages.pip.empty()) add_package_facts(packages, rules.tables(), findings.facts);
  analysis = std::make_unique<Analysis>(*rules.book, findings, std::move(machine));
}

// Runs, or skips, the probes that the log calls for and the report lacks.
ProbeReport with_wanted_probes(const Analysis& analysis, ProbeReport report, const Prober& prober) {
  std::vector<std::string> ids = analysis.wanted_probes();
  std::erase_if(ids, [&](const std::string& id) { return find_rule(report.results, id) != nullptr; });
  const Context context = analysis.context();
  if (ids.empty() && report.results.empty() && !context.inventory().complete) return {};
  // A probe that can answer for any machine is told whether this is the one that crashed.
  const Prober placed = [&](ProbeRequest request) {
    const ProbeRule* rule = find_rule(context.book->probes, request.id);
    if (rule != nullptr && !rule->anywhere.empty() && report.match != EnvironmentMatch::same) {
      request.arguments["place"] = report.match == EnvironmentMatch::elsewhere ? "elsewhere" : "unknown";
    } else if (report.match == EnvironmentMatch::elsewhere) {
      return ProbeResult{.id = request.id, .detail = report.reason};
    }
    return prober(request);
  };
  const std::vector<ProbeResult> results = run_probes(ids, context, placed);
  report.results.insert(report.results.end(), results.begin(), results.end());
  return report;
}

std::vector<Fix> fixes_for_output(const std::string& output, const Inventory& packages, const Rulebook& book) {
  Findings findings = collect_bytes("<output>", output, make_matcher(book));
  add_package_facts(packages, Context(book).tables(), findings.facts);
  const Diagnosis diagnosis = Analysis(book, findings, {packages}).conclude();
  return leading_cause(diagnosis) != nullptr ? diagnosis.causes[0].fixes : std::vector<Fix>();
}

void try_packages(Diagnosis& diagnosis, const Analysis& analysis, const Overlay& overlay) {
  const Context context = analysis.context();
  std::vector<std::string> notes{
      "--try tested nothing: it needs the Python environment that crashed; name that with --python"};
  if (leading_cause(diagnosis) == nullptr) {
    notes = {"--try had no package fix to test"};
  } else if (context.inventory().complete) {
    const auto rediagnose = [&](const std::string& output, const Inventory& packages) {
      return fixes_for_output(output, packages, *context.book);
    };
    notes = try_package_fixes(diagnosis.causes[0], imports_to_repeat(analysis.last_attempt(), context), context,
                              overlay, rediagnose);
  }
  diagnosis.notes.insert(diagnosis.notes.end(), notes.begin(), notes.end());
}

// Repeated samples are observations of the job itself. Nothing ties saved ones to the run in a log beside them.
ProbeReport account_of_samples(const Event& stall, const Findings& findings) {
  if (stall.file != "<output>" && findings.events.size() > 1) return {};
  ProbeReport report{.environment = {.description = "the running job"}, .match = EnvironmentMatch::same};
  if (!stall.stall.contains("seconds")) return {};
  const std::string& seconds = stall.stall.at("seconds");
  report.results.push_back(
      {"stacks", ProbeStatus::passed, {{"stacks.still_for", seconds}}, "no progress in " + seconds + " s of samples"});
  return report;
}

Diagnosis conclude(const Analysis& analysis, ProbeSource source) {
  if (!source.prober) return analysis.conclude(std::move(source.report));
  const bool searching = source.overlay && analysis.context().inventory().complete;
  Diagnosis diagnosis =
      analysis.conclude(with_wanted_probes(analysis, std::move(source.report), source.prober), searching);
  try_fixes(diagnosis.causes, analysis.context(), source.prober);
  if (source.overlay) try_packages(diagnosis, analysis, source.overlay);
  return diagnosis;
}

Result diagnose_crash(const Rulebook& book, Findings& findings, const Request& request) {
  const std::optional<ProbeReport> pasted = request.use_pasted_probes ? pasted_probes(findings) : std::nullopt;
  auto analysis = std::make_unique<Analysis>(book, findings);
  if (request.add_machine_findings && request.add_machine_findings(*analysis, findings))
    analysis = std::make_unique<Analysis>(book, findings);

  if (const Judgement* origin = analysis->origin(); origin != nullptr && origin->event->kind == EventKind::stall) {
    Diagnosis diagnosis = analysis->conclude(account_of_samples(*origin->event, findings));
    return {.diagnosis = std::move(diagnosis), .analysis = std::move(analysis)};
  }
  ProbeSource source = pasted                ? ProbeSource{.report = *pasted, .saved = true}
                       : request.find_probes ? request.find_probes(*analysis)
                                             : ProbeSource();
  if (source.saved) source.report = judge_saved(std::move(source.report), *analysis, pasted.has_value());
  if (analysis->origin() == nullptr) {
    source.prober = nullptr;
  } else {
    add_environment(analysis, findings, source);
  }
  Diagnosis diagnosis = conclude(*analysis, std::move(source));
  return {.diagnosis = std::move(diagnosis), .analysis = std::move(analysis)};
}

// A test run's groups ask for many of the same probes. Each then runs once, and all share one time limit.
Prober caching(Prober prober) {
  const auto results = std::make_shared<std::map<std::string, ProbeResult>>();
  return [results, prober = std::move(prober)](const ProbeRequest& request) {
    if (!request.environment.empty()) return prober(request);
    std::string key = request.id;
    for (const auto& [name, value] : request.arguments) key += fmt::format("\n{}={}", name, value);
    for (const FrameworkFiles& framework : request.frameworks) key += fmt::format("\n{}", framework.id);
    if (!results->contains(key)) results->emplace(key, prober(request));
    return results->at(key);
  };
}

Result diagnose_tests(const Rulebook& book, const Findings& findings, const Request& request) {
  std::map<std::string, Prober> probers;
  Request probing = request;
  if (request.find_probes) {
    probing.find_probes = [&](const Analysis& analysis) {
      ProbeSource source = request.find_probes(analysis);
      if (source.prober)
        source.prober =
            probers.try_emplace(source.report.environment.description, caching(source.prober)).first->second;
      return source;
    };
  }
  // What the machine adds is about one crash: its time, its node and its GPU.
  const std::size_t probed = request.add_machine_findings ? 1 : max_groups_in_full;
  Result result;
  std::vector<Diagnosis> diagnoses;
  for (TestGroup& group : group_tests(book, findings)) {
    const bool first = diagnoses.empty();
    if (first) group.findings->warnings = findings.warnings;
    Result part = diagnose_crash(book, *group.findings, diagnoses.size() < probed ? probing : Request());
    Diagnosis& diagnosis = diagnoses.emplace_back(std::move(part.diagnosis));
    diagnosis.tests = std::move(group.tests);
    if (!diagnosis.user_frame) diagnosis.user_frame = group.user_frame;
    std::erase_if(diagnosis.related, [](const RelatedEvents& other) { return other.relation == Relation::survived; });
    if (first) result = {.test_findings = std::move(group.findings), .analysis = std::move(part.analysis)};
  }
  result.diagnosis = diagnoses.at(0);
  result.diagnosis.groups = std::move(diagnoses);
  return result;
}

}  // namespace

Result diagnose(const Rulebook& book, Findings& findings, const Request& request) {
  return findings.test_failures.empty() ? diagnose_crash(book, findings, request)
                                        : diagnose_tests(book, findings, request);
}

}  // namespace checkfail
