#pragma once

#include <vector>

#include "model/event.h"
#include "model/job.h"

namespace checkfail {

// Names the frames that give only an address, or a library and an offset in it. Those mean something only in the very
// same file, so only files that the job was seen to load are read. Returns whether it named any.
bool name_native_frames(std::vector<Frame>& frames, const JobObservations& job);

}  // namespace checkfail
