#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <vector>

#include "live/access.h"
#include "model/stacks.h"
#include "rulebook/context.h"

namespace checkfail {

constexpr int samples_for_a_verdict = 6;

// Samples processes without disturbing them: no signal, no stop, and nothing loaded into them.
class Sampler {
 public:
  explicit Sampler(const Rulebook& book, ProcessAccess access = {}) : rules_(book), access_(std::move(access)) {}

  // One sample of each process that still exists.
  std::vector<ProcessSample> sample(const std::vector<pid_t>& pids);

  // Samples for a few seconds.
  std::vector<ProcessSample> sample_repeatedly(const std::function<std::vector<pid_t>()>& find);

  // Remembers the processes' ranks, which setproctitle erases later.
  void note_ranks(const std::vector<pid_t>& pids);

 private:
  struct Interpreter {
    std::uint64_t runtime = 0;
    int minor = 0;
  };

  std::optional<Interpreter> interpreter_in(pid_t pid);
  void add_sources(pid_t pid, ThreadSample& thread);
  ProcessSample sample_process(pid_t pid);

  Context rules_;
  ProcessAccess access_;
  std::map<pid_t, int> ranks_;
  std::map<std::string, std::optional<std::uint64_t>> runtime_offsets_;  // By file.
  std::map<std::string, std::vector<std::string>> sources_;
};

}  // namespace checkfail
