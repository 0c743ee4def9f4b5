#pragma once

#include <string>

#include "input/source.h"

namespace checkfail::bot {

// Returns the rest of the source, up to `largest` bytes. Unlike peek(), it allocates only as much as it reads.
std::string read_up_to(Source& source, std::size_t largest);

// Returns a whole file, or standard input for "-". Throws Error, labelled with `what`, if unreadable or over 25 MiB.
std::string read_whole(const std::string& path, const std::string& what);

}  // namespace checkfail::bot
