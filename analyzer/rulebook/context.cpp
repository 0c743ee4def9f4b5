#include "rulebook/context.h"

#include <fmt/format.h>

#include <algorithm>

#include "packages/computed_tables.h"
#include "packages/suspects.h"
#include "rulebook/owners.h"
#include "text/strings.h"

namespace checkfail {
namespace {

using Text = std::optional<std::string>;

Text unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : Text(text);
}

Text entry(const Values* values, std::string_view name) {
  if (values == nullptr) return std::nullopt;
  const auto found = values->find(name);
  return found == values->end() ? std::nullopt : Text(found->second);
}

Text frame_field(const Event& event, std::string_view name) {
  const auto innermost = std::find_if(event.frames.begin(), event.frames.end(), [](const Frame& frame) {
    return frame.python && !frame.file.starts_with("<frozen");
  });
  if (name == "raised_in") return innermost == event.frames.end() ? std::nullopt : Text(innermost->file);
  if (name == "marked") return innermost == event.frames.end() ? std::nullopt : unless_empty(innermost->marked);
  std::string all;
  for (const Frame& frame : event.frames) all += fmt::format("{} {}{}\n", frame.function, frame.file, frame.library);
  return all;
}

Text different_collectives(const Event& event) {
  std::map<std::string, std::optional<int>> first_caller;
  for (const RankReport& report : event.rank_reports) {
    if (const Text operation = entry(&report.captures, "operation")) first_caller.emplace(*operation, report.rank);
  }
  std::vector<std::string> sides;
  sides.reserve(first_caller.size());
  for (const auto& [operation, rank] : first_caller)
    sides.push_back(fmt::format("{} in {}", rank ? fmt::format("rank {}", *rank) : "one", operation));
  return sides.size() > 1 ? Text(join(sides, ", ")) : std::nullopt;
}

Text event_field(const Event& event, std::string_view name) {
  if (name == "kind") return Text(name_of(event.kind));
  if (name == "severity") return Text(name_of(event.severity));
  if (name == "message") return collapse_space(event.message);
  if (name == "source") return unless_empty(event.source);
  if (name == "type") return unless_empty(event.exception_type);
  if (name == "code") return unless_empty(event.code);
  if (name == "expression") return unless_empty(event.expression);
  if (name == "left") return event.operands.empty() ? std::nullopt : Text(event.operands[0]);
  if (name == "right") return event.operands.empty() ? std::nullopt : Text(event.operands[1]);
  if (name == "signal") return unless_empty(event.signal);
  if (name == "exit_code") return event.exit_code ? Text(std::to_string(*event.exit_code)) : std::nullopt;
  if (name == "rank") return event.rank ? Text(std::to_string(*event.rank)) : std::nullopt;
  if (name == "host") return unless_empty(event.host);
  if (name == "diverged") return event.diverged ? "true" : "false";
  if (name == "count") return std::to_string(event.count);
  if (name == "collectives") return different_collectives(event);
  return name == "frames" || name == "raised_in" || name == "marked" ? frame_field(event, name)
                                                                     : entry(&event.stall, name);
}

Text file_owner(OwnerKind kind) {
  if (kind == OwnerKind::unknown) return std::nullopt;
  if (kind == OwnerKind::project) return "program";
  const bool installed =
      kind == OwnerKind::package || kind == OwnerKind::standard_library || kind == OwnerKind::debugger;
  return Text(installed ? "installed" : name_of(kind));
}

// Every value that a capture has among the events, separated by spaces.
Text every_value(const std::vector<const Values*>* siblings, std::string_view name) {
  std::vector<std::string> values;
  for (const Values* captures : siblings != nullptr ? *siblings : std::vector<const Values*>()) {
    if (const Text value = entry(captures, name); value && std::ranges::count(values, *value) == 0)
      values.push_back(*value);
  }
  return unless_empty(join(values, " "));
}

}  // namespace

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> names{
      "event.kind",        "event.severity",      "event.message",     "event.source", "event.type",
      "event.expression",  "event.left",          "event.right",       "event.signal", "event.exit_code",
      "event.rank",        "event.host",          "event.count",       "event.frames", "event.raised_in",
      "event.code",        "event.diverged",      "event.collectives", "event.wait",   "event.summary",
      "event.seconds",     "event.ranks_waiting", "event.pid",         "framework",    "framework_name",
      "framework_version", "interpreter",         "signature",         "event.owner",  "event.owner_name",
      "event.marked"};
  return names;
}

