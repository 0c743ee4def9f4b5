#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

namespace checkfail {

// Joins the lines that a terminal broke at its right edge. The edge is a width that lines reach and that none
// near them passes, so lines come out a few behind those that went in.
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
  std::deque<Held> lines_;  // Some that were passed on, then those that wait.
  std::size_t next_ = 0;
  std::string joined_;
  std::int64_t joined_number_ = 0;
};

}  // namespace checkfail
