#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

// Reads ELF symbol tables. Addresses count from where the file's start is loaded.

namespace checkfail {

// Returns the address of an exported symbol that the file defines.
std::optional<std::uint64_t> exported_address(const std::string& path, std::string_view name);

// Returns the mangled name of the function that each address lies within, where there is one.
std::map<std::uint64_t, std::string> functions_at(const std::string& path, const std::set<std::uint64_t>& addresses);

}  // namespace checkfail
