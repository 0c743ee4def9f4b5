#include "diagnose/rank_table.h"

#include <algorithm>

#include "diagnose/rank_reports.h"
#include "diagnose/sites.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using Rows = std::map<int, RankWork>;

// One fact for each process group in which work failed. Its value is "all", "some", or "unnamed" if other groups
// may have the same name.
std::vector<std::string> failed_groups(const Facts& facts) {
  constexpr std::string_view prefix = "failed_group.";
  std::vector<std::string> groups;
  for (auto fact = facts.lower_bound(prefix); fact != facts.end() && fact->first.starts_with(prefix); ++fact)
    groups.push_back(fact->second.value);
  return groups;
}

// A rank's first report wins: it describes the oldest collective that the rank waited in.
void enter(Rows& rows, const RankReport& rank_report, bool with_numbers) {
  if (!rank_report.rank) return;
  RankWork& row = rows.try_emplace(*rank_report.rank, RankWork{*rank_report.rank, rank_report.host}).first->second;
  if (!with_numbers) return;
  if (!row.waited_in) {
    row.waited_in = number_in(rank_report, "sequence");
    row.operation = text_in(rank_report, "operation");
  }
  if (row.enqueued) return;
  row.enqueued = number_in(rank_report, "enqueued");
  row.completed = number_in(rank_report, "completed");
  if (row.completed > row.enqueued) row.completed.reset();  // A counter that was never set.
}

void mark_lagging(std::vector<RankWork>& rows) {
  std::optional<std::int64_t> awaited;
  for (const RankWork& row : rows) awaited = std::max(awaited, row.waited_in);
  for (RankWork& row : rows) row.lagging = row.enqueued && row.enqueued < awaited;
}

void find_missing(RankTable& table, const Rows& rows, const std::set<int>& seen, const Sites& sites) {
  const int highest = std::max(seen.empty() ? 0 : *seen.rbegin(), rows.rbegin()->first);
  if (table.world_size <= highest) table.world_size.reset();
  for (int rank = 0; rank < table.world_size.value_or(std::min(highest + 1, max_world_size)); ++rank) {
    if (rows.contains(rank)) continue;
    (seen.contains(rank) || sites.of_rank.contains(rank) ? table.silent : table.absent).push_back(rank);
  }
}

void place_ranks(RankTable& table, const Sites& sites) {
  const auto host_of = [&](int rank) {
    const auto site = sites.of_rank.find(rank);
    return site == sites.of_rank.end() ? std::string() : site->second.host;
  };
  std::set<std::string> suspects;
  for (RankWork& row : table.rows) {
    if (row.host.empty()) row.host = host_of(row.rank);
    if (row.lagging) suspects.insert(row.host);
  }
  if (suspects.empty()) {
    for (const int rank : table.silent) suspects.insert(host_of(rank));
  }
  suspects.erase("");
  table.suspect_hosts.assign(suspects.begin(), suspects.end());
}

}  // namespace

std::optional<RankTable> table_ranks(const std::vector<Judgement>& judged, const Context& context, bool damaged) {
  const Rulebook& book = *context.book;
  const std::vector<std::string> groups = failed_groups(*context.facts);
  RankTable table{.compared = groups.size() == 1 && groups[0] != "unnamed",
                  .whole_world = groups.size() == 1 && groups[0] == "all",
                  .clipped = damaged};
  Rows rows;
  for (const RankReport* rank_report : rank_reports_of(judged, book, Tally::timeout)) {
    enter(rows, *rank_report, true);
    if (rank_report->rank) rows[*rank_report->rank].timed_out = true;
    if (rank_report->captures.contains("pairwise")) table.compared = false;
  }
  if (rows.empty()) return std::nullopt;
  for (const RankReport* rank_report : rank_reports_of(judged, book, Tally::group_work))
    enter(rows, *rank_report, true);
  for (const RankReport* rank_report : rank_reports_of(judged, book, Tally::world_work))
    enter(rows, *rank_report, table.whole_world);
  for (const auto& [rank, row] : rows) table.rows.push_back(row);
  if (table.compared) mark_lagging(table.rows);

  for (const Judgement& judgement : judged) {
    const Event& event = *judgement.event;
    const bool tallied = std::any_of(event.matches.begin(), event.matches.end(), [&](const SignatureMatch& match) {
      return book.signatures[match.signature].tally.has_value();
    });
    if (tallied && static_cast<std::int64_t>(event.rank_reports.size()) < event.count) table.clipped = true;
  }
  const Sites sites = find_sites(judged, book);
  const std::int64_t stated = to_integer(context.get("world_size").value_or("")).value_or(0);
  table.world_size = std::max(sites.largest_group, stated <= max_world_size ? static_cast<int>(stated) : 0);
  find_missing(table, rows, ranks_in(judged), sites);
  place_ranks(table, sites);
  return table;
}

}  // namespace checkfail
