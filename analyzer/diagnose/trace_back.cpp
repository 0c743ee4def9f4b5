#include "diagnose/trace_back.h"

#include <algorithm>

#include "text/strings.h"

namespace checkfail {
namespace {

bool declares_that_it_follows(const Judgement& later, const Judgement& earlier) {
  const auto names_it = [&](const std::string& glob) { return fits_glob(glob, earlier.causes[0]); };
  return later.signature != nullptr && later.signature != earlier.signature &&
         std::ranges::any_of(later.signature->follows, names_it);
}

// A title can quote the last error above the log, and a GPU prints its asserts asynchronously.
bool may_stand_before_its_cause(const Event& effect, const Event& cause) {
  const bool bare = effect.frames.empty() && effect.severity == Severity::none;
  return bare || (cause.kind == EventKind::check && cause.severity == Severity::none && is_near(effect, cause));
}

// Why `effect` follows from `cause`; empty if it does not.
std::string_view why_it_follows(const Claims& claims, std::size_t effect, std::size_t cause) {
  const Judgement& later = claims.judgement(effect);
  const Judgement& earlier = claims.judgement(cause);
  if (effect == cause || earlier.role == Role::harmless || earlier.causes.empty()) return "";
  const bool just_before = cause < effect && is_near(*earlier.event, *later.event);
  // A catch-all's cause is a guess, so it counts only for an error line that leads straight up to the effect.
  if (!earlier.specific() && (claims[cause] != Claim::complaint || !just_before)) return "";

  if (declares_that_it_follows(later, earlier)) {
    const bool in_order =
        cause < effect || (earlier.role == Role::origin && may_stand_before_its_cause(*later.event, *earlier.event));
    return in_order ? "the last error's signature says that it `follows` this one's cause" : "";
  }
  if (!just_before) return "";
  const bool same_cause = !later.causes.empty() && earlier.causes[0] == later.causes[0];
  if (claims[effect] == Claim::death && claims[cause] == Claim::consequence)
    return same_cause ? "the program's signal handler says more than the notice after it" : "";
  if (claims[cause] != Claim::symptom || earlier.event->in_prose) return "";
  if (!later.specific()) return "it is a known error just before an unknown or generic one";

  if (!same_cause || earlier.event->passage != later.event->passage) return "";
  if (later.likely && !earlier.likely) return "";
  // The later message would then say all that the earlier one does.
  if (contains(collapse_space(later.event->message), earlier.matched)) return "";
  return "a lower layer reported the same cause just before";
}

}  // namespace

std::optional<Choice> explaining_event(const Claims& claims, std::size_t effect, const std::set<std::size_t>& visited) {
  const EventIndex cause = claims.earliest(
      [&](std::size_t i) { return !why_it_follows(claims, effect, i).empty() && !visited.contains(i); });
  return cause ? std::optional(Choice{*cause, why_it_follows(claims, effect, *cause)}) : std::nullopt;
}

}  // namespace checkfail
