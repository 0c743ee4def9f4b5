#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace checkfail {

// Where a pattern matched. Its views point into the text that was searched, and it must not outlive its pattern.
class Match {
 public:
  explicit operator bool() const { return !groups_.empty(); }
  std::size_t begin() const { return begin_; }
  std::size_t end() const { return begin_ + groups_[0].size(); }

  // A group that took no part in the match is empty.
  std::string_view operator[](std::size_t group) const { return groups_[group]; }
  std::string_view named(std::string_view name) const;

  // Every named group that matched something.
  std::map<std::string, std::string, std::less<>> captures() const;

 private:
  friend class Pattern;
  std::vector<std::string_view> groups_;
  std::size_t begin_ = 0;
  const std::vector<std::pair<std::size_t, std::string>>* names_ = nullptr;  // Sorted by group number.
};

// An RE2 pattern over bytes. Copies share the compiled form; all calls are thread-safe. It is compiled lazily: once
// a text contains one of its required literals, or after many searches. Each thread caches recent results (see Memo).
// A pattern that does not compile matches nothing, and error() says why. Texts are shorter than 4 GiB.
class Pattern {
 public:
  explicit Pattern(std::string source);

  const std::string& source() const;
  std::string error() const;  // Compiles the pattern. Empty if it is valid.

  bool matches(std::string_view text) const;
  Match find(std::string_view text, std::size_t from = 0) const;

  // The same as find(), but faster when a match is almost certain.
  Match take(std::string_view text, std::size_t from = 0) const;

  // `rewrite` may contain \1 to \9.
  std::string replace_all(std::string_view text, std::string_view rewrite) const;

 private:
  Match search(std::string_view text, std::size_t from, bool expected) const;

  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace checkfail
