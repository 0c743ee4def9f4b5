#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Versions and ranges of Python packages, as PEP 440 defines them.

namespace checkfail {

struct Version {
  std::uint64_t epoch = 0;
  std::vector<std::uint64_t> release;
  std::optional<std::pair<char, std::uint64_t>> pre;  // 'a', 'b' or 'r', and its number.
  std::optional<std::uint64_t> post;
  std::optional<std::uint64_t> dev;
  std::string local;  // What follows '+'. It takes no part in the order.

  // The first `count` numbers of the release, as in "2.4". Missing ones are 0.
  std::string series(std::size_t count) const;

  // In normal form, without the local part.
  std::string text() const;

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }
};

// Returns nullopt if the text is not a version.
std::optional<Version> parse_version(std::string_view text);

// One clause of a range, such as ">=1.2" or "==2.*".
struct Specifier {
  std::string relation;
  Version version;
  bool wildcard = false;

  bool allows(const Version& candidate) const;
  std::string text() const;
};

// The versions that every clause allows. An empty range allows all, pre-releases included.
using Range = std::vector<Specifier>;

// Parses comma-separated clauses. Returns nullopt if one is malformed.
std::optional<Range> parse_range(std::string_view text);

bool allows(const Range& range, const Version& version);

// Whether any version could satisfy it.
bool is_satisfiable(const Range& range);

// The same range, with only its tightest bounds and the exclusions between them.
Range simplified(const Range& range);

std::string text_of(const Range& range);

}  // namespace checkfail
