#include "search/pattern.h"

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>

#include "search/digit_blind.h"
#include "search/memo.h"
#include "search/re2_bytes.h"
#include "search/required_literals.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The offset and the size of each group; empty for no match.
using Places = std::vector<std::uint32_t>;
constexpr std::uint32_t no_offset = std::numeric_limits<std::uint32_t>::max();  // For an unmatched group.

// RE2 2022 takes the common first byte of alternatives for a character, and then searches for its UTF-8 encoding. So
// one that is not ASCII is never found. An empty first item turns that search off.
std::string without_prefix_search(const std::string& source) {
  const bool ascii = std::ranges::none_of(source, [](unsigned char c) { return c > 0x7F; });
  return ascii ? source : "x{0}(?:" + source + ")";
}

}  // namespace

// A compiled pattern, with the ids under which its results are cached.
class CompiledPattern {
 public:
  explicit CompiledPattern(const std::string& source)
      : key_(digit_blind(source) == source ? Memo::Key::shape : Memo::Key::text),
        expression_(without_prefix_search(source), byte_options()) {
    group_count_ = std::max(expression_.NumberOfCapturingGroups(), 0) + 1;
    names_.assign(expression_.CapturingGroupNames().begin(), expression_.CapturingGroupNames().end());
  }

  const RE2& expression() const { return expression_; }
  const std::vector<std::pair<std::size_t, std::string>>& names() const { return names_; }

  bool matches(std::string_view text) const {
    Memo memo(text, key_);
    if (const auto known = memo.recall(whether_)) return !known->empty();
    const bool found = matches(text, 0);
    const std::uint32_t yes = 1;
    memo.note(whether_, 0, Memo::Answer(&yes, found ? 1 : 0));
    return found;
  }

  // The answer is valid until the thread's next search.
  Memo::Answer search(std::string_view text, std::size_t from, bool expected) const {
    if (const auto known = Memo(text, key_).recall(where_, from)) return *known;
    thread_local Places places;
    places.clear();
    const bool found = expected && from == 0 && search_prefix(text, places);
    // Most searches fail, and RE2 is much faster when no groups are asked for.
    if (!found && (expected || group_count_ == 1 || matches(text, from)))
      find_groups(text, from, text.size(), RE2::UNANCHORED, places);
    Memo(text, key_).note(where_, from, places);
    return places;
  }

 private:
  bool matches(std::string_view text, std::size_t from) const {
    return expression_.Match(piece(text), from, text.size(), RE2::UNANCHORED, nullptr, 0);
  }

  void find_groups(std::string_view text, std::size_t from, std::size_t end, RE2::Anchor anchor, Places& places) const {
    thread_local std::vector<re2::StringPiece> groups;
    groups.resize(static_cast<std::size_t>(group_count_));
    if (!expression_.Match(piece(text), from, end, anchor, groups.data(), group_count_)) return;
    for (const re2::StringPiece& group : groups) {
      places.push_back(group.data() == nullptr ? no_offset : static_cast<std::uint32_t>(group.data() - text.data()));
      places.push_back(static_cast<std::uint32_t>(group.size()));
    }
  }

  // Different lines often share a prefix. The end of a match at the start is quick to find, and its groups depend only
  // on the match and the byte after it, so they are cached under that prefix.
  bool search_prefix(std::string_view text, Places& places) const {
    re2::StringPiece whole;
    if (group_count_ == 1 || !expression_.Match(piece(text), 0, text.size(), RE2::ANCHOR_START, &whole, 1) ||
        whole.size() == text.size())
      return false;
    const std::string_view head = text.substr(0, whole.size() + 1);
    Memo memo(head, key_);
    if (const auto known = memo.recall(in_prefix_)) {
      places.assign(known->begin(), known->end());
    } else {
      find_groups(head, 0, whole.size(), RE2::ANCHOR_BOTH, places);
      memo.note(in_prefix_, 0, places);
    }
    return true;
  }

