#include "bot/answer/latest_error.h"

#include <algorithm>

#include "engine/engine.h"
#include "history/wording.h"

namespace checkfail::bot {
namespace {

using Parts = std::vector<std::pair<std::string, std::string_view>>;

constexpr std::size_t max_replies_compared = 50;

// From the posts `first` to `last`.
Parts parts_of(const std::vector<NamedText>& texts, std::size_t first, std::size_t last) {
  Parts parts;
  for (const NamedText& text : texts) {
    if (text.post >= first && text.post <= last) parts.emplace_back(text.name, text.text);
  }
  return parts;
}

// An error in the title is a fragment of the one in the body, so it is used only if the body has none.
Findings read_with_title(const std::string& title, Parts parts, const Rules& rules) {
  const std::string title_line = title + "\n";
  parts.emplace_back("title", title_line);
  Findings findings = collect_texts(parts, rules.matcher);
  Findings untitled = findings;
  std::erase_if(untitled.events, [](const Event& event) { return event.file == "title"; });
  return Analysis(rules.book, untitled).origin() != nullptr ? untitled : findings;
}

struct Turn {
  std::size_t post = 0;
  bool after_fix = false;  // The reporter changed something since the first error.
};

// A reply may also hold the output of a command that was asked for, whose errors are evidence about the old crash. So
// only a traceback, or the reporter's own word, makes an error the new one.
Turn last_turn(const std::vector<NamedText>& texts, std::size_t last, const Rules& rules) {
  Turn turn;
  std::optional<history::CrashKey> current;
  bool announced = false;
  for (std::size_t post = 0; post <= last; ++post) {
    const Parts parts = parts_of(texts, post, post);
    if (parts.empty() || (post > 0 && last - post >= max_replies_compared)) continue;
    announced = announced || (post > 0 && (history::says(rules.book, "says-new-error", parts[0].second) ||
                                           history::says(rules.book, "says-solved", parts[0].second)));
    Findings findings = collect_texts(parts, rules.matcher);
    const Diagnosis diagnosis = diagnose(rules.book, findings).diagnosis;
    if (!diagnosis.origin) continue;
    const history::CrashKey key = history::crash_key(diagnosis, rules.book);
    const Event& error = *diagnosis.origin;
    const bool printed = !error.in_prose && (!error.frames.empty() || error.kind == EventKind::check);
    if (!current) {
      current = key;
    } else if ((announced || printed) && key.words != current->words && !history::same_crash(key, *current)) {
      current = key;
      turn = {post, turn.after_fix || announced};
    }
    announced = false;
  }
  return turn;
}

}  // namespace

LatestError read_latest_error(const std::string& title, const std::vector<NamedText>& texts, const Project& project) {
  const Rules& rules = *project.rules;
  std::size_t last = 0;
  for (const NamedText& text : texts) last = std::max(last, text.post);
  const Turn turn = last > 0 ? last_turn(texts, last, rules) : Turn();
  if (turn.post == 0) return {read_with_title(title, parts_of(texts, 0, last), rules)};

  LatestError latest{collect_texts(parts_of(texts, turn.post, last), rules.matcher), turn.post};
  const Findings earlier = collect_texts(parts_of(texts, 0, turn.post - 1), rules.matcher);
  for (const auto& [name, fact] : earlier.facts) {
    if (!turn.after_fix || history::is_listed(rules.book, "lasting-fact", name))
      latest.findings.facts.try_emplace(name, fact);
  }
  if (!turn.after_fix && latest.findings.pasted_probes.empty()) latest.findings.pasted_probes = earlier.pasted_probes;
  return latest;
}

}  // namespace checkfail::bot
