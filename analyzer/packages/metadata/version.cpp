#include "packages/metadata/version.h"

#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <sstream>
#include <tuple>

namespace checkfail {
namespace {

std::uint64_t part_of(const Version& version, std::size_t index) {
  return index < version.release.size() ? version.release[index] : 0;
}

std::uint64_t number_or_zero(const std::string& digits) {
  return digits.empty() ? 0 : std::stoull(digits);
}

bool share_stem(const Version& a, const Version& b, std::size_t count) {
  return a.epoch == b.epoch && a.series(count) == b.series(count);
}

bool same_release(const Version& a, const Version& b) {
  return share_stem(a, b, std::max(a.release.size(), b.release.size()));
}

// 1.0.dev1 < 1.0a1 < 1.0rc1 < 1.0 < 1.0.post1.dev1 < 1.0.post1
auto suffix_order(const Version& version) {
  constexpr std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
  const char stage = version.dev && !version.post ? '\0' : 'z';
  return std::tuple(version.pre.value_or(std::pair(stage, 0)), version.post, version.dev.value_or(last));
}

// Replaces ~= and ==N.* by the two bounds that they stand for.
Range as_bounds(const Range& range) {
  Range bounds;
  for (const Specifier& clause : range) {
    if (clause.relation != "~=" && !(clause.relation == "==" && clause.wildcard)) {
      bounds.push_back(clause);
      continue;
    }
    Version limit{clause.version.epoch, clause.version.release};
    if (!clause.wildcard) limit.release.pop_back();
    ++limit.release.back();
    bounds.push_back({">=", clause.version});
    bounds.push_back({"<", limit});
  }
  return bounds;
}

}  // namespace

std::string Version::series(std::size_t count) const {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result.append(i > 0 ? "." : "").append(std::to_string(part_of(*this, i)));
  return result;
}

std::string Version::text() const {
  std::string result = (epoch > 0 ? std::to_string(epoch) + "!" : "") + series(release.size());
  if (pre) result += (pre->first == 'r' ? "rc" : std::string(1, pre->first)) + std::to_string(pre->second);
  if (post) result += ".post" + std::to_string(*post);
  if (dev) result += ".dev" + std::to_string(*dev);
  return result;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  if (epoch != other.epoch) return epoch <=> other.epoch;
  for (std::size_t i = 0; i < std::max(release.size(), other.release.size()); ++i) {
    if (part_of(*this, i) != part_of(other, i)) return part_of(*this, i) <=> part_of(other, i);
  }
  return suffix_order(*this) <=> suffix_order(other);
}

std::optional<Version> parse_version(std::string_view text) {
  static const RE2 form(
      R"((?i)\s*v?(?:(\d{1,18})!)?(\d{1,18}(?:\.\d{1,18})*)(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d{0,18}))?)"
      R"((?:-(\d{1,18})|[-_.]?(post|rev|r)[-_.]?(\d{0,18}))?(?:[-_.]?(dev)[-_.]?(\d{0,18}))?(?:\+([a-z\d][\w.-]*))?\s*)");
  std::string epoch;
  std::string release;
  std::string pre;
  std::string pre_number;
  std::string bare_post;
  std::string post;
  std::string post_number;
  std::string dev;
  std::string dev_number;
  Version version;
  if (!RE2::FullMatch(re2::StringPiece(text.data(), text.size()), form, &epoch, &release, &pre, &pre_number, &bare_post,
                      &post, &post_number, &dev, &dev_number, &version.local))
    return std::nullopt;
  version.epoch = number_or_zero(epoch);
  std::istringstream parts(release);
  for (std::string part; std::getline(parts, part, '.');) version.release.push_back(std::stoull(part));
  if (!pre.empty()) {
    const auto letter = static_cast<char>(std::tolower(static_cast<unsigned char>(pre[0])));
    version.pre = {letter == 'a' || letter == 'b' ? letter : 'r', number_or_zero(pre_number)};
  }
  if (!post.empty() || !bare_post.empty()) version.post = number_or_zero(bare_post + post_number);
  if (!dev.empty()) version.dev = number_or_zero(dev_number);
  return version;
}

bool Specifier::allows(const Version& candidate) const {
  if (relation == "==" || relation == "!=") {
    const bool equal = wildcard ? share_stem(candidate, version, version.release.size())
                                : candidate == version && (version.local.empty() || version.local == candidate.local);
    return equal == (relation == "==");
  }
  if (relation == "~=") return candidate >= version && share_stem(candidate, version, version.release.size() - 1);
  if (relation == "<=") return candidate <= version;
  if (relation == ">=") return candidate >= version;
  // <2.0 excludes 2.0rc1, and >2.0 excludes 2.0.post1.
  if (relation == "<") {
    const bool leads_up = (candidate.pre || candidate.dev) && !version.pre && !version.dev && !version.post;
    return candidate < version && !(leads_up && same_release(candidate, version));
  }
  const bool follows = candidate.post && !version.post && !version.dev && candidate.pre == version.pre;
  return candidate > version && !(follows && same_release(candidate, version));
}

std::string Specifier::text() const {
  return relation + version.text() + (wildcard ? ".*" : version.local.empty() ? "" : "+" + version.local);
}

std::optional<Range> parse_range(std::string_view text) {
  static const RE2 clause(R"(\s*(~=|===?|!=|<=|>=|<|>)\s*(\S+?)(\.\*)?\s*)");
  Range range;
  std::istringstream parts{std::string(text)};
  for (std::string part; std::getline(parts, part, ',');) {
    if (part.find_first_not_of(' ') == std::string::npos) continue;
    std::string relation;
    std::string number;
    std::string wildcard;
    if (!RE2::FullMatch(part, clause, &relation, &number, &wildcard)) return std::nullopt;
    const auto version = parse_version(number);
    if (!version || (relation == "~=" && version->release.size() < 2)) return std::nullopt;
    relation.resize(std::min<std::size_t>(relation.size(), 2));
    range.push_back({relation, *version, !wildcard.empty() && (relation == "==" || relation == "!=")});
  }
  return range;
}

bool allows(const Range& range, const Version& version) {
  return std::ranges::all_of(range, [&](const Specifier& clause) { return clause.allows(version); });
}

// If any version fits, then so does 0, or one that is at or just past some bound.
bool is_satisfiable(const Range& range) {
  std::vector<Version> candidates{{.release = {0}}};
  for (const Specifier& clause : as_bounds(range)) {
    Version past{clause.version.epoch, clause.version.release};
    if (clause.wildcard) ++past.release.back();
    past.release.resize(std::max<std::size_t>(past.release.size(), 3));
    past.release.push_back(1);
    candidates.insert(candidates.end(), {clause.version, past});
  }
  return std::ranges::any_of(candidates, [&](const Version& version) { return allows(range, version); });
}

Range simplified(const Range& range) {
  std::optional<Specifier> lower;
  std::optional<Specifier> upper;
  for (const Specifier& clause : as_bounds(range)) {
    if (clause.relation == "==") return {clause};
    if (clause.relation[0] == '>' && (!lower || !clause.allows(lower->version))) lower = clause;
    if (clause.relation[0] == '<' && (!upper || !clause.allows(upper->version))) upper = clause;
  }
  if (lower && upper && lower->version == upper->version) return {{"==", lower->version}};
  Range result;
  if (lower) result.push_back(*lower);
  if (upper) result.push_back(*upper);
  for (const Specifier& clause : range) {
    if (clause.relation == "!=" && allows(result, clause.version)) result.push_back(clause);
  }
  return result;
}

std::string text_of(const Range& range) {
  std::string text;
  for (const Specifier& clause : range) text.append(text.empty() ? "" : ",").append(clause.text());
  return text;
}

}  // namespace checkfail
