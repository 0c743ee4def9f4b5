#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/findings.h"
#include "model/line.h"
#include "rulebook/rules.h"

namespace checkfail {

// Follows one file's ordinary lines, in constant memory, to learn where its runs begin and how the last one ends.
//
// A program that is run again prints again what it printed first. So the first lines of the file, and the first after
// each crash, are remembered without their digits. When enough of them come back after a crash, a new run has begun:
//
//   Loading run.yaml      remembered          Loading run.yaml      1 repeated
//   Using cuda:0          remembered          Using cuda:1          2
//   11 M parameters       remembered          12 M parameters       3: this is run 1
//   KeyError: 'label'     a crash             step 1 loss 2.0       which makes progress
//
// Another command of the same script prints other lines, and so does not take the crash back.
class Timeline {
 public:
  explicit Timeline(const Rulebook& book) : book_(book) {}

  // `in_event` says that the parser took the line. `last_crash` is the last line on which a process died, or 0.
  void read(const Line& line, bool in_event, std::int64_t last_crash);

  // For the lines that follow: whether they are a test runner's, which starts up alike whatever tests it is given.
  void set_in_test_run(bool in_test_run) { in_test_run_ = in_test_run; }

  // The line on which the last run began, if it repeated an earlier run's command and finished; otherwise 0.
  std::int64_t repeated_from() const { return same_command_ && last_working_run_ == run_ ? run_start_ : 0; }

  // Whether it needs every line, trigger or not.
  bool awake() const;

  // The run that a recent line belongs to, from 0.
  int run_of(std::int64_t line) const { return line >= run_start_ || run_ == 0 ? run_ : run_ - 1; }

  // Fills in what it learned. Returns the lines near the end that tell of a failure and are no events, the last first.
  // In a text of a few lines all are returned, and only those that tell of a failure are marked `last_words`.
  std::vector<Event> finish(InputFile& file);

 private:
  struct Recent {
    Line line;
    bool in_event = false;
  };

  struct Opening {
    std::size_t key;  // The hash of a line with which a run began.
    std::int64_t line;
  };

  void look_for_rerun(const Line& line, bool in_event);
  void remember(std::size_t key);
  std::vector<Event> last_words() const;

  const Rulebook& book_;
  std::vector<Recent> recent_;  // A ring, until finish() puts it in order.
  std::size_t lines_read_ = 0;
  std::vector<Opening> openings_;
  std::vector<std::size_t> seen_since_crash_;
  int repeats_ = 0;                       // How many of those were known from before it.
  std::int64_t repeats_from_ = 0;         // The earliest line that they repeat.
  std::int64_t first_repeated_line_ = 0;  // Likewise, over all reruns.
  int openings_wanted_ = 8;
  std::int64_t line_ = 0;
  std::int64_t last_crash_ = 0;
  std::int64_t run_start_ = 0;
  int run_ = 0;
  int steps_ = 0;  // Of this run, if it is not the first.
  bool same_command_ = false;
  int last_working_run_ = 0;
  bool pasted_ = false;
  bool in_test_run_ = false;
};

}  // namespace checkfail
