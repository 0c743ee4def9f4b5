#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/event.h"

namespace checkfail {

// One thread at one moment. A dump from another tool has only some of this.
struct ThreadSample {
  std::int64_t id = 0;
  char state = 0;       // As in /proc: R, S, D or T; 0 if unknown.
  std::string channel;  // The kernel function that it sleeps in.
  std::string call;     // Its kind of system call: futex, sleep, poll, read, write, open, accept and so on.
  std::string target;   // The file, pipe or socket of that call.
  bool timed = false;   // Its futex wait has a time limit.
  bool holds_gil = false;
  std::int64_t ticks = 0;     // CPU time so far, in hundredths of a second.
  std::int64_t waits = 0;     // How often it has gone to sleep.
  std::int64_t bytes = 0;     // Read and written.
  bool changing = false;      // Its stack changed during every attempt to read it.
  std::vector<Frame> frames;  // Python's, innermost first.
  std::string loop;           // The short `while` loop around the user's innermost line, on one line.
};

struct ProcessSample {
  std::string host;
  std::int64_t pid = 0;
  std::int64_t parent = 0;
  std::optional<int> rank;
  std::string program;
  std::int64_t time = 0;              // In milliseconds since 1970; 0 in another tool's dump.
  bool listens = false;               // On a TCP port.
  std::string unread;                 // Why the stacks of a Python process could not be read.
  std::vector<ThreadSample> threads;  // The main thread first.
  std::string file;                   // Where it was read from, if it was not just taken.
  std::int64_t line = 0;
};

// A collective in one rank's flight-recorder dump.
struct RecordedCollective {
  std::string group;
  std::int64_t sequence = 0;
  std::string operation;
  std::string sizes;
  bool finished = false;
  std::vector<Frame> frames;
};

struct RecorderDump {
  std::string file;
  std::optional<int> rank;
  Values members;  // For each process group, its ranks as PyTorch prints them.
  std::vector<RecordedCollective> collectives;
};

// Why a job does not move.
struct Stall {
  std::string wait;     // What the thread at fault waits for. docs/rules.md lists the values.
  std::string message;  // Without ranks and numbers, so that it fingerprints well.
  std::string summary;
  std::vector<Frame> frames;
  std::optional<int> rank;
  std::string host;
  std::int64_t pid = 0;
  std::size_t ranks_waiting = 0;  // In a collective, for this one.
  std::int64_t milliseconds = 0;  // How long it was seen not to move; 0 for a single dump.
  std::string file;
  std::int64_t line = 0;
};

}  // namespace checkfail
