#include "stacks/history.h"

#include <algorithm>
#include <map>
#include <set>

#include "rulebook/owners.h"

namespace checkfail {
namespace {

using ProcessKey = std::pair<std::string, std::int64_t>;
using Series = std::vector<const ProcessSample*>;

bool same_place(const Frame& a, const Frame& b) {
  return a.line == b.line && a.function == b.function && a.file == b.file;
}

void read_roles(ThreadHistory& thread, const Context& rules) {
  bool own_found = false;
  for (const Frame& frame : thread.last->frames) {
    const std::string role = role_of(frame, rules);
    if (role == "entry") break;
    own_found = own_found || is_program_code(frame.file, rules);
    thread.own += own_found ? 0 : 1;
    thread.frames.push_back(frame);
    if (role.empty()) continue;
    thread.roles.push_back(role);
    // The outermost says most: a DataLoader waits on a queue, which waits for a lock.
    if (own_found || role == "worker" || role == "slow-work" || thread.role == "launcher") continue;
    if (thread.role == "collective" && role != "collective") continue;
    thread.role = role;
    thread.operation = frame.function;
  }
}

ThreadHistory history_of(const ThreadSample& last, const Series& series, const Context& rules) {
  constexpr std::int64_t much_data = 1 << 20;
  ThreadHistory thread{.last = &last};
  std::vector<const ThreadSample*> samples;
  for (const ProcessSample* process : series) {
    const auto same = std::ranges::find(process->threads, last.id, &ThreadSample::id);
    if (same != process->threads.end()) samples.push_back(&*same);
  }
  // A thread that spins through calls is often caught between two stacks.
  for (const ThreadSample* sample : samples) {
    if (!sample->frames.empty()) thread.last = sample;
  }
  read_roles(thread, rules);
  const std::string& loop = thread.last->loop;
  thread.same_stack = samples.size() == series.size();
  thread.polls = thread.same_stack && series.size() > 1 && rules.look_up("polling-loop", loop);
  std::size_t running = 0;
  std::size_t in_timed_wait = 0;
  for (const ThreadSample* sample : samples) {
    thread.same_stack =
        thread.same_stack && !sample->changing && std::ranges::equal(sample->frames, last.frames, same_place);
    thread.polls = thread.polls && (sample->frames.empty() || sample->loop == loop);
    thread.keeps_gil = thread.keeps_gil && sample->holds_gil;
    thread.stopped = thread.stopped && sample->state == 'T';
    running += sample->state == 'R' ? 1 : 0;
    in_timed_wait += sample->timed || sample->state == 'R' ? 1 : 0;
  }
  const ThreadSample& first = *samples.front();
  const std::int64_t milliseconds = series.back()->time - series.front()->time;
  // On a crowded machine a working thread gets little CPU time, but is nearly always ready to run.
  thread.busy = running == samples.size() || (last.ticks - first.ticks) * 100 > milliseconds + 100 ||
                last.bytes - first.bytes > much_data;
  thread.woke = last.waits != first.waits || last.bytes != first.bytes;
  thread.wants_gil = thread.same_stack && in_timed_wait == samples.size() && milliseconds > 0 &&
                     (last.waits - first.waits) * 50 > milliseconds;
  return thread;
}

bool is_above(const ProcessHistory& upper, const ProcessHistory* lower) {
  while (lower != nullptr && lower != &upper) lower = lower->parent;
  return lower != nullptr;
}

// Other tools' dumps name no parent. A loader's worker then belongs to the process that waits for one.
void link_processes(std::deque<ProcessHistory>& processes, const std::map<ProcessKey, ProcessHistory*>& by_key) {
  const auto adopt = [](ProcessHistory& parent, ProcessHistory& child) {
    if (is_above(child, &parent)) return;
    child.parent = &parent;
    parent.children.push_back(&child);
  };
  for (ProcessHistory& process : processes) {
    const ProcessSample& sample = *process.last;
    if (const auto parent = by_key.find({sample.host, sample.parent}); sample.parent != 0 && parent != by_key.end()) {
      adopt(*parent->second, process);
    } else if (sample.parent == 0 && process.main().has_role("worker")) {
      const auto owner = std::ranges::find_if(processes, [&](const ProcessHistory& other) {
        return other.main().role == "loader" && (!sample.rank || sample.rank == other.last->rank);
      });
      if (owner != processes.end()) adopt(*owner, process);
    }
  }
}

// Where a task of srun or mpirun starts the real ranks itself, as with mp.spawn, they all have the task's rank.
void assign_ranks(std::deque<ProcessHistory>& processes) {
  for (ProcessHistory& process : processes) {
    process.rank = process.last->rank;
    const auto inherits = [&](const ProcessHistory* child) {
      return child->last->rank == process.last->rank && child->main().own_frame() != nullptr;
    };
    for (const ProcessHistory* above = &process; above != nullptr; above = above->parent) {
      if (above->main().role == "launcher" && std::ranges::count_if(above->children, inherits) > 1)
        process.rank.reset();
    }
  }
}

}  // namespace

bool ThreadHistory::has_role(std::string_view name) const {
  return std::ranges::find(roles, name) != roles.end();
}

std::string role_of(const Frame& frame, const Context& rules) {
  return rules.look_up("stack-frame", frame.function + " " + frame.file).value_or("");
}

std::deque<ProcessHistory> histories_of(const std::vector<ProcessSample>& samples, const Context& rules) {
  std::map<ProcessKey, Series> all;
  for (const ProcessSample& sample : samples) {
    if (sample.threads.empty()) continue;
    Series& series = all[{sample.host, sample.pid}];
    if (sample.time == 0) series.clear();  // Without times, two dumps say no more than the later one.
    series.push_back(&sample);
  }
  std::map<std::string, std::size_t> rounds;
  std::map<std::string, std::int64_t> last_round;  // When it began, on each host.
  for (auto& [key, series] : all) {
    std::ranges::stable_sort(series, {}, &ProcessSample::time);
    if (series.size() <= rounds[key.first]) continue;
    rounds[key.first] = series.size();
    last_round[key.first] = series.size() > 1 ? (series.back()->time + series[series.size() - 2]->time) / 2 : 0;
  }

  std::deque<ProcessHistory> processes;
  std::map<ProcessKey, ProcessHistory*> by_key;
  for (const auto& [key, series] : all) {
    const bool partial = series.size() < rounds[key.first];
    if (partial && series.back()->time < last_round[key.first]) continue;
    ProcessHistory process{series.back(), series.back()->time - series.front()->time, partial};
    for (const ThreadSample& thread : series.back()->threads)
      process.threads.push_back(history_of(thread, series, rules));
    by_key[key] = &processes.emplace_back(std::move(process));
  }
  link_processes(processes, by_key);
  assign_ranks(processes);
  return processes;
}

}  // namespace checkfail
