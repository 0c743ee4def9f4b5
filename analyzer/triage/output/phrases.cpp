#include "triage/output/phrases.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"

namespace checkfail::triage {
namespace {

std::int64_t size_of(const auto& list) {
  return static_cast<std::int64_t>(list.size());
}

std::string commonest(const std::vector<Tally>& tallies) {
  constexpr std::int64_t most = 3;
  std::vector<std::string> parts;
  for (const auto& [value, count] : tallies) {
    if (size_of(parts) == most) break;
    parts.push_back(std::string(value) + (count > 1 ? fmt::format(" ({})", count) : ""));
  }
  return join(parts, ", ") + (size_of(tallies) > most ? fmt::format(" and {} more", size_of(tallies) - most) : "");
}

}  // namespace

std::string totals_of(const Triage& triage) {
  const std::int64_t failures = size_of(triage.reports) - size_of(triage.harmless);
  const int unknown = triage.unrecognized_reports;
  std::string text = counted(size_of(triage.reports), "report") + ": " + counted(failures, "failure");
  if (failures > 0) {
    text += fmt::format(" with {} and {}", counted(size_of(triage.causes) - (unknown > 0 ? 1 : 0), "cause"),
                        counted(triage.fingerprints, "fingerprint"));
  }
  if (unknown > 0) text += fmt::format(" ({} unrecognized)", unknown);
  if (triage.count_crashes([](const CrashGroup& crash) { return crash.fingerprints.size() > 1; }) > 0)
    text += " in " + counted(triage.count_crashes([](const CrashGroup&) { return true; }), "group");
  if (!triage.harmless.empty()) text += fmt::format(", {} with no failure", triage.harmless.size());
  if (const auto& jobs = triage.report_set.successful_jobs; !jobs.empty())
    text += "; " + counted(size_of(jobs), "other job") + " succeeded";
  if (!triage.report_set.unreadable.empty()) text += fmt::format("; {} not read", triage.report_set.unreadable.size());
  return text;
}

std::string date_caveat(const Triage& triage) {
  if (triage.dated_by_file == 0) return "";
  return fmt::format(
      "For {} with no date in the log, the file's time {}", counted(triage.dated_by_file, "failure"),
      triage.file_dates_used ? "is used instead." : "is not used: the files seem to have been copied together.");
}

std::string confidence_of(const Group& group) {
  std::vector<std::string> parts;
  for (std::size_t level = 0; level < group.confidences.size(); ++level) {
    const int count = group.confidences.at(level);
    std::string name(name_of(static_cast<Confidence>(level)));
    if (count == size_of(group.reports)) return name;
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name));
  }
  return join(parts, ", ");
}

std::string period_of(const Group& group) {
  if (!group.first_seen || !group.last_seen) return "";
  const std::string first = iso_day(*group.first_seen);
  const std::string last = iso_day(*group.last_seen);
  return first == last ? first : first + " to " + last;
}

std::string owner_of(const CauseGroup& cause) {
  const auto can_retry = [](const Report* report) { return report->retry; };
  const bool retry = std::all_of(cause.reports.begin(), cause.reports.end(), can_retry);
  return cause.newest().owner + (retry ? "; a retry can help" : "");
}

std::string changes_of(const Triage& triage) {
  std::vector<std::string> sentences;
  if (triage.since) {
    const std::int64_t earlier = size_of(triage.report_set.reports) - size_of(triage.reports);
    const auto undated =
        std::ranges::count_if(triage.reports, [](const Report* report) { return !report->heading.date; });
    std::string text = "Since " + iso_time(*triage.since);
    if (earlier > 0) text += "; " + counted(earlier, "earlier report") + " left out";
    if (undated > 0) text += "; " + counted(undated, "undated report") + " kept";
    sentences.push_back(text + ".");
  }
  if (triage.compared) {
    sentences.push_back(fmt::format(
        "Against the baseline: {}, {} known, {} gone.",
        counted(triage.count_crashes([](const CrashGroup& crash) { return crash.status == "new"; }), "new group"),
        triage.count_crashes([](const CrashGroup& crash) { return crash.status == "known"; }), triage.gone.size()));
  }
  if (const auto count = triage.count_crashes([](const CrashGroup& crash) { return crash.returned > 0; }); count > 0)
    sentences.push_back(counted(count, "group") + " returned after an issue was closed.");
  std::int64_t answered = 0;
  for (const CauseGroup& cause : triage.causes) {
    for (const CrashGroup& crash : cause.crashes) {
      for (const Solution& solution : crash.solutions) answered += size_of(solution.answers);
    }
  }
  if (answered > 0) sentences.push_back("A solved issue may answer " + counted(answered, "open one") + ".");
  return join(sentences, " ");
}

