#pragma once

#include <string>
#include <string_view>

namespace checkfail {

// The C++ name behind an Itanium-ABI symbol. Anything else comes back as it is, and so does a symbol
// whose name would be unreasonably long.
std::string demangle(std::string_view symbol);

}  // namespace checkfail
