#include "rulebook/owners.h"

#include <fmt/format.h>

#include <algorithm>

namespace checkfail {

CodeOwner owner_of(std::string_view file, const Context& context) {
  const Rulebook& book = *context.book;
  const auto precedence = [&](const OwnerRule& rule) {
    return std::pair(book.files[static_cast<std::size_t>(rule.place.file)].built_in, rule.kind);
  };
  const OwnerRule* best = nullptr;
  CodeOwner owner;
  for (const OwnerRule& rule : book.owners) {
    if (best != nullptr && precedence(*best) <= precedence(rule)) continue;
    for (const Pattern& pattern : rule.patterns) {
      const Match match = pattern.find(file);
      if (!match) continue;
      best = &rule;
      owner = {rule.kind, rule.name.empty() ? std::string(match.named("name")) : rule.name};
      break;
    }
  }
  const auto says_installed = [&](const FrameRule& rule) {
    return rule.kind == installed_frames && rule.pattern.matches(fmt::format(" {}", file));
  };
  if (owner.kind >= OwnerKind::project && std::ranges::any_of(book.frames, says_installed)) return {OwnerKind::package};
  return owner;
}

const Frame* responsible_frame(const Event& event, const Context& context) {
  for (const Frame& frame : event.frames) {
    if (!frame.python) continue;
    const OwnerKind kind = owner_of(frame.file, context).kind;
    if (kind == OwnerKind::standard_library || kind == OwnerKind::debugger) continue;
    if (kind == OwnerKind::package && context.look_up("reports-for-caller", frame.function)) continue;
    return &frame;
  }
  return nullptr;
}

bool is_program_code(std::string_view file, const Context& context) {
  const OwnerKind kind = owner_of(file, context).kind;
  return kind == OwnerKind::project || kind == OwnerKind::application || kind == OwnerKind::plugin;
}

}  // namespace checkfail
