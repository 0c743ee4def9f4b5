#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

// What /proc tells of live processes. One that is gone, or is another user's, gives nothing.

namespace checkfail {

std::optional<Process> read_process(pid_t pid);

// The process and all under it.
std::vector<pid_t> process_tree(pid_t root);

// Whether `pid` is under `root`.
bool descends_from(pid_t pid, pid_t root);

// Whether a signal has suspended the process.
bool is_stopped(pid_t pid);

// The process group that is in the foreground of the process's controlling terminal; 0 if there is none.
pid_t terminal_group_of(pid_t pid);

// Whether a process under `root` has this terminal as its standard error, and it or a pipe as its standard input.
bool has_pager(pid_t root, const std::string& terminal);

// Other processes that have this pipe open for writing.
std::vector<pid_t> writers_of(ino_t pipe);

// The inode of the pipe behind a descriptor, if it is one.
std::optional<ino_t> pipe_behind(int descriptor);

// The file in which the kernel counts the OOM kills in a process's cgroup; empty if there is none.
std::string oom_counter_of(pid_t pid);
std::optional<std::int64_t> read_oom_counter(const std::string& file);

}  // namespace checkfail
