#pragma once

#include <string>
#include <vector>

#include "model/diagnosis.h"

// The phrases that the text and Markdown reports share. They contain raw log text, which each format must escape.

namespace checkfail {

std::string title_of(const Cause& cause);
std::string ownership_of(const Cause& cause);     // Its owner and whether retrying helps; empty if no owner.
std::string ownership_label(const Cause& cause);  // What stands between its id and that.
std::string side_note(const Cause& cause);        // For a fault that does not explain the origin.

// A cause's next steps, with their commands, and then what would decide it, as one paragraph.
std::string next_steps_of(const Cause& cause);
std::string place_of(const Event& event);          // "train.log:41"; empty for a live job, whose output is in no file.
std::string describe_origin(const Event& origin);  // Its place, source, rank, host and count.
std::string describe_frame(const Frame& frame);
std::string label_of(Relation relation);

// The names of the first failed tests, and then "and 3 more" if there are others.
std::vector<std::string> some_tests(const Diagnosis& diagnosis, std::size_t max_named);

// The stack, innermost first, with each run of folded frames as one line.
struct StackLine {
  std::string text;
  bool folded = false;
  bool key = false;  // The innermost unfolded frame.
};
std::vector<StackLine> fold_stack(const Event& origin, std::size_t max_lines);

// "CUDA 8.0, cuDNN 6": the facts that people ask for first.
std::string main_facts(const Diagnosis& diagnosis);

std::string describe_gpu(const Site& site);  // "GPU 3 at 0000:3b:00"; empty if it is unknown.

// The table of ranks after a collective timeout. Ranks that report the same share a row, and the first row is the
// heading. The sentences name the ranks to look at, and say what the input does not show.
std::vector<std::vector<std::string>> rank_rows(const RankTable& table);
std::vector<std::string> rank_sentences(const RankTable& table);

// Returns the relevant probe results: those that evidence depends on, and the first cause's probes that went wrong.
std::vector<ProbeResult> relevant_results(const Diagnosis& diagnosis);

// Where the probes ran, and whether they are used as evidence.
std::string probes_heading(const ProbeReport& probes);

// What to run for a better answer; empty if probes would not help or were already used as evidence.
std::string next_step(const Diagnosis& diagnosis);

// "torch 2.8.0", "the plug-in ComfyUI-KJNodes"; empty for the user's own code, and where it is unknown.
std::string describe_owner(const CodeOwner& owner);

}  // namespace checkfail
