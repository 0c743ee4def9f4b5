#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace checkfail {

// A per-thread cache of recent search results for one text. Logs repeat the same lines with different digits.
// A Memo, and any answer that it returns, are valid until the thread constructs the next Memo.
class Memo {
 public:
  using Answer = std::span<const std::uint32_t>;

  enum class Key {
    text,
    shape,  // Texts that differ only in which digits they have share their answers.
  };

  // Longer texts are not cached.
  static constexpr std::size_t max_text_bytes = 1024;

  // Returns a unique id for one kind of query.
  static std::uint64_t new_question();

  Memo(std::string_view text, Key key);

  // `from` is an offset in the text. recall() returns std::nullopt on a cache miss.
  std::optional<Answer> recall(std::uint64_t question, std::size_t from = 0) const;
  void note(std::uint64_t question, std::size_t from, Answer answer);

 private:
  std::vector<std::uint32_t>* answers_ = nullptr;
};

}  // namespace checkfail