  std::uint64_t whether_ = Memo::new_question();
  std::uint64_t where_ = Memo::new_question();
  std::uint64_t in_prefix_ = Memo::new_question();
  Memo::Key key_;
  int group_count_;  // Including the whole match.
  std::vector<std::pair<std::size_t, std::string>> names_;
  RE2 expression_;
};

namespace {

bool lacks_all(std::string_view text, const std::vector<Literal>& literals) {
  if (literals.empty()) return false;
  const std::string small = literals[0].any_case ? lowered(text) : "";
  return std::ranges::none_of(literals, [&](const Literal& literal) {
    // RE2 also case-folds Latin-1 letters.
    const bool ascii = std::ranges::all_of(literal.text, [](unsigned char c) { return c < 0x80; });
    return literal.any_case ? !ascii || contains(small, literal.text) : contains(text, literal.text);
  });
}

}  // namespace

std::string_view Match::named(std::string_view name) const {
  for (const auto& [group, group_name] : *names_) {
    const std::string_view text = groups_[group];
    if (!text.empty() && group_name == name) return text;
  }
  return {};
}

std::map<std::string, std::string, std::less<>> Match::captures() const {
  std::map<std::string, std::string, std::less<>> result;
  for (const auto& [group, name] : *names_) {
    const std::string_view text = groups_[group];
    if (!text.empty()) result.emplace(name, text);
  }
  return result;
}

struct Pattern::Compiled {
  const CompiledPattern& get() {
    // call_once calls into libc every time, and most searches are short.
    if (const CompiledPattern* done = ready.load(std::memory_order_acquire)) return *done;
    std::call_once(compiling, [this] { form = std::make_unique<CompiledPattern>(source); });
    ready.store(form.get(), std::memory_order_release);
    return *form;
  }

  // Returns null if the pattern is not yet compiled and cannot match this text. Compiling costs as much as many
  // searches for its literals.
  const CompiledPattern* get_for(std::string_view text) {
    constexpr int max_looks = 32;
    if (const CompiledPattern* done = ready.load(std::memory_order_acquire)) return done;
    std::call_once(reading, [this] { literals = required_literals(source); });
    return ++looks <= max_looks && lacks_all(text, literals) ? nullptr : &get();
  }

  std::atomic<const CompiledPattern*> ready = nullptr;
  std::string source;
  std::once_flag compiling;
  std::unique_ptr<CompiledPattern> form;
  std::once_flag reading;
  std::vector<Literal> literals;
  std::atomic<int> looks = 0;
};

Pattern::Pattern(std::string source) : compiled_(std::make_shared<Compiled>()) {
  compiled_->source = std::move(source);
}

const std::string& Pattern::source() const {
  return compiled_->source;
}

std::string Pattern::error() const {
  return compiled_->get().expression().error();
}

bool Pattern::matches(std::string_view text) const {
  const CompiledPattern* form = compiled_->get_for(text);
  return form != nullptr && form->matches(text);
}

Match Pattern::find(std::string_view text, std::size_t from) const {
  return search(text, from, false);
}

Match Pattern::take(std::string_view text, std::size_t from) const {
  return search(text, from, true);
}

Match Pattern::search(std::string_view text, std::size_t from, bool expected) const {
  Match match;
  const CompiledPattern* form = from > text.size() ? nullptr : expected ? &compiled_->get() : compiled_->get_for(text);
  if (form == nullptr) return match;
  if (text.data() == nullptr) text = "";  // Otherwise its groups would look unmatched.
  const Memo::Answer places = form->search(text, from, expected);
  if (places.empty()) return match;
  match.groups_.resize(places.size() / 2);
  for (std::size_t at = 0; at < places.size(); at += 2) {
    if (places[at] != no_offset) match.groups_[at / 2] = text.substr(places[at], places[at + 1]);
  }
  match.begin_ = places[0];
  match.names_ = &form->names();
  return match;
}

std::string Pattern::replace_all(std::string_view text, std::string_view rewrite) const {
  std::string result(text);
  if (matches(text)) RE2::GlobalReplace(&result, compiled_->get().expression(), piece(rewrite));
  return result;
}

}  // namespace checkfail
