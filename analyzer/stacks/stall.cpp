#include "stacks/stall.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "stacks/activity.h"
#include "text/ranks.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using Processes = std::vector<const ProcessHistory*>;

// The ranks that wait at one line.
struct Side {
  std::string operation;
  Processes processes;
};

std::string where_is(const ThreadHistory& thread) {
  if (thread.frames.empty()) return "";
  const Frame& frame = thread.own_frame() != nullptr ? *thread.own_frame() : thread.frames[0];
  return fmt::format("{}:{}", frame.file.substr(frame.file.rfind('/') + 1), frame.line);
}

std::string function_of(const ThreadHistory& thread) {
  return (thread.own_frame() != nullptr ? *thread.own_frame() : thread.frames.at(0)).function;
}

std::string name_processes(const Processes& processes) {
  std::vector<int> ranks;
  for (const ProcessHistory* process : processes) {
    if (const std::optional<int> rank = process->rank) ranks.push_back(*rank);
  }
  if (ranks.size() == processes.size()) return name_ranks(ranks);
  if (processes.size() > 1) return fmt::format("{} processes", processes.size());
  return processes[0]->last->pid > 0 ? fmt::format("process {}", processes[0]->last->pid) : "the program";
}

Stall stall_in(const ProcessHistory& process, const ThreadHistory& thread) {
  const ProcessSample& sample = *process.last;
  return {.frames = thread.frames,
          .rank = process.rank,
          .host = sample.host,
          .pid = sample.pid,
          .milliseconds = process.milliseconds,
          .file = sample.file,
          .line = sample.line};
}

Stall stall_of(const Activity& activity, const Context& rules) {
  const ProcessHistory& process = *activity.process;
  const ThreadHistory& thread = *activity.thread;
  const bool worker = thread.has_role("worker");
  const ProcessHistory& owner = worker && process.parent != nullptr ? *process.parent : process;
  Stall stall = stall_in(process, thread);
  if (owner.rank) stall.rank = owner.rank;
  stall.wait = activity.wait;
  std::string doing = rules.look_up("wait-phrase", stall.wait).value_or(stall.wait);
  stall.message = stall.wait == "unknown" ? "stalled" : "stalled, " + doing;
  if (const std::string& target = thread.last->target; stall.wait == "io" && !target.empty())
    doing = "waiting for " + rules.look_up("wait-target", target).value_or(target);
  if (thread.keeps_gil && !thread.moves() && process.milliseconds > 0 && stall.wait != "gil" && !thread.stopped)
    doing += " while it holds the GIL";
  std::string place;
  if (!thread.frames.empty()) {
    place = fmt::format("in `{}` ({}){}", function_of(thread), where_is(thread),
                        worker ? (&owner == &process ? " in a DataLoader worker" : " in its DataLoader worker")
                        : &thread != &process.main() ? " in one of its threads"
                                                     : "");
  }
  // One dump shows a place, and not that the thread stays there.
  if (stall.wait == "unknown" && process.milliseconds == 0 && !place.empty()) doing.clear();
  stall.summary =
      fmt::format("{} is {}{}{}", name_processes({&owner}), place, place.empty() || doing.empty() ? "" : ", ", doing);
  return stall;
}

std::vector<Side> sides_of(const std::deque<ProcessHistory>& processes, const Context& rules) {
  std::map<std::pair<std::string, std::string>, Side> by_line;
  for (const ProcessHistory& process : processes) {
    const std::string operation = collective_of(process, rules);
    if (operation.empty()) continue;
    Side& side = by_line[{operation, where_is(process.main())}];
    side.operation = operation;
    side.processes.push_back(&process);
  }
  std::vector<Side> sides;
  sides.reserve(by_line.size());
  for (auto& [line, side] : by_line) sides.push_back(std::move(side));
  // The odd side first. Between equals, it is the one that has left the work and waits at its end.
  std::ranges::stable_sort(sides, {}, [&](const Side& side) {
    return std::pair(side.processes.size(), !rules.look_up("closing-collective", side.operation));
  });
  return sides;
}

// The ranks that are in no collective, without launchers and without the ranks' own helpers.
Processes absentees(const std::deque<ProcessHistory>& processes, const Processes& waiting) {
  const bool ranked = waiting[0]->rank.has_value();
  const auto may_be_rank = [&](const ProcessHistory& process) {
    const ThreadHistory& main = process.main();
    if (!process.is_python() || main.role == "launcher" || main.has_role("worker")) return false;
    if (ranked) return process.rank.has_value();
    return (main.own_frame() != nullptr || main.frames.empty()) && main.role != "child" && main.role != "join";
  };
  Processes absent;
  for (const ProcessHistory& process : processes) {
    const auto same_rank = [&](const ProcessHistory* other) {
      return other == &process || (ranked && other->rank == process.rank);
    };
    const bool helper =
        ranked && process.parent != nullptr && may_be_rank(*process.parent) && same_rank(process.parent);
    if (may_be_rank(process) && !helper && std::ranges::none_of(waiting, same_rank)) absent.push_back(&process);
  }
  return absent;
}