std::string status_of(const CauseGroup& cause) {
  const auto fresh = std::ranges::count(cause.crashes, "new", &CrashGroup::status);
  const auto returned =
      std::ranges::count_if(cause.crashes, [](const CrashGroup& crash) { return crash.returned > 0; });
  std::vector<std::string> parts;
  for (const auto& [count, word] : {std::pair(fresh, "new"), {returned, "returned"}}) {
    if (count > 0) parts.push_back(count == size_of(cause.crashes) ? word : fmt::format("{} {}", count, word));
  }
  return parts.empty() ? std::string(cause.crashes[0].status) : join(parts, ", ");
}

std::string identity_of(const CrashGroup& crash) {
  if (crash.is_event() && crash.fingerprints.size() > 1)
    return fmt::format(" ({} fingerprints)", crash.fingerprints.size());
  return (crash.is_event() ? " " + crash.newest().fingerprint : "") + (crash.newest().weak ? " (weak)" : "");
}

std::string return_of(const CrashGroup& crash) {
  if (!crash.closed || crash.returned == 0) return "";
  return fmt::format("{} since {} was closed on {}", counted(crash.returned, "report"), crash.closed->name,
                     iso_day(crash.closed->time));
}

std::string change_of(const history::Change& change) {
  constexpr std::size_t short_hash = 10;
  return change.pull_request ? "pull request #" + change.id : "commit " + printable(change.id.substr(0, short_hash));
}

std::vector<const CrashGroup*> crashes_to_show(const CauseGroup& cause, std::size_t most) {
  std::vector<const CrashGroup*> shown;
  for (std::size_t i = 0; i < cause.crashes.size(); ++i) {
    const CrashGroup& crash = cause.crashes[i];
    const bool answers = !crash.solutions.empty() && !crash.solutions[0].answers.empty();
    if (i < most || crash.alarming || crash.returned > 0 || answers) shown.push_back(&crash);
  }
  return shown;
}

std::vector<const NodeRecord*> nodes_to_show(const Triage& triage) {
  constexpr std::size_t most = 10;
  std::vector<const NodeRecord*> shown;
  for (const NodeRecord& node : triage.nodes) {
    if (!node.finding.empty() || (shown.size() < most && node.failures > 0)) shown.push_back(&node);
  }
  return shown;
}

std::vector<std::string> setup_of(const Group& group) {
  std::vector<std::string> parts;
  for (const Facet facet : {framework, framework_version, cuda, cudnn, driver, gpu, python}) {
    const std::vector<Tally>& tallies = group.facets.at(facet);
    if (!tallies.empty()) parts.push_back(std::string(facet_names.at(facet).label) + commonest(tallies));
  }
  return parts;
}

std::vector<const Trait*> own_traits(const Group& fingerprint, const CauseGroup& cause) {
  std::vector<const Trait*> traits;
  for (const Trait& trait : fingerprint.traits) {
    const auto same = [&](const Trait& other) { return other.facet == trait.facet && other.value == trait.value; };
    if (std::none_of(cause.traits.begin(), cause.traits.end(), same)) traits.push_back(&trait);
  }
  return traits;
}

std::string draft_command(const Group& fingerprint) {
  constexpr std::size_t max_logs = 3;
  std::vector<std::string> words;
  for (const Report* report : fingerprint.reports) {
    const std::string& input = report->heading.input;
    if (report->cause != unrecognized || words.size() == max_logs) break;
    // Not shell_path(), which treats a colon as a path list separator.
    const std::string word = input.starts_with("~/")  ? "~/" + shell_quote(input.substr(2))
                             : input.starts_with('-') ? shell_quote("./" + input)
                                                      : shell_quote(input);
    if (!input.empty() && std::find(words.begin(), words.end(), word) == words.end()) words.push_back(word);
  }
  return words.empty() ? "" : "checkfail rules draft " + join(words, " ");
}

}  // namespace checkfail::triage
