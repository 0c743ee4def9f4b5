#include "collect/trigger_finder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "text/strings.h"

namespace checkfail {
namespace {

constexpr int routine_hits = 100;
constexpr int muted_hits = 20000;
constexpr std::size_t reach = 2048;

// A raw line still has its prefixes, so a pattern may match anywhere in it.
std::string without_anchors(std::string_view pattern) {
  static const Pattern token(R"(\\Q.*?\\E|\\[pP]\{\^|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|[$^])");
  std::string result;
  std::size_t at = 0;
  while (const Match match = token.find(pattern, at)) {
    const bool anchor = match[0] == "^" || match[0] == "$" || match[0] == "\\A" || match[0] == "\\z";
    result.append(pattern.substr(at, match.begin() - at)).append(anchor ? "(?:)" : match[0]);
    at = match.end();
  }
  return result.append(pattern.substr(at));
}

// Returns the line around `offset`, or std::nullopt if it is too long or unescaping may change it.
std::optional<std::string_view> plain_line(std::string_view block, std::size_t offset) {
  const std::size_t from = offset - std::min(offset, reach);
  std::string_view before = block.substr(from, offset - from);
  std::string_view after = block.substr(offset, reach);
  for (const char end : {'\n', '\r'}) {
    if (const void* found = memrchr(before.data(), end, before.size()))
      before.remove_prefix(static_cast<std::size_t>(static_cast<const char*>(found) - before.data()) + 1);
    after = after.substr(0, after.find(end));
  }
  const std::string_view line(before.data(), before.size() + after.size());
  if (before.size() == reach || after.size() == reach || contains(line, "\\") || contains(line, "&")) return {};
  return line;
}

}  // namespace

TriggerFinder::~TriggerFinder() {
  if (muted_any_) matcher_.waking_literals().unmute_all();
}

std::vector<Trigger> TriggerFinder::find(std::string_view block) {
  using Type = Matcher::Target::Type;
  std::vector<Trigger> triggers;
  matcher_.waking_literals().scan(block, [&](std::size_t literal, std::size_t end) {
    const std::size_t offset = end - 1;
    std::size_t unspent = 0;
    bool window = false;
    bool counted = false;
    for (const std::size_t index : matcher_.woken_by(literal)) {
      const Matcher::Target& target = matcher_.targets()[index];
      if (facts_.spent(index) || matcher_.events_only(target)) continue;
      if (target.type == Type::trigger) return triggers.push_back({offset, true});
      const FactRule* fact = target.type == Type::fact ? &matcher_.book().facts[target.rule] : nullptr;
      window = window || target.type == Type::signature || (fact != nullptr && fact->after);
      counted = counted || (fact != nullptr && fact->weak);  // The fact reader must see it, to give up on it.
      ++unspent;
    }
    if (gates_.size() <= literal) gates_.resize(literal + 1);
    if (unspent == 0) {
      ++idle_hits_;
      if (!std::exchange(gates_[literal].idle, true)) idle_.push_back(literal);
    }
    if (unspent > 0 && (counted || passes(literal, unspent, window, block, offset)))
      triggers.push_back({offset, window});
  });
  if (idle_hits_ >= muted_hits) {
    matcher_.waking_literals().mute(std::exchange(idle_, {}));
    idle_hits_ = 0;
    muted_any_ = true;
  }
  return triggers;
}

bool TriggerFinder::passes(std::size_t literal, std::size_t unspent, bool window, std::string_view block,
                           std::size_t offset) {
  Gate& gate = gates_[literal];
  if (++gate.hits <= routine_hits) return true;
  if (gate.patterns != unspent) {
    std::vector<std::string> sources;
    for (const std::size_t index : matcher_.woken_by(literal)) {
      const Matcher::Target& target = matcher_.targets()[index];
      if (facts_.spent(index) || matcher_.events_only(target)) continue;
      sources.push_back("(?:" + without_anchors(target.pattern->source()) + ")");
    }
    gate.any = Pattern(join(sources, "|"));
    gate.usable = gate.any->error().empty();
    gate.patterns = unspent;
  }
  const auto line = plain_line(block, offset);
  if (!line || gate.any->matches(*line) || !gate.usable) return true;
  // Signatures see a line with its white space collapsed.
  return window && gate.any->matches(collapse_space(*line));
}

}  // namespace checkfail
