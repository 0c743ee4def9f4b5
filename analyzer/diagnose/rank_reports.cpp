#include "diagnose/rank_reports.h"

#include "text/strings.h"

namespace checkfail {

std::vector<const RankReport*> rank_reports_of(const std::vector<Judgement>& judged, const Rulebook& book,
                                               Tally tally) {
  std::vector<const RankReport*> found;
  for (const Judgement& judgement : judged) {
    for (const RankReport& rank_report : judgement.event->rank_reports) {
      if (book.signatures[rank_report.signature].tally == tally) found.push_back(&rank_report);
    }
  }
  return found;
}

std::string text_in(const RankReport& rank_report, std::string_view capture) {
  const auto found = rank_report.captures.find(capture);
  return found == rank_report.captures.end() ? "" : found->second;
}

std::optional<std::int64_t> number_in(const RankReport& rank_report, std::string_view capture) {
  return to_integer(text_in(rank_report, capture));
}

std::set<int> ranks_in(const std::vector<Judgement>& judged) {
  std::set<int> ranks;
  for (const Judgement& judgement : judged) ranks.insert(judgement.event->ranks.begin(), judgement.event->ranks.end());
  return ranks;
}

}  // namespace checkfail
