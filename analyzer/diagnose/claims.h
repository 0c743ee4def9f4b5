#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "diagnose/judgement.h"
#include "model/findings.h"
#include "text/time.h"

namespace checkfail {

// An event's claim to be the origin, strongest first.
enum class Claim {
  failure,      // A program stopped on it, or it is an error that the rules know.
  symptom,      // A known error, on a line that is only a warning or has no level.
  death,        // A process death that is a cause in itself, such as a segmentation fault.
  consequence,  // A known consequence that has causes of its own, such as a timeout.
  complaint,    // An error-level line that no rule knows, or an exception's bare name.
  lone_clue,    // A warning that people would call the failure when there is no other.
  last_words,   // A line near the end that only its plain words mark as a failure.
  ending,       // Only says that something failed: a launcher's traceback, an exit code.
  fragment,     // A stack without its message.
  none,
};

using EventIndex = std::optional<std::size_t>;

// An event that a step chose, and why, in words for the JSON report.
struct Choice {
  std::size_t index = 0;
  std::string_view reason;
};

// A log's events, each with its claim. The steps that find the origin all work on this.
class Claims {
 public:
  // `judged` is indexed by Event::order, and must outlive this object.
  Claims(const std::vector<Judgement>& judged, const Findings& findings);

  std::size_t size() const { return judged_.size(); }
  const Judgement& judgement(std::size_t i) const { return judged_[i]; }
  const Event& event(std::size_t i) const { return *judged_[i].event; }
  Claim operator[](std::size_t i) const { return claims_[i]; }

  // How the log shows that the run survived the event; empty if it does not.
  std::string_view why_survived(std::size_t i) const { return survivals_[i]; }

  // The restart that began the last attempt that failed; 0 if there was none.
  std::size_t attempt_start() const { return attempt_start_; }

  // Whether the event is from before a rerun in its file that failed in turn, or that worked.
  bool is_of_earlier_run(std::size_t i) const { return earlier_run_[i]; }

  // The last failure among those; nothing if there is none.
  EventIndex earlier_failure() const { return earlier_failure_; }

  // The earliest event of that attempt that passes the test; nothing if none does.
  EventIndex earliest(const std::function<bool(std::size_t)>& test) const;

 private:
  void set_aside_earlier_runs(const Findings& findings);
  void set_aside_side_processes();
  void demote_next_commands(const Findings& findings);
  bool before(std::size_t a, std::size_t b) const;

  const std::vector<Judgement>& judged_;
  std::vector<std::string_view> survivals_;
  std::vector<Claim> claims_;
  std::vector<std::optional<Timestamp>> times_;  // Empty for one file.
  std::vector<bool> earlier_run_;
  EventIndex earlier_failure_;
  std::size_t attempt_start_ = 0;
};

// A failed check, a fatal line or an exception.
bool stops_program(const Event& event);

// Whether `later` begins within 60 lines of the end of `earlier`, in the same file.
bool is_near(const Event& earlier, const Event& later);

// Whether the event has no frames or log level, as when a person repeats an error in a title.
bool may_be_quotation(const Event& event);

}  // namespace checkfail
