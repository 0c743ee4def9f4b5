#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "input/source.h"

namespace checkfail {

constexpr int max_archive_depth = 4;
constexpr std::uint64_t free_expansion = 256ULL << 20U;  // Up to this size any ratio is accepted.
constexpr std::uint64_t max_ratio = 500;
constexpr int max_archive_members = 100000;

struct InputVisitor {
  std::function<void(const std::string& name, Source& text)> text;  // UTF-8, unless the input has invalid bytes.
  std::function<void(const std::string& warning)> warn;
  std::function<void()> heard;  // Optional. Called as soon as anything comes on standard input.
};

// What comes on standard input. A job can print binary data between messages, so the last two accept it.
enum class StandardInput {
  log,         // Like a file.
  live_pipe,   // Passed on by --tee. It can be a file too.
  job_output,  // The standard output and error of a job under `run`. An archive there is the job's product, not a log.
};

// Opens files, directories and archives, and passes each text file to the visitor. "-" is standard input.
// Throws Error for a path that cannot be read, one that contains no text, and an archive past the limits above.
// Inside a directory or an archive, a file that is not text only produces a warning.
void read_inputs(const std::vector<std::string>& paths, const InputVisitor& visitor,
                 StandardInput standard_input = StandardInput::log);

// The same for a source that is already open.
void read_input(const std::string& name, Source& bytes, const InputVisitor& visitor);

}  // namespace checkfail
