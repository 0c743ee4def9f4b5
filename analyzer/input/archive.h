#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "input/source.h"

namespace checkfail {

// Whether these bytes begin a gzip, zstd, xz, bzip2, zip or tar file. Needs 512 bytes to detect tar.
bool is_archive(std::string_view start);

// Unpacks one layer: calls `member` for each file in an archive, or once, with an empty name, for the
// content of a compressed stream. Stops at corrupt data and returns a description of it; otherwise returns "".
std::string read_archive(Source& bytes, const std::function<void(const std::string& name, Source& content)>& member);

}  // namespace checkfail
