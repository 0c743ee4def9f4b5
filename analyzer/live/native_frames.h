#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/event.h"

namespace checkfail {

// Names the frames that give only a library and an offset in it. An offset means something only in the very same file,
// so only the libraries in `loaded`, which the crashed process had mapped, are read. Returns whether it named any.
bool name_native_frames(std::vector<Frame>& frames, const std::set<std::string>& loaded);

}  // namespace checkfail
