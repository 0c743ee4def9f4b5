#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/line.h"

namespace checkfail {

// Undoes the layout of Rich, which fits its output to 80 columns when that is a file. It folds a frame's path in its
// box:
//
//   │ /opt/venv/lib/python3.12/site-packages/transformers/models/dis │
//   │ tilbert/modeling_distilbert.py:572 in forward                  │
//
// Its log handler prints a record as a row of a table, and wraps the message and any traceback in one column:
//
//   [01/01/27 09:33:36] ERROR    Training failed: mat1 and mat2 shapes       train.py:10
//                                cannot be multiplied (2x5 and 4x3)
class RichOutput {
 public:
  explicit RichOutput(std::function<void(const Line&)> receiver) : receiver_(std::move(receiver)) {}

  void add(const Line& line);
  void flush();

 private:
  struct Column {
    std::size_t start;
    std::size_t width;
  };

  bool begin_record(const Line& line);
  bool continue_record(const Line& line);
  bool continue_frame(std::string_view text);
  void release();
  void drop_place();

  std::function<void(const Line&)> receiver_;
  std::optional<Line> held_;                // The next line may continue it.
  std::optional<Column> column_;            // Of the messages, while a record lasts.
  std::string last_cell_;                   // The held line's last part in that column.
  std::optional<std::size_t> message_end_;  // In a held first row that still names its logging call.
  std::int64_t last_number_ = 0;
};

// Whether Rich's log handler printed the line. Such a line fills the terminal without being wrapped by it.
bool is_rich_row(std::string_view text);

}  // namespace checkfail
