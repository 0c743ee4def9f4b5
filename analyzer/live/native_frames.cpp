#include "live/native_frames.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "live/symbols.h"
#include "search/demangle.h"

namespace checkfail {
namespace {

const LoadedFile* file_at(const MemoryLayout& layout, std::uint64_t address) {
  const auto file =
      std::ranges::find_if(layout, [&](const LoadedFile& it) { return it.start <= address && address < it.end; });
  return file == layout.end() ? nullptr : &*file;
}

// Each process is laid out at random, so the one that crashed is the one whose files hold most of the addresses.
void place_addresses(std::vector<Frame>& frames, const std::map<int, MemoryLayout>& layouts) {
  std::map<std::ptrdiff_t, std::vector<const MemoryLayout*>> by_count;
  for (const auto& process : layouts) {
    const auto is_held = [&](const Frame& frame) { return file_at(process.second, frame.address) != nullptr; };
    by_count[std::ranges::count_if(frames, is_held)].push_back(&process.second);
  }
  const auto addresses = std::ranges::count_if(frames, [](const Frame& frame) { return frame.address != 0; });
  if (by_count.empty() || 2 * by_count.rbegin()->first <= addresses) return;
  const std::vector<const MemoryLayout*>& best = by_count.rbegin()->second;
  for (Frame& frame : frames) {
    const LoadedFile* file = file_at(*best[0], frame.address);
    if (file == nullptr || (!frame.function.empty() && frame.function != "(unknown)")) continue;
    // Forks tie, and may each have loaded another library at one address.
    const auto agrees = [&](const MemoryLayout* layout) { return std::ranges::count(*layout, *file) > 0; };
    if (!std::ranges::all_of(best, agrees)) continue;
    frame.library = file->path;
    frame.offset = frame.address - file->start;
  }
}

std::set<std::string> files_loaded_by(const JobObservations& job) {
  std::set<std::string> loaded;
  for (const Process& process : job.processes) {
    if (!process.shares_files) continue;
    loaded.insert(process.libraries.begin(), process.libraries.end());
    loaded.insert(process.executable);
  }
  return loaded;
}

}  // namespace

bool name_native_frames(std::vector<Frame>& frames, const JobObservations& job) {
  place_addresses(frames, job.layouts);
  const std::set<std::string> loaded = files_loaded_by(job);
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
