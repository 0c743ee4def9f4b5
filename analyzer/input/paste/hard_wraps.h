#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

namespace checkfail {

// Rejoins lines that a terminal hard-wrapped. The terminal width is inferred as one that lines reach and no nearby
// line exceeds, so the output lags the input by a few lines.
class WrapJoiner {
 public:
  using Receiver = std::function<void(std::string_view text, std::int64_t number)>;

  explicit WrapJoiner(Receiver receiver) : receiver_(std::move(receiver)) {}

  void add(std::string_view text, std::int64_t number);
  void flush();

 private:
  struct Held {
    std::string text;
    std::int64_t number;
    std::size_t width;
  };

  bool could_continue(std::size_t index) const;
  bool wrapped(std::size_t index) const;
  void pass_one();

  Receiver receiver_;
  std::deque<Held> lines_;  // A few lines already emitted, then the pending ones.
  std::size_t next_ = 0;
  std::int64_t last_number_ = 0;
  std::string joined_;
  std::int64_t joined_number_ = 0;
  std::int64_t box_end_ = 0;  // The last line that closed one of Rich's boxes.
};

}  // namespace checkfail
