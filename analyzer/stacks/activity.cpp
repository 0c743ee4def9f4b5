#include "stacks/activity.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace checkfail {
namespace {

using State = Activity::State;

constexpr int max_process_depth = 64;

std::string wait_in_code(const ThreadHistory& thread, const Context& rules) {
  return thread.own == 0 && !thread.frames.empty() ? rules.look_up("waiting-code", thread.frames[0].code).value_or("")
                                                   : "";
}

std::string call_of(const ThreadSample& sample, const Context& rules) {
  return sample.call.empty() ? rules.look_up("wait-channel", sample.channel).value_or("") : sample.call;
}

std::string wait_of(const ThreadHistory& thread, const Context& rules) {
  const ThreadSample& sample = *thread.last;
  if (thread.stopped) return "stopped";
  if (thread.polls) return "spin";
  if (thread.role == "lock" && sample.timed) return "sleep";  // Event.wait(60) is a way to sleep.
  for (const char* role : {"loader", "join", "queue", "lock", "child", "lock-file"}) {
    if (thread.role == role) return role;
  }
  if (thread.role == "launcher") return "child";
  std::string call = call_of(sample, rules);
  if (call == "sleep" || call == "child") return call;
  if (sample.state == 'D' || (!call.empty() && call != "futex")) return "io";
  const std::string in_code = wait_in_code(thread, rules);
  if (call == "futex" && !thread.frames.empty()) return in_code == "lock" ? "lock" : "native";
  return in_code.empty() || in_code == "collective" ? "unknown" : in_code;
}

bool serves(const ProcessHistory& process) {
  // Libraries run event loops and listeners of their own, so in other threads only a real server counts.
  const ThreadHistory& main = process.main();
  const auto accepts = [&](const ThreadHistory& thread) {
    return thread.role == "server" ||
           (thread.last->call == "accept" && (&thread == &main || thread.own_frame() != nullptr));
  };
  return main.role == "event-loop" || (process.last->listens && main.role.empty()) ||
         std::ranges::any_of(process.threads, accepts);
}

// A thread that keeps the GIL stops all the others, though they wake all the time to ask for it.
const ThreadHistory* gil_hog(const ProcessHistory& process) {
  if (!process.main().wants_gil) return nullptr;
  const auto hog = std::ranges::find_if(process.threads, [](const ThreadHistory& thread) {
    return thread.keeps_gil && thread.same_stack && !thread.frames.empty();
  });
  return hog == process.threads.end() || hog == process.threads.begin() ? nullptr : &*hog;
}

// Libraries' background threads and processes wake often in a hung job too.
bool does_work(const ThreadHistory& thread) {
  return !thread.polls && (thread.busy || thread.last->changing || (thread.own_frame() != nullptr && thread.moves()));
}

// A helper cannot end a sleep or a read, so then only heavy work counts, and not a heartbeat.
bool helpers_work(const ProcessHistory& process, const std::string& wait) {
  const bool on_helpers = wait != "sleep" && wait != "io";
  return std::any_of(process.threads.begin() + 1, process.threads.end(),
                     [&](const ThreadHistory& thread) { return does_work(thread) && (on_helpers || thread.busy); });
}

bool tree_works(const ProcessHistory& process, int depth) {
  return process.fresh || std::ranges::any_of(process.threads, does_work) ||
         (depth < max_process_depth && std::ranges::any_of(process.children, [&](const ProcessHistory* child) {
            return tree_works(*child, depth + 1);
          }));
}

// Without a rank variable, as under mp.spawn or Lightning, a rank is known by a relative that runs the same script.
bool is_rank(const ProcessHistory& process) {
  const auto is_peer = [&](const ProcessHistory* other) {
    if (other == &process || other->main().has_role("worker") || other->main().own_frame() == nullptr) return false;
    return std::ranges::count(process.main().frames, other->main().own_frame()->file, &Frame::file) > 0;
  };
  if (process.rank || std::ranges::any_of(process.children, is_peer)) return true;
  return process.parent != nullptr &&
         (is_peer(process.parent) || std::ranges::any_of(process.parent->children, is_peer));
}

class Follower {
 public:
  explicit Follower(const Context& rules) : rules_(rules) {}

