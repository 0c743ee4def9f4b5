#include "diagnose/origin.h"

#include <algorithm>
#include <functional>

#include "text/strings.h"

namespace checkfail {
namespace {

using Index = std::optional<std::size_t>;

constexpr std::int64_t nearby_lines = 60;
constexpr std::int64_t long_after_lines = 1000;  // More than a block-buffered stdout can flush at exit.

// An event's claim to be the origin, strongest first.
enum class Claim {
  failure,      // A program stopped on it, or it is an error that the rules know.
  symptom,      // A known error, on a line that is only a warning or has no level.
  death,        // A notice of a death that is a cause in itself, such as a segmentation fault.
  consequence,  // A known consequence that has causes of its own, such as a time-out.
  complaint,    // An error-level line that no rule knows, or an exception's bare name.
  lone_clue,    // A warning that people would call the failure when there is no other.
  ending,       // Only says that something failed: a launcher's traceback, an exit code.
  fragment,     // A stack without its message.
  none,
};

bool stops_program(const Event& event) {
  return event.kind == EventKind::check || event.kind == EventKind::fatal || event.kind == EventKind::exception;
}

bool near(const Event& earlier, const Event& later) {
  return earlier.file == later.file &&
         later.first_line - std::max(earlier.last_line, earlier.last_seen) <= nearby_lines;
}

// An uncaught exception's traceback begins at the top of the program or of a thread.
bool was_caught(const Event& event) {
  if (event.handled) return true;
  if (event.frames.empty() || !event.frames.back().python || event.first_line == event.line) return false;
  const std::string& outermost = event.frames.back().function;
  return !outermost.empty() && outermost != "<module>" && outermost != "_run_module_as_main" &&
         !outermost.starts_with("_bootstrap");
}

bool ended_only_a_thread(const Event& event) {
  // multiprocessing's outermost frame is `_bootstrap`, and threading's `_bootstrap_inner` or a `_bootstrap` of its own.
  return !event.frames.empty() && event.frames.back().file.ends_with("threading.py");
}

// It has nothing but its words, as when a person repeats an error in a title.
bool may_be_quotation(const Event& event) {
  return event.frames.empty() && event.severity == Severity::none && event.kind != EventKind::notice;
}

// A quotation may leave out the start of an exception's text, and add words around a check's expression.
bool repeats_words(const Event& later, const Event& quotation) {
  if (!quotation.expression.empty() && quotation.expression == later.expression) return true;
  std::string words = collapse_space(headline(quotation));
  const std::string& type = quotation.exception_type;
  if (!type.empty() && type == later.exception_type && words.starts_with(type + ": ")) words.erase(0, type.size() + 2);
  return contains(collapse_space(later.message), words);
}

class Chooser {
 public:
  Chooser(const std::vector<Judgement>& judged, const Findings& findings) : judged_(judged), findings_(findings) {
    for (const Judgement& judgement : judged) {
      const Event& event = *judgement.event;
      if (event.kind == EventKind::notice && judgement.role != Role::harmless) someone_died_ = true;
    }
    for (const Judgement& judgement : judged) survived_.push_back(survived(judgement));
    for (std::size_t i = 0; i < judged.size(); ++i) claims_.push_back(claim_of(i));
    set_aside_earlier_attempts();
  }

  Story tell() {
    Story story{.origin = choose(), .attempt_start = attempt_start_};
    if (story.origin) story.origin = best_telling(trace_back(*story.origin));
    if (const Index whole = story.origin ? uncut_telling(*story.origin) : std::nullopt)
      story.origin = trace_back(*whole);
    for (std::size_t i = 0; i < judged_.size(); ++i) story.relations.push_back(relation(i, story.origin));
    return story;
  }

 private:
  const Event& event(std::size_t i) const { return *judged_[i].event; }

  bool survived(const Judgement& judgement) const {
    const Event& it = *judgement.event;
    if (it.kind == EventKind::notice || it.severity == Severity::fatal) return false;
    if (it.ignored) return !judgement.specific();
    const bool worked_on = it.aftermath.progress_lines >= 2;
    if (!stops_program(it)) return worked_on || it.aftermath.finished || (it.handled && !judgement.specific());
    if (it.kind != EventKind::exception) return false;
    // Only work can show that an exception was survived. A batch script prints its closing line either way.
    if (it.handled) return it.aftermath.progress_lines > 0;
    if (!worked_on) return false;
    if (was_caught(it)) return ran_long_after(it) || !someone_died_;
    if (someone_died_) return false;
    if (ended_only_a_thread(it) && it.aftermath.finished) return true;
    // A few steps after an uncaught exception are buffered output, which Python flushes as it exits.
    return ran_long_after(it);
  }

  bool ran_long_after(const Event& it) const {
    const auto file = std::find_if(findings_.files.begin(), findings_.files.end(),
                                   [&](const InputFile& input) { return input.name == it.file; });
    return file != findings_.files.end() && file->lines - it.last_seen > long_after_lines;
  }

