#include "live/native_frames.h"

#include <filesystem>
#include <map>

#include "live/symbols.h"
#include "search/demangle.h"

namespace checkfail {

bool name_native_frames(std::vector<Frame>& frames, const std::set<std::string>& loaded) {
  std::map<std::string, std::vector<Frame*>> by_library;
  for (Frame& frame : frames) {
    if (frame.offset == 0) continue;
    std::error_code ignored;
    const std::string path = std::filesystem::canonical(frame.library, ignored);
    if (loaded.contains(path)) by_library[path].push_back(&frame);
  }
  bool any = false;
  for (const auto& [path, unnamed] : by_library) {
    // A return address can lie just past its function's end, and a faulting one at its very start.
    std::set<std::uint64_t> addresses;
    for (const Frame* frame : unnamed) addresses.insert({frame->offset - 1, frame->offset});
    std::map<std::uint64_t, std::string> names = functions_at(path, addresses);
    for (Frame* frame : unnamed) {
      const std::string& before = names[frame->offset - 1];
      const std::string& at = names[frame->offset];
      if (before.empty() == at.empty() && (before != at || at.empty())) continue;
      frame->function = demangle(at.empty() ? before : at);
      frame->folded.clear();
      any = true;
    }
  }
  return any;
}

}  // namespace checkfail
