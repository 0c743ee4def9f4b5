#include "slurm/host_list.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "model/error.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_hosts = 100000;
constexpr std::size_t max_name_bytes = 253;

std::string padded(std::int64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

// Returns false if the name is malformed or expands to too many hosts.
bool expand(const std::string& name, std::vector<std::string>& names) {
  static const Pattern bracket(R"(\[([^\[\]]+)\])");
  static const Pattern range(R"(^(\d{1,9})(?:-(\d{1,9}))?$)");
  const Match group = bracket.find(name);
  if (!group) {
    names.push_back(name);
    return is_host_name(name) && names.size() <= max_hosts;
  }
  if (group.begin() > max_name_bytes) return false;
  for (const std::string_view part : split(group[1], ',')) {
    const Match ends = range.find(part);
    if (!ends) return false;
    const std::int64_t first = to_integer(ends[1]).value_or(0);
    const std::int64_t last = to_integer(ends[2]).value_or(first);
    if (last < first) return false;
    for (std::int64_t number = first; number <= last; ++number) {
      if (!expand(name.substr(0, group.begin()) + padded(number, ends[1].size()) + name.substr(group.end()), names))
        return false;
    }
  }
  return true;
}

}  // namespace

bool is_host_name(std::string_view name) {
  static const Pattern plain(R"(^[A-Za-z0-9][\w.-]*$)");
  return name.size() <= max_name_bytes && plain.matches(name);
}

bool is_same_host(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return !a.empty() && (lowered(a) == lowered(b) || (!is_digit(a[0]) && lowered(b).starts_with(lowered(a) + ".")));
}

std::vector<std::string> expand_hosts(std::string_view list) {
  std::vector<std::string> entries(1);
  bool in_brackets = false;
  for (const char c : list) {
    in_brackets = c == '[' || (in_brackets && c != ']');
    if (!in_brackets && (c == ',' || is_space(c))) {
      entries.emplace_back();
    } else {
      entries.back() += c;
    }
  }
  std::vector<std::string> names;
  for (const std::string& entry : entries) {
    if (!entry.empty() && !expand(entry, names)) {
      throw Error(fmt::format("'{}' is not a list of at most {} nodes; use a form such as gpu[01-04,07],gpu12",
                              clip(entry, 80), max_hosts));
    }
  }
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::string compress_hosts(const std::vector<std::string>& names) {
  static const Pattern numbered(R"(^(.*?)(\d{1,9})$)");
  using Number = std::pair<std::int64_t, std::string>;
  std::map<std::string, std::set<Number>> by_stem;
  std::vector<std::string> parts;
  for (const std::string& name : names) {
    if (const Match match = numbered.find(name)) {
      by_stem[std::string(match[1])].emplace(to_integer(match[2]).value_or(0), match[2]);
    } else {
      parts.push_back(name);
    }
  }
  for (const auto& [stem, set] : by_stem) {
    const std::vector<Number> numbers(set.begin(), set.end());
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
      const std::size_t width = numbers[first].second.size();
      while (last + 1 < numbers.size() && numbers[last + 1].second == padded(numbers[last].first + 1, width)) ++last;
      ranges.push_back(numbers[first].second + (last > first ? "-" + numbers[last].second : ""));
    }
    parts.push_back(stem + (numbers.size() == 1 ? ranges[0] : "[" + join(ranges, ",") + "]"));
  }
  return join(parts, ",");
}

}  // namespace checkfail
