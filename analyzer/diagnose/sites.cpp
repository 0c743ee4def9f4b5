#include "diagnose/sites.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>

#include "diagnose/rank_reports.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// "0-2,5".
std::vector<int> numbers_in(std::string_view list) {
  std::vector<int> numbers;
  for (const std::string_view range : split(list, ',')) {
    const std::vector<std::string_view> ends = split(range, '-');
    const std::int64_t last = to_integer(ends.back()).value_or(-1);
    for (std::int64_t n = to_integer(ends.front()).value_or(last + 1); n <= last && last < max_world_size; ++n) {
      if (numbers.size() == max_world_size) return {};
      numbers.push_back(static_cast<int>(n));
    }
  }
  return numbers;
}

bool same_host(std::string_view a, std::string_view b) {
  return split(a, '.')[0] == split(b, '.')[0];
}

// Rank placements from one kind of log line. A rank with conflicting placements is dropped.
class Testimony {
 public:
  void add(int rank, const Site& site) {
    const auto [known, fresh] = sites_.emplace(rank, site);
    if (!fresh && (!same_host(known->second.host, site.host) || known->second.bus != site.bus)) doubted_.insert(rank);
  }

  // Does not overwrite ranks that a more reliable source has placed.
  void give_to(std::map<int, Site>& all) const {
    for (const auto& [rank, site] : sites_) {
      if (!doubted_.contains(rank)) all.emplace(rank, site);
    }
  }

 private:
  std::map<int, Site> sites_;
  std::set<int> doubted_;
};

// A member's index is its global rank only in the world group.
Testimony of_members(const std::vector<const RankReport*>& members, int world) {
  Testimony testimony;
  for (const RankReport* rank_report : members) {
    const auto member = number_in(*rank_report, "member");
    if (!member || *member >= world || number_in(*rank_report, "members") != world) continue;
    testimony.add(static_cast<int>(*member),
                  {rank_report->host, text_in(*rank_report, "card"), pci_address(text_in(*rank_report, "bus"))});
  }
  return testimony;
}

// A scheduler's tasks are the ranks only if no launcher runs between them.
Testimony of_tasks(const std::vector<const RankReport*>& deaths, int highest_rank) {
  Testimony testimony;
  int highest_task = -1;
  std::size_t named = 0;
  for (const RankReport* rank_report : deaths) {
    if (!rank_report->captures.contains("tasks") || named > max_world_size) return {};
    for (const int task : numbers_in(text_in(*rank_report, "tasks"))) {
      if (!rank_report->host.empty()) testimony.add(task, {rank_report->host});
      highest_task = std::max(highest_task, task);
      ++named;
    }
  }
  return highest_rank <= highest_task ? testimony : Testimony();
}

bool names_its_rank(const RankReport& death) {
  return death.rank && !death.host.empty() && !death.captures.contains("tasks") &&
         !death.captures.contains("local_rank");
}

// A line prefix may number a scheduler's tasks or one node's workers instead of ranks. Returns the hosts on which
// `number` is used that way.
std::set<std::string> hosts_of_prefix(int number, const std::vector<const RankReport*>& members,
                                      const std::vector<const RankReport*>& deaths) {
  std::set<std::string> hosts;
  for (const RankReport* rank_report : members) {
    if (rank_report->rank == number) hosts.insert(rank_report->host);
  }
  // A launcher's own lines have a rank only where tasks are labelled.
  const bool labelled = std::any_of(deaths.begin(), deaths.end(), [](const RankReport* rank_report) {
    return rank_report->rank && rank_report->host.empty() && !rank_report->captures.contains("local_rank");
  });
  for (const RankReport* rank_report : deaths) {
    const std::vector<int> tasks = labelled ? numbers_in(text_in(*rank_report, "tasks")) : std::vector<int>();
    if (std::find(tasks.begin(), tasks.end(), number) != tasks.end()) hosts.insert(rank_report->host);
  }
  return hosts;
}