  Activity of_process(const ProcessHistory& process, int depth) const {
    const ThreadHistory& main = process.main();
    Activity activity{State::stuck, &process, &main, wait_of(main, rules_)};
    if (main.stopped) return activity;
    if (main.role == "helper") return {State::quiet};
    if (const ThreadHistory* hog = gil_hog(process)) return unless_slow_work({State::stuck, &process, hog, "gil"});
    // These wait by polling.
    const bool wakes_anyway =
        main.polls || main.role == "launcher" ||
        (main.same_stack && !main.busy && (main.role == "loader" || main.role == "child" || main.role == "lock-file"));
    if (process.fresh || (main.moves() && !wakes_anyway)) return {serves(process) ? State::serving : State::working};
    if (serves(process)) return {State::serving};
    if (main.role != "launcher" && helpers_work(process, activity.wait)) return {State::working};

    Activity below = of_children(process, activity.wait, depth);
    if (below.state == State::working || below.state == State::serving) return below;
    if (below.state == State::stuck && (below.process->is_python() || !process.is_python())) return below;
    // With no stuck rank below it, a launcher that moves is starting them, or ending.
    if (main.role == "launcher" && main.moves()) return {main.busy ? State::working : State::quiet};
    // Without stacks, a wait for events or with a time limit may be that of a server.
    const auto awaits_events = [&](const ThreadHistory& thread) { return call_of(*thread.last, rules_) == "poll"; };
    if (main.frames.empty() && (main.last->timed || std::ranges::any_of(process.threads, awaits_events)))
      return {State::quiet};
    if (main.has_role("worker") && main.own_frame() == nullptr && main.role == "queue") return {State::quiet};
    // A thread that is only slow may yet release the lock.
    const auto is_slow = [&](const ThreadHistory& thread) {
      const std::string wait = thread.own_frame() != nullptr ? wait_of(thread, rules_) : "";
      return wait == "sleep" || wait == "io" || wait == "child";
    };
    if (activity.wait == "lock" && std::ranges::any_of(process.threads, is_slow))
      return {State::stuck, &process, &main, "join"};
    if (activity.wait == "join" || activity.wait == "queue" || activity.wait == "loader") follow_thread(activity);
    return unless_slow_work(activity);
  }

  Activity of_several(const std::vector<const ProcessHistory*>& processes, int depth) const {
    std::vector<Activity> all;
    std::map<std::string, int> alike;
    for (const ProcessHistory* process : processes) ++alike[all.emplace_back(of_process(*process, depth)).wait];
    const auto preference = [&](const Activity& it) {
      const bool stuck = it.state == State::stuck;
      const int order = stuck ? 2 : it.state == State::quiet ? 3 : it.state == State::serving ? 1 : 0;
      const bool in_library = stuck && it.thread->own_frame() == nullptr;
      const bool between_tasks = in_library && (it.wait == "queue" || it.wait == "lock" || it.wait == "native");
      return std::tuple(order, stuck && !it.process->is_python(), in_library, between_tasks, alike[it.wait]);
    };
    const auto best = std::ranges::min_element(all, {}, preference);
    return best == all.end() ? Activity() : *best;
  }

 private:
  Activity of_children(const ProcessHistory& process, const std::string& wait, int depth) const {
    if (depth >= max_process_depth) return {};
    std::vector<const ProcessHistory*> awaited;
    for (const ProcessHistory* child : process.children) {
      const ThreadHistory& main = child->main();
      // Where rank 0 starts the other ranks, as in Lightning, it does not wait for them.
      if (wait != "child" && !collective_of(*child, rules_).empty()) continue;
      const bool may_be_awaited = wait != "sleep" && wait != "lock" && wait != "native";
      const bool of_the_job = main.own_frame() != nullptr || main.has_role("worker") || main.stopped;
      if (wait == "child" || !process.is_python() ||
          (may_be_awaited && of_the_job && main.has_role("worker") == (wait == "loader"))) {
        awaited.push_back(child);
      } else if (tree_works(*child, depth)) {
        return {State::working};
      }
    }
    return of_several(awaited, depth + 1);
  }

  void follow_thread(Activity& activity) const {
    for (const ThreadHistory& thread : activity.process->threads) {
      if (&thread == activity.thread || thread.own_frame() == nullptr || thread.role == "queue") continue;
      activity.thread = &thread;
      activity.wait = wait_of(thread, rules_);
      if (activity.wait == "lock") return;
    }
  }

  // Saving or compiling can look still for a while, as when a disk catches up.
  static Activity unless_slow_work(const Activity& activity) {
    constexpr std::int64_t patience_ms = 120000;
    const std::int64_t seen_for = activity.process->milliseconds;
    const bool slow = activity.thread->has_role("slow-work") || activity.thread->last->call == "sync";
    const bool excused = slow && !activity.wait.starts_with("lock") && seen_for > 0;
    return excused && seen_for < patience_ms ? Activity{State::working} : activity;
  }

  const Context& rules_;
};

}  // namespace

Activity activity_of(const ProcessHistory& process, const Context& rules) {
  return Follower(rules).of_process(process, 0);
}

Activity activity_of(const std::vector<const ProcessHistory*>& processes, const Context& rules) {
  return Follower(rules).of_several(processes, 0);
}

std::string collective_of(const ProcessHistory& process, const Context& rules) {
  const ThreadHistory& main = process.main();
  if (!main.same_stack || main.stopped || gil_hog(process) != nullptr) return "";
  if (main.role == "collective") return main.operation;
  // These are collectives only in a rank, and only while nothing is being computed.
  if (!is_rank(process) || main.moves() || helpers_work(process, "")) return "";
  if (main.role == "gradients") return "DDP's all_reduce";
  return wait_in_code(main, rules) == "collective" ? "an asynchronous collective" : "";
}

}  // namespace checkfail
