#pragma once

#include <string>
#include <string_view>

namespace checkfail {

// Returns the demangled name of an Itanium ABI symbol. Anything else is returned unchanged, as is a symbol
// whose name would be unreasonably long.
std::string demangle(std::string_view symbol);

}  // namespace checkfail
