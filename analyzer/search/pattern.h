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
  const std::vector<std::pair<std::size_t, std::string>>* names_ = nullptr;  // By group, rising.
};

// An RE2 pattern over bytes. Copies share the compiled form; all calls are thread-safe. It is compiled once a text
// holds its required literals, or it is asked often. A search that the thread made lately is answered from its Memo. A
// pattern that does not compile matches nothing, and error() says why. Texts are shorter than 4 GiB.
class Pattern {
 public:
  explicit Pattern(std::string source);

  const std::string& source() const;
  std::string error() const;  // Compiles it.

  bool matches(std::string_view text) const;
  Match find(std::string_view text, std::size_t from = 0) const;

  // The same as find(), and faster where a match is all but certain.
  Match take(std::string_view text, std::size_t from = 0) const;

  // `rewrite` may hold \1 to \9.
  std::string replace_all(std::string_view text, std::string_view rewrite) const;

 private:
  Match search(std::string_view text, std::size_t from, bool expected) const;

  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace checkfail
