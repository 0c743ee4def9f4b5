#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "model/findings.h"
#include "model/probe.h"

namespace checkfail {

enum class Outcome { diagnosed, unrecognized, no_failure };
enum class Confidence { confirmed, likely, possible, ruled_out };

// How an event other than the origin stands to it.
enum class Relation { consequence, other_failure, survived, clue, harmless };

std::string_view name_of(Outcome outcome);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Relation relation);

struct Fix {
  std::string text;
  std::string command;  // Safe to paste: whatever came from the log is quoted.
  std::string warning;
  Values sets;        // The variables that the command changes; an empty value unsets one.
  std::string trial;  // The probe that can try it.
  std::string tried;  // What that probe showed; empty if it was not tried.
};

struct Cause {
  std::string id;
  std::string title;
  std::string statement;  // What went wrong in this crash: one sentence of `evidence`. Empty if only the title says.
  Confidence confidence = Confidence::possible;
  std::vector<std::string> evidence;
  std::string decide;                     // What would tell it from the others.
  std::vector<std::string> probes;        // The probes that can decide it.
  std::vector<std::string> observations;  // Those of probes that its evidence rests on.
  std::vector<Fix> fixes;
  std::string owner;   // Whose it is: "program", "environment", "hardware" or "scheduler". Empty if no rule says.
  bool retry = false;  // Whether a plain retry can help.
};

// Events of one kind that are not the origin, told in a line.
struct RelatedEvents {
  Relation relation = Relation::consequence;
  Event first;  // Its count and ranks cover the whole group.
  std::string signature;
  std::string summary;
};

// Where a rank ran. What the log does not tell is empty.
struct Site {
  std::string host;
  std::string card;  // The number that its process knew it by.
  std::string bus;   // The card's PCI address: "0000:3b:00".
};

// How far one rank had got when a collective timed out. Work is numbered within a process group.
struct RankWork {
  int rank = 0;
  std::string host;
  bool timed_out = false;
  bool lagging = false;  // It never enqueued work that another rank waited in.
  std::string operation;
  std::optional<std::int64_t> waited_in;
  std::optional<std::int64_t> enqueued;
  std::optional<std::int64_t> completed;
};

struct RankTable {
  std::vector<RankWork> rows;     // Of the ranks that reported, by rank.
  std::optional<int> world_size;  // If the log states it.
  std::vector<int> silent;        // They are in the input, and report nothing of the time-out.
  std::vector<int> absent;        // Nothing in the input is known to be theirs: silent, or their log is not in it.
  std::vector<std::string> suspect_hosts;  // Of the lagging ranks, or else of the silent ones, where known.
  bool compared = false;                   // All the numbers are known to be of one process group.
  bool whole_world = false;                // That group holds every rank.
  bool clipped = false;                    // Reports may have been left out while reading.
};

// One decision on the way to the origin: an event that was set aside or chosen. Its views are of literals.
struct OriginStep {
  std::string_view step;
  std::string file;
  std::int64_t line = 0;
  std::string_view reason;
};

struct Diagnosis {
  Outcome outcome = Outcome::no_failure;
  std::string framework;  // Its id; empty when unknown.
  std::optional<Event> origin;
  std::vector<OriginStep> origin_steps;
  std::string signature;           // The one that recognised the origin.
  std::string matched;             // What it matched in the message, with white space collapsed.
  std::optional<Frame> key_frame;  // The innermost frame that is not folded.
  std::optional<Frame> user_frame;
  std::vector<Cause> causes;         // Best first.
  std::vector<Cause> side_findings;  // Faults that the probes showed, and that do not explain the origin.
  std::vector<RelatedEvents> related;
  Site site;                       // Of the origin.
  std::optional<RankTable> ranks;  // If a collective timed out.
  Facts facts;
  ProbeReport probes;
  std::string fingerprint;
  std::vector<std::string> fingerprint_parts;  // What was hashed: the message, then frames.
  bool fingerprint_weak = false;
  std::vector<std::string> notes;  // About the input: empty, cut short, clipped, damaged.
};

}  // namespace checkfail