  Claim claim_of(std::size_t i) const {
    const Judgement& judgement = judged_[i];
    const Event& it = event(i);
    if (judgement.role == Role::harmless || survived_[i] || judgement.is_nothing()) return Claim::none;
    if (judgement.role == Role::clue) return judgement.signature->stands_alone ? Claim::lone_clue : Claim::none;
    if (it.ignored) return Claim::lone_clue;
    if (it.kind == EventKind::stack && !judgement.specific()) return Claim::fragment;
    if (judgement.role == Role::consequence || it.wraps) {
      return judgement.specific() && !judgement.causes.empty() ? Claim::consequence : Claim::ending;
    }
    if (it.kind == EventKind::notice) return judgement.specific() ? Claim::failure : Claim::death;
    if (it.kind == EventKind::stack) return Claim::death;
    if (!judgement.specific() && may_be_quotation(it) && it.message == it.exception_type) return Claim::complaint;
    if (stops_program(it) || (it.kind == EventKind::error && judgement.specific())) return Claim::failure;
    return judgement.specific() ? Claim::symptom : Claim::complaint;
  }

  // A restarted job's failure is that of the last attempt that failed.
  void set_aside_earlier_attempts() {
    bool failed_later = false;
    for (std::size_t i = judged_.size(); i-- > 0;) {
      if (failed_later && judged_[i].signature != nullptr && judged_[i].signature->restart) {
        attempt_start_ = i;
        return;
      }
      failed_later = failed_later || claims_[i] <= Claim::consequence;
    }
  }

  // Within a file the text gives the order. Between files only the clock can.
  bool before(std::size_t a, std::size_t b) const {
    const bool timed = event(a).file != event(b).file && !event(a).time.empty() && !event(b).time.empty();
    return timed ? event(a).time < event(b).time : a < b;
  }

  Index earliest(const std::function<bool(std::size_t)>& test) const {
    Index found;
    for (std::size_t i = attempt_start_; i < judged_.size(); ++i) {
      if (test(i) && (!found || before(i, *found))) found = i;
    }
    return found;
  }

  Index earliest(Claim claim) const {
    // A person's paraphrase yields to the program's own words.
    const Index printed = earliest([&](std::size_t i) { return claims_[i] == claim && !event(i).in_prose; });
    const Index any = earliest([&](std::size_t i) { return claims_[i] == claim; });
    return printed && any && (judged_[*printed].specific() || !judged_[*any].specific()) ? printed : any;
  }

  Index choose() const {
    if (const Index failure = earliest(Claim::failure)) return within_chain(last_run(*failure));
    for (const Claim claim : {Claim::symptom, Claim::death}) {
      if (const Index found = earliest(claim)) return found;
    }
    if (const Index consequence = earliest(Claim::consequence)) return consequence;
    const Index clue = earliest(Claim::lone_clue);
    // A launcher stops the other workers before it says which one failed.
    Index ending = earliest([&](std::size_t i) { return claims_[i] == Claim::ending && event(i).signal != "SIGTERM"; });
    if (!ending) ending = earliest(Claim::ending);
    // Of many unknown error lines, those that led up to the end matter.
    const Index complaint = earliest([&](std::size_t i) {
      return claims_[i] == Claim::complaint && (!ending || (i < *ending && near(event(i), event(*ending))));
    });
    if (clue && (ending ? near(event(*clue), event(*ending)) && !stops_program(event(*ending))
                        : !complaint || *clue < *complaint))
      return clue;
    if (complaint) return complaint;
    return ending ? ending : earliest(Claim::fragment);
  }

  // When work went on for long after a failure and then failed again, the job was run again.
  std::size_t last_run(std::size_t failure) const {
    constexpr int steps_of_a_new_run = 5;
    for (std::size_t later = failure + 1; later < judged_.size(); ++later) {
      const Event& earlier = event(failure);
      const bool same_writer = event(later).file == earlier.file && event(later).rank == earlier.rank;
      if (earlier.aftermath.progress_lines >= steps_of_a_new_run && claims_[later] == Claim::failure && same_writer &&
          stops_program(event(later)))
        failure = later;
    }
    return failure;
  }

  // Python code often catches one exception to raise a clearer one, so in a chain the known one counts.
  std::size_t within_chain(std::size_t failure) const {
    if (judged_[failure].specific() || event(failure).chain == 0) return failure;
    const Index known = earliest([&](std::size_t i) {
      return event(i).chain == event(failure).chain && judged_[i].specific() && claims_[i] <= Claim::consequence;
    });
    return known.value_or(failure);
  }