std::string describe_side(const Side& side, bool with_line) {
  return fmt::format("{} wait{} in {}{}", name_processes(side.processes),
                     name_processes(side.processes) == name_processes({side.processes[0]}) ? "s" : "", side.operation,
                     with_line ? " (" + where_is(side.processes[0]->main()) + ")" : "");
}

Stall stall_between(const std::vector<Side>& sides, std::size_t waiting) {
  constexpr std::size_t max_named = 4;
  const ProcessHistory& odd = *sides[0].processes[0];
  Stall stall = stall_in(odd, odd.main());
  const bool differ =
      std::ranges::any_of(sides, [&](const Side& side) { return side.operation != sides[0].operation; });
  stall.wait = differ ? "other-collective" : sides.size() > 1 ? "other-line" : "collective";
  stall.message = "stalled in " + sides[0].operation;
  stall.ranks_waiting = waiting - sides[0].processes.size();
  if (sides.size() == 1 && waiting > 1) stall.rank.reset();
  std::vector<std::string> parts;
  for (const Side& side : sides) {
    if (parts.size() < max_named) parts.push_back(describe_side(side, true));
  }
  stall.summary = join(parts, "; ");
  return stall;
}

// A rank that sleeps in one collective after another wakes each time. One that spins in a single one does not.
bool passes_collectives(const ProcessHistory* process) {
  const ThreadHistory& main = process->main();
  const auto transfers = [](const ThreadHistory& thread) { return thread.busy && thread.woke; };
  return (main.woke && main.last->call != "sleep") || std::ranges::any_of(process->threads, transfers);
}

Activity judge_ranks(const std::deque<ProcessHistory>& processes, const std::vector<Side>& sides, const Context& rules,
                     std::optional<Stall>& stall) {
  Processes waiting;
  for (const Side& side : sides) waiting.insert(waiting.end(), side.processes.begin(), side.processes.end());
  const Processes absent = absentees(processes, waiting);
  Activity activity = activity_of(absent, rules);
  // A single dump cannot show that a rank works, but it does show where the missing one is.
  if (!absent.empty() && absent[0]->last->time == 0 && activity.state == Activity::State::working)
    activity = {Activity::State::stuck, absent[0], &absent[0]->main(), "unknown"};
  if (activity.state == Activity::State::stuck) {
    stall = stall_of(activity, rules);
    stall->ranks_waiting = waiting.size();
    if (name_processes(absent) != name_processes({absent[0]}))
      stall->summary += fmt::format(" (of {}, which are all missing)", name_processes(absent));
    stall->summary += "; " + describe_side(sides.back(), false);
  } else if (absent.empty() && std::ranges::any_of(waiting, passes_collectives)) {
    activity.state = Activity::State::working;
  } else if (absent.empty()) {
    const auto is_server = [&](const ProcessHistory& process) {
      return process.main().role == "server" && activity_of(process, rules).state == Activity::State::serving;
    };
    if (sides.size() == 1 && std::ranges::any_of(processes, is_server)) return {Activity::State::serving};
    stall = stall_between(sides, waiting.size());
  }
  return activity;
}

std::vector<std::string> notes_on_unread(const std::deque<ProcessHistory>& processes) {
  constexpr std::size_t max_listed = 8;
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const ProcessHistory& process : processes) {
    if (process.last->unread.empty()) continue;
    const ThreadSample& main = *process.main().last;
    std::vector<std::string>& listed = by_reason[process.last->unread];
    if (listed.size() == max_listed) listed.emplace_back("...");
    if (listed.size() > max_listed) continue;
    listed.push_back(fmt::format("{} (state {}{}{})", name_processes({&process}), main.state != 0 ? main.state : '?',
                                 main.channel.empty() ? "" : ", in ", main.channel));
  }
  std::vector<std::string> notes;
  notes.reserve(by_reason.size());
  for (const auto& [reason, listed] : by_reason)
    notes.push_back(fmt::format("could not read the stacks of {}: {}", join(listed, ", "), reason));
  return notes;
}

}  // namespace

JobState state_of(const std::vector<ProcessSample>& samples, const Context& rules) {
  const std::deque<ProcessHistory> processes = histories_of(samples, rules);
  JobState job{.notes = notes_on_unread(processes)};
  Activity activity;
  if (const std::vector<Side> sides = sides_of(processes, rules); !sides.empty()) {
    activity = judge_ranks(processes, sides, rules, job.stall);
  } else {
    Processes roots;
    for (const ProcessHistory& process : processes) {
      if (process.parent == nullptr) roots.push_back(&process);
    }
    activity = activity_of(roots, rules);
    if (activity.state == Activity::State::stuck) job.stall = stall_of(activity, rules);
  }
  job.activity = activity.state == Activity::State::working   ? "the job is working"
                 : activity.state == Activity::State::serving ? "the job is a server that waits for requests"
                                                              : "the job is idle, and nothing shows that it is stuck";
  return job;
}

}  // namespace checkfail
