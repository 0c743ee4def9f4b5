#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

// Reads information about live processes from /proc. The result is empty for a process that has exited or belongs to
// another user.

namespace checkfail {

std::optional<Process> read_process(pid_t pid);

// Returns the content of a file in the process's directory, without its last line break.
std::string read_proc(pid_t pid, const std::string& name);

Values variables_of(pid_t pid);
pid_t parent_of(pid_t pid);
std::vector<pid_t> threads_of(pid_t pid);
std::vector<pid_t> all_processes();
std::string open_file_of(pid_t pid, int descriptor);
bool listens_on_a_port(pid_t pid);

// A part of a file in a process's memory.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t offset = 0;
  std::string identity;  // The device and inode.
  std::string path;
};
std::vector<Mapping> mappings_of(pid_t pid);

// Returns `root` and all its descendants.
std::vector<pid_t> process_tree(pid_t root);

// Whether `pid` is `root` or one of its descendants.
bool descends_from(pid_t pid, pid_t root);

// Whether a signal has suspended the process.
bool is_stopped(pid_t pid);

// Returns the foreground process group of the process's controlling terminal; 0 if there is none.
pid_t terminal_group_of(pid_t pid);

// Whether a process in `root`'s tree has this terminal as its standard error, and the terminal or a pipe as its
// standard input.
bool has_pager(pid_t root, const std::string& terminal);

// Returns the other processes whose standard output or error is this pipe.
std::vector<pid_t> writers_of(ino_t pipe);

// Returns the inode of the pipe behind a descriptor; nullopt if it is not a pipe.
std::optional<ino_t> pipe_behind(int descriptor);

// Returns the file in which the kernel counts the OOM kills in a process's cgroup; empty if there is none.
std::string oom_counter_of(pid_t pid);
std::optional<std::int64_t> read_oom_counter(const std::string& file);

}  // namespace checkfail
