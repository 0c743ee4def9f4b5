#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diagnose/judgement.h"

// Per-rank reports, from the events whose signatures have a `tally`.

namespace checkfail {

// A larger world size in a log is ignored as implausible.
constexpr int max_world_size = 1 << 20;

std::vector<const RankReport*> rank_reports_of(const std::vector<Judgement>& judged, const Rulebook& book, Tally tally);

std::string text_in(const RankReport& rank_report, std::string_view capture);
std::optional<std::int64_t> number_in(const RankReport& rank_report, std::string_view capture);

// Every rank that reported an event.
std::set<int> ranks_in(const std::vector<Judgement>& judged);

}  // namespace checkfail