  bool follows_from(std::size_t effect, std::size_t cause) const {
    const Judgement& later = judged_[effect];
    const Judgement& earlier = judged_[cause];
    if (effect == cause || earlier.role == Role::harmless || earlier.causes.empty()) return false;
    if (!earlier.specific() &&
        (claims_[cause] != Claim::complaint || cause > effect || !near(event(cause), event(effect))))
      return false;
    const auto names_it = [&](const std::string& glob) { return fits_glob(glob, earlier.causes[0]); };
    if (later.signature != nullptr && later.signature != earlier.signature &&
        std::any_of(later.signature->follows.begin(), later.signature->follows.end(), names_it)) {
      // A title can quote the last error above the log, and a GPU prints its asserts when it gets to them.
      const bool bare = event(effect).frames.empty() && event(effect).severity == Severity::none;
      const bool printed_late = event(cause).kind == EventKind::check && event(cause).severity == Severity::none &&
                                near(event(effect), event(cause));
      return cause < effect || (earlier.role == Role::origin && (bare || printed_late));
    }
    const bool same_cause = !later.causes.empty() && earlier.causes[0] == later.causes[0];
    // A program's signal handler says more than the shell's notice after it.
    if (claims_[effect] == Claim::death && claims_[cause] == Claim::consequence)
      return cause < effect && same_cause && near(event(cause), event(effect));
    if (cause > effect || claims_[cause] != Claim::symptom || event(cause).in_prose) return false;
    if (!near(event(cause), event(effect))) return false;
    if (!later.specific()) return true;
    // The same trouble, said first by a lower layer.
    const bool same_paste = event(cause).passage == event(effect).passage;
    return same_cause && same_paste && (earlier.likely || !later.likely) &&
           !contains(collapse_space(event(effect).message), earlier.matched);
  }

  // From a vague error to the earlier line that explains it.
  std::size_t trace_back(std::size_t origin) {
    traced_.push_back(origin);
    while (const Index cause = earliest([&](std::size_t i) { return follows_from(origin, i) && !traced(i); })) {
      origin = *cause;
      traced_.push_back(origin);
    }
    return origin;
  }

  bool traced(std::size_t i) const { return std::find(traced_.begin(), traced_.end(), i) != traced_.end(); }

  // A report's title often quotes the error that its log then shows in full.
  std::size_t best_telling(std::size_t origin) const {
    const Event& first = event(origin);
    if (!may_be_quotation(first)) return origin;
    const Index fuller = earliest([&](std::size_t i) {
      const bool same = judged_[origin].specific() ? judged_[i].signature == judged_[origin].signature
                                                   : repeats_words(event(i), first);
      const bool same_words =
          first.kind == EventKind::exception || contains(collapse_space(event(i).message), judged_[origin].matched);
      const bool quoted =
          first.in_prose || event(i).passage != first.passage || (same_words && !event(i).frames.empty());
      return i > origin && same && quoted && claims_[i] != Claim::none && event(i).file == first.file &&
             (!event(i).frames.empty() || event(i).severity != Severity::none);
    });
    return fuller.value_or(origin);
  }

  // A title can also stop before the words that tell the cause.
  Index uncut_telling(std::size_t origin) const {
    const Event& first = event(origin);
    if (!may_be_quotation(first) || judged_[origin].likely) return std::nullopt;
    return earliest([&](std::size_t i) {
      return i > origin && !traced(i) && claims_[i] <= Claim::symptom && judged_[i].specific() &&
             judged_[i].signature != judged_[origin].signature && event(i).file == first.file &&
             event(i).rank == first.rank && repeats_words(event(i), first);
    });
  }

  Relation relation(std::size_t i, Index origin) const {
    const Judgement& judgement = judged_[i];
    if (judgement.role == Role::harmless) return Relation::harmless;
    if (traced(i)) return Relation::consequence;
    if (judgement.role == Role::clue) return Relation::clue;
    if (!origin) return Relation::survived;
    const Event& first = event(*origin);
    if (event(i).ignored && i > *origin) return Relation::consequence;
    if (survived_[i]) return Relation::survived;
    if (i < attempt_start_) return Relation::other_failure;
    if (claims_[i] == Claim::symptom && i < *origin) return Relation::clue;
    const bool chained = first.chain != 0 && event(i).chain == first.chain;
    const bool same_cause = !judgement.causes.empty() && !judged_[*origin].causes.empty() &&
                            judgement.causes[0] == judged_[*origin].causes[0];
    const bool unrelated =
        claims_[i] == Claim::failure && event(i).kind != EventKind::notice && !chained && !same_cause;
    const bool right_after = i > *origin && event(i).file == first.file && event(i).first_line - first.last_line <= 2;
    if (claims_[i] == Claim::complaint && i < *origin) return Relation::clue;
    return unrelated && !right_after ? Relation::other_failure : Relation::consequence;
  }

  const std::vector<Judgement>& judged_;
  const Findings& findings_;
  std::vector<bool> survived_;
  std::vector<Claim> claims_;
  std::vector<std::size_t> traced_;
  std::size_t attempt_start_ = 0;
  bool someone_died_ = false;
};

}  // namespace

Story find_origin(const std::vector<Judgement>& judged, const Findings& findings) {
  Story story = Chooser(judged, findings).tell();
  if (story.origin || !findings.failed || judged.empty()) return story;
  story.origin = judged.size() - 1;  // The exit status itself, even if a rule calls it harmless.
  return story;
}

}  // namespace checkfail
