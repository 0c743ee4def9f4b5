#include "diagnose/origin.h"

#include <algorithm>
#include <set>

#include "diagnose/claims.h"
#include "diagnose/quotations.h"
#include "diagnose/relations.h"
#include "diagnose/trace_back.h"

namespace checkfail {
namespace {

EventIndex earliest_with(const Claims& claims, Claim claim) {
  const EventIndex any = claims.earliest([&](std::size_t i) { return claims[i] == claim; });
  const EventIndex printed =
      claims.earliest([&](std::size_t i) { return claims[i] == claim && !claims.event(i).in_prose; });
  if (!any || !printed) return any;
  // Prefer the program's own output to a person's paraphrase, unless a rule recognises only the paraphrase.
  return claims.judgement(*printed).specific() || !claims.judgement(*any).specific() ? printed : any;
}

// For a log in which nothing is known to be an error.
std::optional<Choice> best_weak_claim(const Claims& claims) {
  // A launcher stops the other workers before it says which one failed.
  EventIndex ending =
      claims.earliest([&](std::size_t i) { return claims[i] == Claim::ending && claims.event(i).signal != "SIGTERM"; });
  if (!ending) ending = earliest_with(claims, Claim::ending);
  // Of many unknown error lines, those that led up to the end matter.
  const EventIndex complaint = claims.earliest([&](std::size_t i) {
    return claims[i] == Claim::complaint &&
           (!ending || (i < *ending && is_near(claims.event(i), claims.event(*ending))));
  });
  if (const EventIndex clue = earliest_with(claims, Claim::lone_clue)) {
    if (ending && is_near(claims.event(*clue), claims.event(*ending)) && !stops_program(claims.event(*ending)))
      return Choice{*clue, "it is a known warning next to the end, and no error is known"};
    if (!ending && (!complaint || *clue < *complaint))
      return Choice{*clue, "it is a known warning that counts as the failure where there is no other"};
  }
  if (complaint) {
    // "Loading failed" is often followed by the reason.
    const EventIndex reason = claims.earliest([&](std::size_t i) {
      return claims[i] == Claim::complaint && i > *complaint && !claims.judgement(i).causes.empty() &&
             is_near(claims.event(*complaint), claims.event(i)) && claims.judgement(*complaint).causes.empty();
    });
    if (reason) return Choice{*reason, "it is the first of the last error lines that says what is wrong"};
  }
  if (complaint) return Choice{*complaint, "it is the first error line that leads up to the end"};
  const EventIndex words = earliest_with(claims, Claim::last_words);
  if (words && ending && claims.event(*ending).kind == EventKind::notice &&
      claims.event(*words).line <= claims.event(*ending).line)
    return Choice{*words, "it is the last line that tells of a failure before the exit status"};
  if (ending) return Choice{*ending, "it says that something failed, and nothing says what"};
  if (const EventIndex stack = earliest_with(claims, Claim::fragment)) {
    // A report often opens with its error. The work that follows it is then the log from its start.
    const EventIndex title = claims.earliest([&](std::size_t i) {
      const Judgement& quoted = claims.judgement(i);
      return claims.event(i).line == 1 && claims.event(i).file == claims.event(*stack).file &&
             may_be_quotation(claims.event(i)) && quoted.specific() && quoted.role == Role::origin;
    });
    if (title) return Choice{*title, "the text opens with this error, and ends in a stack trace without one"};
    return Choice{*stack, "the text contains only a stack trace"};
  }
  if (words) return Choice{*words, "the log's last words tell of a failure"};
  return std::nullopt;
}

std::optional<Choice> strongest_claim(const Claims& claims) {
  for (const auto& [claim, reason] : {
           std::pair(Claim::failure, "it is the first error that stops a program, or that a rule knows"),
           std::pair(Claim::symptom, "it is the first known error, though its line is not marked as one"),
           std::pair(Claim::death, "it is the first report of a crash or a kill, and no error comes with it"),
           std::pair(Claim::consequence, "it is a known consequence, and its cause is not in the text"),
       }) {
    if (const EventIndex found = earliest_with(claims, claim)) return Choice{*found, reason};
  }
  return best_weak_claim(claims);
}

std::optional<Choice> failure_of_later_run(const Claims& claims, std::size_t failure) {
  const Event& earlier = claims.event(failure);
  if (earlier.later_output.progress_lines < steps_of_real_work) return std::nullopt;
  for (std::size_t i = failure + 1; i < claims.size(); ++i) {
    const Event& later = claims.event(i);
    if (claims[i] == Claim::failure && stops_program(later) && later.file == earlier.file && later.rank == earlier.rank)
      return Choice{i, "work continued after the earlier failure, so the job was run again"};
  }
  return std::nullopt;
}

// A process dies once. So where one script's uncaught tracebacks stand far apart in one stream, and no launcher reports
// ranks, the script was run again without a start-up line to show it.
std::optional<Choice> last_crash_of_script(const Claims& claims, std::size_t failure) {
  const Event& first = claims.event(failure);
  if (first.script.empty()) return std::nullopt;
  EventIndex last;
  std::set<std::int64_t> chains;
  for (std::size_t i = failure + 1; i < claims.size(); ++i) {
    const Event& event = claims.event(i);
    if (event.file != first.file) continue;
    if (event.kind == EventKind::notice && event.rank) return std::nullopt;
    if (claims[i] != Claim::failure || event.rank != first.rank || event.passage != first.passage) continue;
    if (event.script != first.script || event.chain == first.chain) continue;
    if (chains.insert(event.chain).second) last = i;
  }
  if (!last || is_near(first, claims.event(*last))) return std::nullopt;
  // One vague error after a known one may be another rank's consequence of it.
  if (chains.size() == 1 && claims.judgement(failure).specific() && !claims.judgement(*last).specific())
    return std::nullopt;
  return Choice{*last, "the same script crashed again much later, so it was run again"};
}

// A signal that comes with no message and no stack says less than the error line just before it.
std::optional<Choice> error_before_signal(const Claims& claims, std::size_t death) {
  constexpr std::int64_t max_gap_lines = 2;  // An error line often ends in a blank one.
  const Event& signal = claims.event(death);
  // SIGKILL comes from outside, whatever the program was saying.
  if (claims[death] != Claim::death || !signal.frames.empty() || signal.signal == "SIGKILL") return std::nullopt;
  const EventIndex error = claims.earliest([&](std::size_t i) {
    const Event& event = claims.event(i);
    const std::int64_t gap =
        signal.first_line - std::max(event.last_line, event.last_seen) + (signal.from_status ? 1 : 0);
    const bool just_before =
        event.file == signal.file && gap >= 1 && gap <= max_gap_lines && event.later_output.progress_lines == 0;
    return (claims[i] == Claim::complaint || claims[i] == Claim::last_words) && just_before;
  });
  if (!error) return std::nullopt;
  return Choice{*error, "the signal follows from this error line just before it"};
}

// A crash or a kill is usually an error's result, but not that of an error which came after it, as when a script's next
// command misses the output of the one that was killed. Nor of a mere warning that the program went on from.
std::optional<Choice> unexplained_death(const Claims& claims, std::size_t chosen) {
  constexpr std::int64_t max_gap_after_warning = 12;
  const Judgement& error = claims.judgement(chosen);
  const bool only_logged = claims[chosen] == Claim::symptom && error.event->severity != Severity::none &&
                           error.event->severity < Severity::error;
  const EventIndex death = claims.earliest([&](std::size_t i) {
    const Event& event = claims.event(i);
    if (claims[i] != Claim::death || event.kind != EventKind::notice || event.file != error.event->file) return false;
    if (event.from_status || event.rank != error.event->rank) return false;
    if (i > chosen) return only_logged && event.first_line - error.event->last_seen > max_gap_after_warning;
    // A report's first line may be its title. SIGTERM is how a script stops its own helpers.
    if (event.line == 1 || event.passage != error.event->passage || event.signal == "SIGTERM") return false;
    const bool follows = error.lacks_input && is_near(event, *error.event) && event.later_output.progress_lines == 0;
    return only_logged || follows;
  });
  if (!death) return std::nullopt;
  return Choice{*death,
                *death < chosen ? "a process died before that error" : "a process died long after that warning"};
}

// Threads and workers fail as a stopped job is torn down.
std::optional<Choice> stop_request_before(const Claims& claims, std::size_t failure) {
  if (claims.judgement(failure).likely) return std::nullopt;
  const EventIndex request = claims.earliest([&](std::size_t i) {
    const Event& event = claims.event(i);
    // A launcher stops its ranks because one has failed.
    if (i >= failure || claims[i] == Claim::none || event.kind != EventKind::notice || event.rank) return false;
    return claims.judgement(i).ending == Ending::stopped && is_near(event, claims.event(failure));
  });
  if (!request) return std::nullopt;
  return Choice{*request, "the job had just been told to stop"};
}

// Python code often catches one exception to raise a clearer one.
std::optional<Choice> known_in_chain(const Claims& claims, std::size_t failure) {
  const std::int64_t chain = claims.event(failure).chain;
  if (claims.judgement(failure).specific() || chain == 0) return std::nullopt;
  const EventIndex known = claims.earliest([&](std::size_t i) {
    return claims.event(i).chain == chain && claims.judgement(i).specific() && claims[i] <= Claim::consequence;
  });
  if (known) return Choice{*known, "it is the first exception of its chain that a rule knows"};
  // One without a message, such as StopIteration, was only how the code got to its handler.
  const auto is_bare = [&](std::size_t i) { return claims.event(i).message == claims.event(i).exception_type; };
  if (!is_bare(failure) || !claims.judgement(failure).causes.empty()) return std::nullopt;
  const EventIndex worded = claims.earliest(
      [&](std::size_t i) { return claims.event(i).chain == chain && claims[i] == Claim::failure && !is_bare(i); });
  if (!worded) return std::nullopt;
  return Choice{*worded, "it is the first exception of its chain that has a message"};
}

// A job that was stuck ends in a time-out or an interruption, which say less. Any other failure stands.
std::optional<Choice> stall_behind(const Claims& claims, EventIndex origin) {
  if (origin) {
    const Judgement& judgement = claims.judgement(*origin);
    const bool timed_out = judgement.signature != nullptr && judgement.signature->tally == Tally::timeout;
    if (judgement.ending == Ending::crashed && !timed_out && claims.event(*origin).kind != EventKind::stack)
      return std::nullopt;
  }
  for (std::size_t i = claims.size(); i-- > 0;) {
    if (claims.event(i).kind == EventKind::stall) return Choice{i, "the job's stacks show where it was stuck"};
  }
  return std::nullopt;
}

std::vector<OriginStep> what_was_set_aside(const Claims& claims) {
  constexpr std::size_t max_listed = 20;
  std::vector<OriginStep> steps;
  for (std::size_t i = claims.size(); i-- > 0 && steps.size() < max_listed;) {
    if (claims.why_survived(i).empty() || claims.judgement(i).is_nothing()) continue;
    steps.insert(steps.begin(), {"survived", claims.event(i).file, claims.event(i).line, claims.why_survived(i)});
  }
  if (const EventIndex earlier = claims.earlier_failure()) {
    const Event& event = claims.event(*earlier);
    steps.push_back({"earlier-run", event.file, event.line, "the program was run again after it"});
  }
  if (claims.attempt_start() > 0) {
    const Event& restart = claims.event(claims.attempt_start());
    steps.push_back({"restart", restart.file, restart.line, "the job restarted here and failed again"});
  }
  return steps;
}

}  // namespace

OriginResult find_origin(const std::vector<Judgement>& judged, const Findings& findings) {
  const Claims claims(judged, findings);
  OriginResult found{.attempt_start = claims.attempt_start(),
                     .earlier_failure = claims.earlier_failure(),
                     .steps = what_was_set_aside(claims)};
  std::size_t current = 0;
  std::set<std::size_t> visited;
  const auto move_to = [&](std::string_view step, const std::optional<Choice>& choice) {
    if (!choice) return false;
    found.origin = current = choice->index;
    found.steps.push_back({step, claims.event(current).file, claims.event(current).line, choice->reason});
    return true;
  };
  const auto trace_back = [&] {
    do {
      visited.insert(current);
    } while (move_to("trace-back", explaining_event(claims, current, visited)));
  };

  if (move_to("first-choice", strongest_claim(claims))) {
    if (claims[current] == Claim::failure) {
      while (move_to("later-run", failure_of_later_run(claims, current))) continue;
      move_to("later-run", last_crash_of_script(claims, current));
      move_to("chain", known_in_chain(claims, current));
    }
    trace_back();
    if (claims[current] < Claim::death) move_to("death", unexplained_death(claims, current));
    const std::size_t effect = current;
    if (move_to("stop-request", stop_request_before(claims, effect)) ||
        move_to("signal", error_before_signal(claims, effect)))
      visited.insert(effect);
    move_to("quotation", original_of(claims, current));
    if (move_to("quotation", completion_of(claims, current, visited))) trace_back();
  }
  if (const EventIndex effect = found.origin; move_to("stall", stall_behind(claims, effect)) && effect)
    visited.insert(*effect);
  found.relations = relate_events(claims, found.origin, visited);
  // The status is the last event. It counts even if a rule calls it harmless.
  if (!found.origin && findings.failed && !judged.empty())
    move_to("exit-status", Choice{judged.size() - 1, "the exit status is not 0, and the text shows no error"});
  return found;
}

}  // namespace checkfail
