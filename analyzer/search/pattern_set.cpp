#include "search/pattern_set.h"

#include <re2/set.h>

#include <algorithm>

#include "search/digit_blind.h"
#include "search/memo.h"
#include "search/re2_bytes.h"

namespace checkfail {
namespace {

// A long counted repeat multiplies the states of a set's DFA, until building them dominates the search.
std::string without_long_counts(const std::string& source) {
  static const Pattern count(R"(([\].])\{[01],\d\d+\})");
  return count.replace_all(source, R"(\1*)");
}

}  // namespace

struct PatternSet::Compiled {
  explicit Compiled(RE2::Anchor anchor) : set(byte_options(), anchor) {}

  // Returns which of the set's loosened patterns match, or std::nullopt if the set is unusable or its DFA ran out of
  // memory.
  std::optional<std::vector<int>> matching(std::string_view text) const {
    if (!usable) return std::nullopt;
    Memo memo(text, key);
    if (const auto known = memo.recall(question)) return std::vector<int>(known->begin(), known->end());
    std::vector<int> indices;
    RE2::Set::ErrorInfo error{RE2::Set::kNoError};
    // Most texts match nothing, and RE2 is faster when no indices are asked for.
    if (set.Match(piece(text), nullptr, &error)) set.Match(piece(text), &indices, &error);
    if (error.kind != RE2::Set::kNoError) return std::nullopt;
    std::sort(indices.begin(), indices.end());
    memo.note(question, 0, std::vector<std::uint32_t>(indices.begin(), indices.end()));
    return indices;
  }

  std::uint64_t question = Memo::new_question();
  Memo::Key key = Memo::Key::shape;
  bool usable = true;
  std::vector<bool> loosened;  // By pattern: whether the set's version matches more than the original.
  RE2::Set set;
};

PatternSet::PatternSet(const std::vector<std::string>& sources, bool anchored)
    : compiled_(std::make_unique<Compiled>(anchored ? RE2::ANCHOR_START : RE2::UNANCHORED)) {
  for (const std::string& source : sources) {
    patterns_.emplace_back(source);
    const std::optional<std::string> blind = digit_blind(source);
    if (!blind) compiled_->key = Memo::Key::text;
    const std::string loose = without_long_counts(blind.value_or(source));
    compiled_->loosened.push_back(loose != source);
    if (compiled_->set.Add(loose, nullptr) < 0) compiled_->usable = false;
  }
  compiled_->usable = compiled_->usable && !sources.empty() && compiled_->set.Compile();
}

PatternSet::~PatternSet() = default;

std::vector<int> PatternSet::matching(std::string_view text) const {
  if (auto indices = compiled_->matching(text)) {
    std::erase_if(*indices, [&](int index) { return compiled_->loosened[index] && !(*this)[index].matches(text); });
    return std::move(*indices);
  }
  std::vector<int> indices;
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (patterns_[i].matches(text)) indices.push_back(static_cast<int>(i));
  }
  return indices;
}

}  // namespace checkfail
