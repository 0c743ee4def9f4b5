#include "stacks/flight_recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "stacks/stall.h"
#include "text/json.h"
#include "text/ranks.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// The ranks that made one call.
struct Callers {
  const RecordedCollective* call = nullptr;
  const RecorderDump* first = nullptr;
  std::vector<int> ranks;
};

std::set<int> members_of(const std::string& group, const std::vector<RecorderDump>& dumps) {
  static const Pattern number(R"(\d{1,7})");
  std::set<int> members;
  for (const RecorderDump& dump : dumps) {
    const auto in_group = [&](const RecordedCollective& call) { return call.group == group; };
    if (dump.rank && std::ranges::any_of(dump.collectives, in_group)) members.insert(*dump.rank);
    const auto listed = dump.members.find(group);
    if (listed == dump.members.end()) continue;
    for (Match match = number.find(listed->second); match; match = number.find(listed->second, match.end()))
      members.insert(static_cast<int>(to_integer(match[0]).value_or(0)));
  }
  return members;
}

std::string describe_callers(const Callers& callers, bool with_sizes) {
  return fmt::format("{} called {}{}", callers.ranks.empty() ? "a rank" : name_ranks(callers.ranks),
                     callers.call->operation, with_sizes ? " on " + callers.call->sizes : "");
}

Stall compare_ranks(const RecordedCollective& pending, const std::vector<RecorderDump>& dumps) {
  // Other collectives may take inputs of different sizes.
  const auto sizes_of = [](const RecordedCollective& call) { return call.operation == "all_reduce" ? call.sizes : ""; };
  std::map<std::pair<std::string, std::string>, Callers> by_call;
  std::set<int> undumped = members_of(pending.group, dumps);
  std::vector<int> behind;
  for (const RecorderDump& dump : dumps) {
    const bool member = dump.rank && undumped.erase(*dump.rank) > 0;
    bool reached = false;
    for (const RecordedCollective& call : dump.collectives) {
      reached = reached || (call.group == pending.group && call.sequence >= pending.sequence);
      if (call.group != pending.group || call.sequence != pending.sequence) continue;
      Callers& callers = by_call.try_emplace({call.operation, sizes_of(call)}, Callers{&call, &dump}).first->second;
      if (dump.rank) callers.ranks.push_back(*dump.rank);
      break;
    }
    if (member && !reached) behind.push_back(dump.rank.value_or(0));
  }
  std::vector<Callers> sides;
  sides.reserve(by_call.size());
  for (auto& [call, callers] : by_call) sides.push_back(std::move(callers));
  std::ranges::stable_sort(sides, {}, [](const Callers& callers) { return callers.ranks.size(); });

  const Callers& odd = sides.at(0);
  Stall stall{.wait = "collective", .message = "stalled in " + odd.call->operation, .file = odd.first->file, .line = 1};
  stall.summary =
      fmt::format("{} as collective {}, which did not finish", describe_callers(odd, false), pending.sequence);
  if (sides.size() > 1) {
    const bool by_size = odd.call->operation == sides.back().call->operation;
    stall.wait = "other-collective";
    stall.rank = odd.first->rank;
    stall.frames = odd.call->frames;
    stall.summary = fmt::format("{} as collective {}, and {}", describe_callers(odd, by_size), pending.sequence,
                                describe_callers(sides.back(), by_size));
  } else if (!behind.empty()) {
    stall.wait = "absent";
    stall.rank = behind[0];
    stall.ranks_waiting = odd.ranks.size();
    stall.file = std::ranges::find(dumps, stall.rank, &RecorderDump::rank)->file;
    stall.summary = fmt::format("{} never reached collective {}, for which {}", name_ranks(behind), pending.sequence,
                                describe_callers(odd, false));
  } else if (!undumped.empty() && odd.first->rank) {
    stall.summary += "; there is no dump of " + name_ranks({undumped.begin(), undumped.end()});
  }
  return stall;
}

}  // namespace

std::optional<RecorderDump> read_recorder_dump(std::string_view json) {
  const Json document = parse_json(json);
  if (!child(document, "version").is_string() ||
      (!child(document, "pg_config").is_object() && !child(document, "entries").is_array()))
    return std::nullopt;
  RecorderDump dump;
  for (const Json& group : child(document, "pg_config")) dump.members[text_at(group, "name")] = text_at(group, "ranks");
  for (const Json& entry : list_at(document, "entries")) {
    if (child(entry, "is_p2p") == true) continue;
    const std::string name = text_at(entry, "profiling_name");
    const Json& group = list_at(entry, "process_group");
    RecordedCollective call{.group = !group.empty() && group[0].is_string() ? group[0].get<std::string>() : "",
                            .sequence = number_at(entry, "collective_seq_id"),
                            .operation = clip(name.substr(name.find(':') + 1), 100),
                            .sizes = clip(to_text(OrderedJson(list_at(entry, "input_sizes"))), 100),
                            // gloo retires what it has finished, and leaves its state as it was.
                            .finished = text_at(entry, "state") == "completed" ||
                                        (name.starts_with("gloo:") && child(entry, "retired") == true)};
    for (const Json& frame : list_at(entry, "frames")) {
      if (call.finished) break;
      call.frames.push_back({.function = text_at(frame, "name"),
                             .file = text_at(frame, "filename"),
                             .line = static_cast<int>(number_at(frame, "line")),
                             .python = true});
    }
    dump.collectives.push_back(std::move(call));
  }
  return dump;
}

std::optional<Stall> stall_in_recordings(const std::vector<RecorderDump>& dumps) {
  constexpr std::size_t max_groups = 256;
  std::map<std::string, const RecordedCollective*> oldest;
  for (const RecorderDump& dump : dumps) {
    for (const RecordedCollective& call : dump.collectives) {
      if (call.finished || oldest.size() >= max_groups) continue;
      const RecordedCollective*& known = oldest[call.group];
      if (known == nullptr || call.sequence < known->sequence) known = &call;
    }
  }
  // A rank that is missing from one group may only be waiting in another, so that is the last resort.
  const auto telling = [&](const Stall& stall) {
    const auto dump = std::ranges::find(dumps, stall.rank, &RecorderDump::rank);
    if (stall.wait != "absent") return stall.wait == "other-collective" ? 3 : 1;
    return std::ranges::all_of(dump->collectives, &RecordedCollective::finished) ? 2 : 0;
  };
  std::optional<Stall> best;
  for (const auto& [group, call] : oldest) {
    Stall stall = compare_ranks(*call, dumps);
    if (!best || telling(stall) > telling(*best)) best = std::move(stall);
  }
  return best;
}

}  // namespace checkfail
