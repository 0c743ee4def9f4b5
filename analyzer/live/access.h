#pragma once

#include <sys/types.h>

#include <string>
#include <thread>

#include "input/descriptor.h"

// With Yama's ptrace_scope=1, only an ancestor of a process may open its memory or see its system call. Under `run` the
// analysis is the job's sibling, so it asks their parent.

namespace checkfail {

class ProcessAccess {
 public:
  ProcessAccess() = default;  // With this process's own rights.
  explicit ProcessAccess(Descriptor ancestor) : ancestor_(std::move(ancestor)) {}

  // Both are empty if refused.
  Descriptor memory(pid_t pid) const;
  std::string system_call(pid_t pid, pid_t thread) const;

 private:
  Descriptor ancestor_;
};

// Answers a ProcessAccess in a thread of its own, for `root` and its descendants only.
class AccessServer {
 public:
  AccessServer(Descriptor socket, pid_t root);
  ~AccessServer();
  AccessServer(const AccessServer&) = delete;
  AccessServer& operator=(const AccessServer&) = delete;

 private:
  Descriptor socket_;
  std::thread thread_;
};

}  // namespace checkfail
