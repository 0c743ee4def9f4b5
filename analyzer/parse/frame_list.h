#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "model/event.h"

namespace checkfail {

enum class FrameOrder { innermost_first, outermost_first };

constexpr std::size_t max_frames = 256;

// Frames in the order read. Past `max_frames` it keeps both ends.
class FrameList {
 public:
  void add(Frame frame) {
    if (head_.size() < max_frames / 2) {
      head_.push_back(std::move(frame));
      return;
    }
    tail_.push_back(std::move(frame));
    if (tail_.size() > max_frames / 2) {
      tail_.erase(tail_.begin());
      ++omitted_;
    }
  }

  // The source line that the traceback shows for the frame added last.
  void set_code(const std::string& code) {
    if (!empty()) (tail_.empty() ? head_ : tail_).back().code = code;
  }

  void set_marked(std::string_view part) {
    if (!empty()) (tail_.empty() ? head_ : tail_).back().marked = part;
  }

  bool empty() const { return head_.empty(); }
  std::size_t size() const { return head_.size() + tail_.size(); }

  // Appends the frames to the event, innermost first, and empties the list.
  void move_to(Event& event, FrameOrder order) {
    head_.insert(head_.end(), std::make_move_iterator(tail_.begin()), std::make_move_iterator(tail_.end()));
    if (order == FrameOrder::outermost_first) std::reverse(head_.begin(), head_.end());
    if (event.frames.empty()) event.frames.swap(head_);
    event.frames.insert(event.frames.end(), std::make_move_iterator(head_.begin()),
                        std::make_move_iterator(head_.end()));
    event.frames_omitted += omitted_;
    *this = {};
  }

 private:
  std::vector<Frame> head_;
  std::vector<Frame> tail_;
  std::int64_t omitted_ = 0;
};

}  // namespace checkfail
