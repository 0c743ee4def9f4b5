#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace checkfail {

// What this thread's recent searches of one text gave. Logs say the same again and again, in other digits.
// A memo, and an answer that it gives, are valid until the thread opens the next.
class Memo {
 public:
  using Answer = std::span<const std::uint32_t>;

  enum class Key {
    text,
    shape,  // Texts that differ only in which digits they have share their answers.
  };

  // Longer texts are not remembered.
  static constexpr std::size_t max_text_bytes = 1024;

  // A number that stands for one kind of question, and never for another.
  static std::uint64_t new_question();

  Memo(std::string_view text, Key key);

  // `from` is an offset in the text.
  std::optional<Answer> recall(std::uint64_t question, std::size_t from = 0) const;
  void note(std::uint64_t question, std::size_t from, Answer answer);

 private:
  std::vector<std::uint32_t>* answers_ = nullptr;
};

}  // namespace checkfail
