#include "packages/project_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "text/strings.h"

namespace checkfail {
namespace {

// What the file asks instead of the requirement; nullopt if they agree. A sync removes what a lock file does not list.
std::optional<std::string> disagreement(const ProjectFile& file, const Requirement& wanted,
                                        const Inventory& inventory) {
  const auto listed = file.ranges.find(wanted.name);
  if (listed == file.ranges.end()) {
    const bool removed = file.path.ends_with(".lock") && inventory.find(wanted.name) == nullptr;
    return removed ? std::optional("does not list " + wanted.name) : std::nullopt;
  }
  Range both = parse_range(listed->second).value_or(Range());
  const std::string asked = text_of(both);
  both.insert(both.end(), wanted.range.begin(), wanted.range.end());
  return is_satisfiable(both) ? std::nullopt : std::optional(fmt::format("asks for {}{}", wanted.name, asked));
}

}  // namespace

std::string project_warning(const InstallStep& step, const Inventory& inventory, const LookUp& look_up) {
  for (const ProjectFile& file : inventory.project) {
    for (const Requirement& wanted : step.requirements) {
      const auto reason = disagreement(file, wanted, inventory);
      if (!reason) continue;
      const auto effect = look_up("project-file", std::filesystem::path(file.path).filename().string());
      return fmt::format("{} {}, so {}", file.path, *reason, effect.value_or("change it too."));
    }
  }
  return "";
}

std::string uv_project_to_change(const InstallStep& step, const Inventory& inventory) {
  const std::string project = std::filesystem::path(inventory.prefix).parent_path();
  const auto lock = std::ranges::find(inventory.project, project + "/uv.lock", &ProjectFile::path);
  if (inventory.pip != "uv" || !inventory.prefix.ends_with("/.venv") || lock == inventory.project.end()) return "";
  // `uv add` syncs, which would also take back whatever else was installed by hand.
  const bool in_sync = std::ranges::all_of(inventory.installed, [&](const auto& entry) {
    const auto listed = lock->ranges.find(entry.first);
    return listed == lock->ranges.end() || listed->second.empty() || listed->second == "==" + entry.second.version;
  });
  const auto is_undone = [&](const Requirement& wanted) { return disagreement(*lock, wanted, inventory).has_value(); };
  return in_sync && std::ranges::any_of(step.requirements, is_undone) ? project : "";
}

}  // namespace checkfail
