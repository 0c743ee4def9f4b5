#include "packages/metadata/requirement.h"

#include <re2/re2.h>

#include <algorithm>

namespace checkfail {
namespace {

class MarkerReader {
 public:
  MarkerReader(std::string_view text, const Markers& markers, const std::string& extra)
      : rest_(text.data(), text.size()), markers_(markers), extra_(extra) {}

  bool holds() { return any_of(0) && !malformed_ && rest_.empty(); }

 private:
  bool take(std::string_view word) {
    if (!std::string_view(rest_.data(), rest_.size()).starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    while (!rest_.empty() && rest_[0] == ' ') rest_.remove_prefix(1);
    return true;
  }

  bool any_of(int depth) {
    bool result = all_of(depth);
    while (take("or")) result = all_of(depth) || result;
    return result;
  }

  bool all_of(int depth) {
    bool result = term(depth);
    while (take("and")) result = term(depth) && result;
    return result;
  }

  bool term(int depth) {
    constexpr int deepest = 20;
    static const RE2 comparison(
        R"( *([\w.]+|'[^']*'|"[^"]*") *(===?|!=|<=|>=|~=|<|>|not +in\b|in\b) *([\w.]+|'[^']*'|"[^"]*") *)");
    if (depth < deepest && take("(")) {
      const bool result = any_of(depth + 1);
      malformed_ = !take(")") || malformed_;
      return result;
    }
    std::string left;
    std::string relation;
    std::string right;
    malformed_ = !RE2::Consume(&rest_, comparison, &left, &relation, &right) || malformed_;
    if (malformed_) return false;
    const auto a = value_of(left);
    const auto b = value_of(right);
    if (!a || !b) return false;
    return left == "extra" || right == "extra" ? compare(normal_name(*a), relation, normal_name(*b))
                                               : compare(*a, relation, *b);
  }

  std::optional<std::string> value_of(std::string word) const {
    if (word[0] == '"' || word[0] == '\'') return word.substr(1, word.size() - 2);
    if (word == "extra") return extra_;
    std::ranges::replace(word, '.', '_');  // Older metadata writes sys.platform.
    const auto found = markers_.find(word);
    return found == markers_.end() ? std::nullopt : std::optional(found->second);
  }

  static bool compare(const std::string& a, const std::string& relation, const std::string& b) {
    if (relation.ends_with("in")) return (b.find(a) != std::string::npos) == (relation == "in");
    const auto version = parse_version(a);
    const auto range = parse_range(relation + b);
    if (version && range) return allows(*range, *version);
    return relation == "!=" ? a != b : relation.ends_with('=') && a == b;
  }

  re2::StringPiece rest_;
  const Markers& markers_;
  const std::string& extra_;
  bool malformed_ = false;
};

}  // namespace

std::string normal_name(std::string_view name) {
  std::string result;
  for (const char c : name) {
    if (c != '-' && c != '_' && c != '.') {
      result += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    } else if (!result.ends_with('-')) {
      result += '-';
    }
  }
  return result;
}

std::string Requirement::text() const {
  std::string result = name;
  for (const std::string& extra : extras) result.append(&extra == extras.data() ? "[" : ",").append(extra);
  return result + (extras.empty() ? "" : "]") + text_of(range);
}

std::optional<Requirement> parse_requirement(std::string_view text) {
  static const RE2 form(
      R"(\s*([A-Za-z\d][\w.-]*)\s*(?:\[([\w., -]*)\])?\s*(?:@\s*\S+|\(?([^;()]*)\)?)\s*(?:;\s*(.*?))?\s*)");
  static const RE2 word(R"(([A-Za-z\d][\w.-]*))");
  std::string name;
  std::string extras;
  std::string clauses;
  Requirement requirement;
  if (!RE2::FullMatch(re2::StringPiece(text.data(), text.size()), form, &name, &extras, &clauses, &requirement.marker))
    return std::nullopt;
  const auto range = parse_range(clauses);
  if (!range) return std::nullopt;
  requirement.name = normal_name(name);
  requirement.range = *range;
  re2::StringPiece rest(extras);
  for (std::string extra; RE2::FindAndConsume(&rest, word, &extra);) requirement.extras.push_back(normal_name(extra));
  return requirement;
}

bool marker_holds(std::string_view marker, const Markers& markers, const std::string& extra) {
  return marker.empty() || MarkerReader(marker, markers, extra).holds();
}

}  // namespace checkfail
