#include "rulebook/quantities.h"

#include <array>
#include <charconv>
#include <cmath>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::string fixed(double number, int decimals) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed, decimals).ptr};
}

}  // namespace

std::vector<long long> version_parts(std::string_view text) {
  std::vector<long long> parts;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    long long part = 0;
    const auto result = std::from_chars(at, end, part);
    if (result.ec != std::errc()) break;
    parts.push_back(part);
    if (result.ptr == end || *result.ptr != '.') break;
    at = result.ptr + 1;
  }
  return parts;
}

int compare_versions(const std::vector<long long>& a, const std::vector<long long>& b) {
  for (std::size_t i = 0; i < a.size() && i < b.size(); ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

std::optional<double> to_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string number_text(double number) {
  return fixed(number, number == std::floor(number) ? 0 : 4);
}

std::optional<double> to_bytes(std::string_view text) {
  static const Pattern size(R"((?i)^\s*([\d.]+(?:e\+?\d+)?)\s*(?:([kmgtpe])i?)?(?:b|bytes?)?\s*$)");
  const Match match = size.find(text);
  const auto number = match ? to_number(match[1]) : std::nullopt;
  if (!number) return std::nullopt;
  const std::size_t power = match[2].empty() ? 0 : std::string_view("kmgtpe").find(lowered(match[2])) + 1;
  return std::round(*number * std::pow(1024.0, static_cast<double>(power)));
}

std::string bytes_text(double bytes) {
  constexpr std::array units{" bytes", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  std::size_t unit = 0;
  for (; std::abs(bytes) >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fixed(bytes, unit == 0 ? 0 : unit < 3 ? 1 : 2) + units.at(unit);
}

}  // namespace checkfail
