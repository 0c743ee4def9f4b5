#include "history/same_crash.h"

#include <algorithm>

#include "history/wording.h"
#include "text/strings.h"

namespace checkfail::history {
namespace {

constexpr std::size_t max_sites = 3;
constexpr std::size_t max_message_words = 40;

// A word with digits, underscores, dots or inner capitals is the program's, and no rewording changes it.
bool looks_like_name(std::string_view word) {
  static const Pattern name(R"([_.\d]|[a-z][A-Z])");
  return name.matches(word);
}

void read_message(std::string_view message, const Rulebook& book, CrashKey& key) {
  static const Pattern type(R"(^(?:[\w.]+\.)?(\w*(?:Error|Exception))(?::|$))");
  static const Pattern word(R"((['"`]?)([A-Za-z_\x80-\xff][\w\x80-\xff]*(?:\.\w+)*)(['"`]?))");
  if (const Match match = type.find(message)) {
    key.type = match[1];
    message.remove_prefix(match.end());
  }
  for (Match match = word.find(message); match && key.words.size() < max_message_words;
       match = word.find(message, match.end())) {
    const std::string text = lowered(match[2]);
    const bool name = (!match[1].empty() && match[1] == match[3]) || looks_like_name(match[2]);
    if (!name && is_listed(book, "filler-word", text)) continue;
    key.words.push_back(text);
    if (name) key.names.insert(text);
  }
}

std::vector<std::string> sites_of(const Event& origin) {
  std::vector<std::string> sites;
  for (const Frame& frame : origin.frames) {
    if (!frame.folded.empty() || frame.from_c_stack || frame.function.empty()) continue;
    const std::string file = frame.python ? frame.file.substr(frame.file.find_last_of("/\\") + 1) : "";
    sites.push_back(file + ":" + frame.function.substr(0, frame.function.find('(')));
    if (sites.size() == max_sites) break;
  }
  return sites;
}

// Whether the message alone could identify a fault. A name says about as much as three plain words.
bool is_distinctive(const CrashKey& key) {
  constexpr std::size_t min_weight = 5;
  return !key.common && key.words.size() + 2 * key.names.size() >= min_weight;
}

// How many of the innermost frames agree. The shorter stack may have been cut by whoever pasted it.
std::size_t shared_depth(const CrashKey& a, const CrashKey& b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a.sites, b.sites).in1 - a.sites.begin());
}

// A release may move the check into a helper, so that one stack's innermost frame is further out in the other.
bool stacks_meet(const CrashKey& a, const CrashKey& b) {
  return std::ranges::count(a.sites, b.sites[0]) > 0 || std::ranges::count(b.sites, a.sites[0]) > 0;
}

// "height must be even" and "width must be even" are two errors from one template, not a rewording.
bool fill_one_template(const CrashKey& a, const CrashKey& b) {
  if (a.words.size() != b.words.size()) return false;
  std::size_t differing = 0;
  for (std::size_t i = 0; i < a.words.size(); ++i) differing += a.words[i] != b.words[i] ? 1 : 0;
  return differing <= 2;
}

// Whether the shorter message is part of the longer: a release added a hint, a caller put words in front, or the
// reporter cut the line.
bool one_extends_other(const CrashKey& a, const CrashKey& b) {
  const auto [shorter, longer] =
      std::minmax(a, b, [](const auto& x, const auto& y) { return x.words.size() < y.words.size(); });
  const std::size_t min_words = shorter.names.empty() ? 6 : 5;
  return shorter.words.size() >= min_words &&
         std::search(longer.words.begin(), longer.words.end(), shorter.words.begin(), shorter.words.end()) !=
             longer.words.end();
}

bool is_rewording(const CrashKey& a, const CrashKey& b) {
  if (a.names != b.names || fill_one_template(a, b)) return false;
  const std::set<std::string> first(a.words.begin(), a.words.end());
  const std::set<std::string> second(b.words.begin(), b.words.end());
  const auto shared =
      static_cast<std::size_t>(std::ranges::count_if(first, [&](const auto& word) { return second.contains(word); }));
  return 10 * shared >= 3 * (first.size() + second.size());  // A Dice coefficient of 0.6.
}

}  // namespace

CrashKey crash_key(const Diagnosis& diagnosis, const Rulebook& book) {
  if (!diagnosis.origin || diagnosis.fingerprint_parts.empty()) return {};
  const Event& origin = *diagnosis.origin;
  CrashKey key{.fingerprint = diagnosis.fingerprint_weak ? "" : diagnosis.fingerprint, .sites = sites_of(origin)};
  read_message(diagnosis.fingerprint_parts[0], book, key);
  key.common = origin.kind == EventKind::notice || is_listed(book, "common-error", first_line(origin));
  if (!diagnosis.causes.empty() && diagnosis.causes[0].confidence <= Confidence::likely)
    key.cause = diagnosis.causes[0].id;
  return key;
}

bool same_crash(const CrashKey& a, const CrashKey& b) {
  // The rest of the two reports shows that one message has two reasons.
  if (!a.cause.empty() && !b.cause.empty() && a.cause != b.cause) return false;
  const bool traced = !a.sites.empty() && !b.sites.empty();
  const bool same_type = a.type == b.type || a.type.empty() || b.type.empty();
  if (!is_distinctive(a) || !is_distinctive(b)) {
    // The message says little, so the stack has to say it all.
    if (!traced || !same_type || a.words != b.words) return false;
    const bool same_fingerprint = !a.fingerprint.empty() && a.fingerprint == b.fingerprint;
    return shared_depth(a, b) >= (same_fingerprint ? 1 : 2);
  }
  if (!a.fingerprint.empty() && a.fingerprint == b.fingerprint) return true;
  if (!same_type) return false;
  if (a.words == b.words || one_extends_other(a, b)) return !traced || stacks_meet(a, b);
  return traced && shared_depth(a, b) >= 1 && is_rewording(a, b);
}

}  // namespace checkfail::history
