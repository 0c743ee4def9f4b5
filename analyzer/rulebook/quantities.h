#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail {

// The numbers of a version: {2, 4, 0} for "2.4.0+cu121". Empty for text that does not begin like one.
std::vector<long long> version_parts(std::string_view text);

// Returns -1, 0 or 1, comparing only the parts that both versions have.
int compare_versions(const std::vector<long long>& a, const std::vector<long long>& b);

std::optional<double> to_number(std::string_view text);
std::string number_text(double number);

// Returns the bytes in "9.5 GiB", "512MB" or "1024", or nullopt if the text is not a size. Frameworks mean powers of
// 1024 by both spellings.
std::optional<double> to_bytes(std::string_view text);
std::string bytes_text(double bytes);

}  // namespace checkfail
