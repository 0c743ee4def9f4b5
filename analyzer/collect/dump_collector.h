#pragma once

#include <string>
#include <vector>

#include "input/source.h"
#include "model/findings.h"
#include "model/stacks.h"
#include "rulebook/matcher.h"
#include "stacks/stall.h"

namespace checkfail {

// Gathers the stack dumps and flight recordings among a job's files.
class DumpCollector {
 public:
  // Reads the file if all of it is a dump in JSON, and returns whether it was.
  bool read_whole(const std::string& name, Source& text, Findings& findings);

  // Takes the dumps that were found among a file's lines.
  void add(const InputFile& file, std::vector<ProcessSample> dumps);

  void finish(Findings& findings, const Matcher& matcher);

 private:
  std::vector<ProcessSample> samples_;
  std::vector<RecorderDump> recordings_;
};

// Adds the event for a stall, or else what the job does.
void add_job_state(Findings& findings, const JobState& state, const Matcher& matcher);

}  // namespace checkfail
