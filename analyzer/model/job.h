#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/event.h"

namespace checkfail {

// Where a program or library lies in a process's memory.
struct LoadedFile {
  std::string path;
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool operator==(const LoadedFile&) const = default;
};
using MemoryLayout = std::vector<LoadedFile>;

struct Process {
  std::string executable;
  std::string interpreter;  // Python's path as invoked; in a venv, it links to another environment's interpreter.
  Values variables;
  std::set<std::string> libraries;  // Every shared library that is mapped.
  bool shares_files = false;        // Whether it sees the same file system as checkfail.
  MemoryLayout layout;
};

// One GPU, over all the samples of a job.
struct GpuUse {
  std::int64_t others = 0;  // The minimum memory used by other processes, in bytes.
  std::int64_t total = 0;
  std::string holders;
  bool by_job = false;  // A process of the job was seen on it.
};

// What was observed while a job was running.
struct JobObservations {
  std::vector<Process> processes;       // One for each program and environment, in the order that they were first seen.
  Values observations;                  // The observations of the `run` probe.
  std::map<int, GpuUse> gpus;           // By NVML's index.
  std::map<int, MemoryLayout> layouts;  // By pid: the last one seen of each process that shares checkfail's files.
};

}  // namespace checkfail
