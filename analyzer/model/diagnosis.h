#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/findings.h"
#include "model/package_change.h"
#include "model/probe.h"

namespace checkfail {

enum class Outcome { diagnosed, unrecognized, no_failure };
enum class Ending { success, stopped, crashed, stalled, cut_off };  // Of the last run.
enum class Confidence { confirmed, likely, possible, ruled_out };

// How an event other than the origin relates to the origin.
enum class Relation { consequence, other_failure, survived, clue, harmless };

std::string_view name_of(Outcome outcome);
std::string_view name_of(Ending ending);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Relation relation);

// A fix's package change, and the fix as it was before a plan for that change was added to it.
struct TriableChange {
  PackageChange change;
  std::string text;
  std::string warning;
  std::string variables;  // The command that sets them.
  bool search = false;    // Earlier releases are tried in turn, and the fix is shown only if one works.
};

struct Fix {
  std::string text;
  std::string command;  // Safe to paste: whatever came from the log is quoted.
  std::string warning;
  Values sets;                            // The variables that the command changes; an empty value unsets one.
  std::string trial;                      // The probe that can test this fix.
  std::string tried;                      // What a trial showed; empty if it was not tried.
  std::optional<TriableChange> packages;  // Set if it can be tried in an overlay.
};

struct Cause {
  std::string id;
  std::string title;
  std::string statement;  // What went wrong in this crash: one sentence of `evidence`. Empty if the title is all.
  Confidence confidence = Confidence::possible;
  std::vector<std::string> evidence;
  std::string decide;                     // How to distinguish it from the other causes.
  std::vector<std::string> probes;        // The probes that can confirm it or rule it out.
  std::vector<std::string> observations;  // The probe observations used as evidence.
  std::vector<Fix> fixes;
  std::vector<Fix> next;  // Steps that find out more, and cure nothing.
  std::string owner;      // At fault: "program", "environment", "hardware" or "scheduler". Empty if no rule says.
  bool retry = false;     // Whether a plain retry can help.
};

// Events of one kind that are not the origin, summarized in one line.
struct RelatedEvents {
  Relation relation = Relation::consequence;
  Event first;  // Its count and ranks cover the whole group.
  std::string signature;
  std::string summary;
};

// Where a rank ran. Fields that the log does not provide are empty.
struct Site {
  std::string host;
  std::string card;  // The GPU's device index within the process.
  std::string bus;   // The GPU's PCI address: "0000:3b:00".
};

// How far one rank had got when a collective timed out. Work is numbered within a process group.
struct RankWork {
  int rank = 0;
  std::string host;
  bool timed_out = false;
  bool lagging = false;  // It never enqueued work that another rank was waiting on.
  std::string operation;
  std::optional<std::int64_t> waited_in;
  std::optional<std::int64_t> enqueued;
  std::optional<std::int64_t> completed;
};

struct RankTable {
  std::vector<RankWork> rows;              // One per rank that reported, sorted by rank.
  std::optional<int> world_size;           // If the log states it.
  std::vector<int> silent;                 // Ranks that appear in the input but do not report the timeout.
  std::vector<int> absent;                 // Ranks with no known output: silent, or their log is not in the input.
  std::vector<std::string> suspect_hosts;  // Known hosts of the lagging ranks, or else of the silent ones.
  bool compared = false;                   // All the numbers are known to come from one process group.
  bool whole_world = false;                // That group contains every rank.
  bool clipped = false;                    // Reports may have been left out while reading.
};

// One step in choosing the origin: an event that was rejected or chosen. The views point to string literals.
struct OriginStep {
  std::string_view step;
  std::string file;
  std::int64_t line = 0;
  std::string_view reason;
};

// A framework that runs on top of another, such as DeepSpeed.
struct Layer {
  std::string id;
  std::string name;
};

// How many of a test run's groups are probed, and reported in full.
constexpr std::size_t max_groups_in_full = 5;

struct Diagnosis {
  Outcome outcome = Outcome::no_failure;
  Ending ending = Ending::cut_off;
  std::string framework;      // Its id; empty when unknown.
  std::vector<Layer> layers;  // Outermost first.
  std::optional<Event> origin;
  std::vector<OriginStep> origin_steps;
  std::optional<Event> earlier_failure;  // Without an origin: the last failure of a run that a later run made good.
  std::string activity;                  // Without an origin: what samples show the job to be doing.
  std::string signature;                 // The signature that matched the origin.
  std::string matched;                   // What it matched in the message, with white space collapsed.
  std::optional<Frame> key_frame;        // The innermost frame that is not folded.
  std::optional<Frame> user_frame;
  CodeOwner raised_by;              // Whose code answers for the origin.
  std::vector<std::string> advice;  // What the origin's own message says to do.
  std::string next;           // Without a cause: what the origin's signature says of it, and of how to find out more.
  std::vector<Cause> causes;  // Best first.
  std::vector<Cause> side_findings;  // Problems that probes found, but that do not explain the origin.
  std::vector<RelatedEvents> related;
  Site site;                       // Where the origin occurred.
  std::optional<RankTable> ranks;  // If a collective timed out.
  Facts facts;
  ProbeReport probes;
  std::string fingerprint;
  std::vector<std::string> fingerprint_parts;  // What was hashed: the message, then frames.
  bool fingerprint_weak = false;
  std::vector<std::string> notes;  // About the input: empty, truncated, clipped, damaged.
  std::vector<std::string> tests;  // The failed tests that it explains.
  std::vector<Diagnosis> groups;   // Of a test run: one for each cause. The other fields are those of the first.
};

}  // namespace checkfail
