#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/event.h"

namespace checkfail {

struct Process {
  std::string executable;
  std::string interpreter;  // As it was started, if it is Python: a venv's is a link to another environment's.
  Values variables;
  std::set<std::string> libraries;  // Every shared library that is mapped.
  bool shares_files = false;        // Whether it sees the same file system as checkfail.
};

// One GPU, over all the samples of a job.
struct GpuUse {
  std::int64_t others = 0;  // The least that other processes held, in bytes.
  std::int64_t total = 0;
  std::string holders;
  bool by_job = false;  // A process of the job was seen on it.
};

// What was seen of a job while it lived.
struct JobObservations {
  std::vector<Process> processes;  // One for each program and environment, in the order that they were first seen.
  Values observations;             // Those of the probe `run`.
  std::map<int, GpuUse> gpus;      // By NVML's index.
};

}  // namespace checkfail
