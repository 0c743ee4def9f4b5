#include "triage/output/phrases.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/strings.h"
#include "text/time.h"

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
  const std::int64_t failures = size_of(triage.report_set.reports) - size_of(triage.harmless);
  const int unknown = triage.unrecognized_reports;
  std::string text = counted(size_of(triage.report_set.reports), "report") + ": " + counted(failures, "failure");
  if (failures > 0) {
    text += fmt::format(" with {} and {}", counted(size_of(triage.causes) - (unknown > 0 ? 1 : 0), "cause"),
                        counted(triage.fingerprints, "fingerprint"));
  }
  if (unknown > 0) text += fmt::format(" ({} unrecognized)", unknown);
  if (!triage.harmless.empty()) text += fmt::format(", {} with no failure", triage.harmless.size());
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