std::optional<std::string> Context::get(std::string_view name) const {
  // A value from the log must never override a probe observation.
  if (name.starts_with("probe.")) return entry(observations, name.substr(6));
  if (texts != nullptr && texts->event == event && (name == "event.message" || name == "event.frames")) {
    Text& kept = name == "event.message" ? texts->message : texts->frames;
    if (!kept) kept = event_field(*event, name.substr(6));
    return kept;
  }
  if (name.starts_with("event.owner")) {
    const CodeOwner owner = event_owner();
    if (owner.kind == OwnerKind::unknown) return std::nullopt;
    return name == "event.owner" ? Text(name_of(owner.kind)) : unless_empty(owner.name);
  }
  if (name.starts_with("event.")) return event != nullptr ? event_field(*event, name.substr(6)) : std::nullopt;
  if (name.starts_with("package.")) return suspect_field(name, traceback(), inventory(), tables());
  if (name.starts_with("every.")) return every_value(siblings, name.substr(6));
  if (const Text value = name.starts_with("env.") ? entry(variables, name.substr(4)) : std::nullopt)
    return unless_empty(*value);
  if (name == "framework") return unless_empty(framework);
  if (name == "signature") return unless_empty(signature);
  if (name == "interpreter") return interpreter.empty() ? "python" : interpreter;
  if (name == "framework_name") {
    const FrameworkRule* rule = find_rule(book->frameworks, framework);
    return rule != nullptr ? rule->name : "the framework";
  }
  if (Text captured = entry(captures, name)) return captured;
  if (facts == nullptr) return std::nullopt;
  const auto fact = facts->find(name);
  return fact == facts->end() ? std::nullopt : Text(fact->second.value);
}

std::optional<std::string> Context::look_up(std::string_view table, std::string_view key) const {
  if (table == file_owner_table) return file_owner(owner_of(key, *this).kind);
  const Table* rule = find_rule(book->tables, table);
  if (rule == nullptr) return computed_value(table, std::string(key), event, inventory(), tables());
  if (last_answers == nullptr || rule->match != Table::Match::pattern) return rule->find(key);
  const auto [last, fresh] = last_answers->try_emplace(rule);
  if (fresh || last->second.key != key) last->second = {std::string(key), rule->find(key)};
  return last->second.value;
}

std::optional<std::string> Context::variable(std::string_view name) const {
  // The program may set a variable for itself, so what it printed comes first.
  const auto logged = facts != nullptr ? facts->find("env." + std::string(name)) : Facts::const_iterator();
  return facts != nullptr && logged != facts->end() ? Text(logged->second.value) : entry(variables, name);
}

CodeOwner Context::event_owner() const {
  const bool cached = texts != nullptr && texts->event == event;
  if (cached && texts->owner) return *texts->owner;
  const Frame* frame = event != nullptr ? responsible_frame(*traceback(), *this) : nullptr;
  CodeOwner owner = frame != nullptr ? owner_of(frame->file, *this) : CodeOwner();
  if (cached) texts->owner = owner;
  return owner;
}

const Inventory& Context::inventory() const {
  static const Inventory none;
  return packages != nullptr ? *packages : none;
}

LookUp Context::tables() const {
  return [this](std::string_view table, std::string_view key) { return look_up(table, key); };
}

bool Context::seen(std::string_view signature_glob) const {
  if (globs_asked != nullptr) globs_asked->emplace(signature_glob);
  return signatures_seen != nullptr &&
         std::any_of(signatures_seen->begin(), signatures_seen->end(),
                     [&](const std::string& id) { return fits_glob(signature_glob, id); });
}

}  // namespace checkfail