// Whether a line with this number could also come from a host other than the rank's. It cannot if the launchers report
// that this rank died and that no rank on the other host did.
bool is_ambiguous(int rank, const std::string& host, const std::vector<Judgement>& judged, const Rulebook& book) {
  const std::vector<const RankReport*> deaths = rank_reports_of(judged, book, Tally::death);
  std::set<std::string> rivals = hosts_of_prefix(rank, rank_reports_of(judged, book, Tally::member), deaths);
  std::erase_if(rivals, [&](const std::string& other) { return other.empty() || same_host(other, host); });
  bool died = false;
  for (const RankReport* death : deaths) {
    if (!names_its_rank(*death)) continue;
    died = died || death->rank == rank;
    const auto is_there = [&](const std::string& other) { return same_host(other, death->host); };
    if (std::any_of(rivals.begin(), rivals.end(), is_there)) return true;
  }
  return !rivals.empty() && !died;
}

bool names_local_rank(const Event& event) {
  return std::any_of(event.matches.begin(), event.matches.end(),
                     [](const SignatureMatch& match) { return match.captures.contains("local_rank"); });
}

}  // namespace

Sites find_sites(const std::vector<Judgement>& judged, const Rulebook& book) {
  const std::vector<const RankReport*> members = rank_reports_of(judged, book, Tally::member);
  const std::vector<const RankReport*> deaths = rank_reports_of(judged, book, Tally::death);
  Sites sites;
  for (const RankReport* rank_report : members) {
    const std::int64_t size = number_in(*rank_report, "members").value_or(0);
    if (size <= max_world_size) sites.largest_group = std::max(sites.largest_group, static_cast<int>(size));
  }
  const std::set<int> ranks = ranks_in(judged);
  const int highest_rank = ranks.empty() ? -1 : *ranks.rbegin();
  if (highest_rank < sites.largest_group) of_members(members, sites.largest_group).give_to(sites.of_rank);

  Testimony launcher;
  for (const RankReport* rank_report : deaths) {
    if (names_its_rank(*rank_report)) launcher.add(rank_report->rank.value_or(0), {rank_report->host});
  }
  launcher.give_to(sites.of_rank);
  of_tasks(deaths, highest_rank).give_to(sites.of_rank);
  return sites;
}

std::optional<int> global_rank(const Judgement& origin, const std::vector<Judgement>& judged, const Rulebook& book) {
  const Event& event = *origin.event;
  if (!names_local_rank(event)) return event.rank;
  for (const Judgement& other : judged) {
    const Event& summary = *other.event;
    const bool same_death = summary.process == event.process && summary.exit_code == event.exit_code;
    const bool tallied = std::any_of(
        summary.rank_reports.begin(), summary.rank_reports.end(),
        [&](const RankReport& rank_report) { return book.signatures[rank_report.signature].tally == Tally::death; });
    if (same_death && tallied && !summary.process.empty() && summary.rank && !names_local_rank(summary))
      return summary.rank;
  }
  return std::nullopt;
}

Site site_of(const Judgement& origin, const std::vector<Judgement>& judged, const Rulebook& book) {
  Site site{origin.event->host};
  if (const auto rank = global_rank(origin, judged, book)) {
    const Sites sites = find_sites(judged, book);
    const auto known = sites.of_rank.find(*rank);
    if (known != sites.of_rank.end()) {
      const std::string& host = known->second.host;
      if (site.host.empty() ? !is_ambiguous(*rank, host, judged, book) : same_host(site.host, host))
        site = known->second;
    }
  }
  const auto captured = [&](const char* name) {
    const auto found = origin.captures.find(name);
    return found == origin.captures.end() ? std::string() : found->second;
  };
  // The message takes precedence: a rank can use a GPU that is not its own.
  const Site named{site.host, captured("card"), pci_address(captured("bus"))};
  const bool agrees = (named.card.empty() || named.card == site.card) && (named.bus.empty() || named.bus == site.bus);
  return agrees ? site : named;
}

std::string pci_address(std::string_view text) {
  static const Pattern spelt(R"(^([[:xdigit:]]{4,8}):([[:xdigit:]]{2}):([[:xdigit:]]{2})(?:\.\d)?$)");
  static const Pattern packed(R"(^[[:xdigit:]]{3,12}$)");
  const Match parts = spelt.find(text);
  if (!parts && !packed.matches(text)) return "";
  const std::string digits = parts ? std::string(parts[1]).append(parts[2]).append(parts[3]) + "0" : std::string(text);
  const auto bits = static_cast<unsigned long>(to_integer("0x" + digits).value_or(0));
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "%04lx:%02lx:%02lx", bits >> 20U, bits >> 12U & 255U,
                bits >> 4U & 255U);
  return address.data();
}

}  // namespace checkfail
