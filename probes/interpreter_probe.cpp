#include <algorithm>
#include <filesystem>

#include "installation.h"
#include "paths.h"
#include "probes.h"

namespace probe {

Verdict interpreter(const Request& request) {
  const Installation installation(request);
  if (installation.unreadable()) return skipped("the interpreter did not respond");
  std::vector<std::string> folders;
  for (const std::string& folder : installation.import_path()) {
    // Other directories are the user's own, and their names do not belong in a report that is shared.
    if (!folder.ends_with("-packages") && !name_of(folder).starts_with("python")) continue;
    // A traceback may use a directory's real path, and a saved report is read where symlinks cannot be resolved.
    std::error_code missing;
    for (const std::string& spelling : {folder, std::filesystem::canonical(folder, missing).string()}) {
      if (!missing && std::count(folders.begin(), folders.end(), spelling) == 0) folders.push_back(spelling);
    }
  }
  observe("path", join(folders, "\n"));
  return passed(std::to_string(folders.size()) + " import path(s)");
}

}  // namespace probe
