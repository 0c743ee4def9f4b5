#pragma once

#include <functional>
#include <memory>

#include "diagnose/diagnose.h"
#include "diagnose/probe_plan.h"
#include "packages/overlay_trial.h"

// The one entry point from what was read to a diagnosis. Every front end calls diagnose().
//
//   findings -> add machine state and installed packages -> analysis -> probes -> causes and fixes
//
// The engine starts no process. A front end that may do so passes the functions that do.

namespace checkfail {

// Where a crash's probe results come from.
struct ProbeSource {
  ProbeReport report;  // The environment, how it relates to the crash, and any results that are already known.
  bool saved = false;  // The report was made earlier, and the engine is to judge whether it is evidence.
  Prober prober;       // Runs the probes that the report lacks, and tries fixes. If empty, none is run.
  Values variables;    // The job's, among those that the rules ask about. An empty one is unset.
  Overlay overlay;     // Tries package fixes. If empty, none is tried.
};

struct Request {
  // Adds machine state that the log lacks, such as Xids. It gets an analysis of the log alone, which it must
  // not use once it has changed the findings, and returns whether it changed them. Optional.
  std::function<bool(const Analysis& log_alone, Findings& findings)> add_machine_findings;

  // Whether a probe report that is pasted into the text is used. If there is one, `find_probes` is not called.
  bool use_pasted_probes = true;

  // Optional. Without it, no probe is run.
  std::function<ProbeSource(const Analysis&)> find_probes;
};

struct Result {
  Diagnosis diagnosis;
  std::unique_ptr<Findings> test_findings;  // Of a test run: its first group's, which `analysis` is of.
  std::unique_ptr<Analysis> analysis;  // What the findings say without probes. It points into them and the rulebook.
};

// A test run is diagnosed once for each group of failed tests, and `find_probes` is called for the first few.
// With the default request it diagnoses from the text alone. Throws only what the request's functions throw.
Result diagnose(const Rulebook& book, Findings& findings, const Request& request = {});

}  // namespace checkfail
