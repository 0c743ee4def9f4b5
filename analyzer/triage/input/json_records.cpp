#include "triage/input/json_records.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/strings.h"

namespace checkfail::triage {
namespace {

constexpr int deepest = 64;
constexpr std::size_t max_record_bytes = 128UL << 20U;

class Splitter {
 public:
  explicit Splitter(const std::function<bool(const JsonRecord&)>& receiver) : receiver_(receiver) {}

  void read(std::string_view block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (in_string_ && !escaped_) {
        const auto plain = [](char c) { return c != '"' && c != '\\' && c != '\n'; };
        const auto end =
            static_cast<std::size_t>(std::find_if_not(block.begin() + at, block.end(), plain) - block.begin());
        keep(block.substr(at, end - at));
        at = end;
        if (at == block.size()) break;
      }
      take(block[at]);
    }
  }

  void finish() {
    if (depth_ > 0) return end_record("is truncated");
    if (arrays_ > 0 && !record_.adrift) receiver_({.line = line_, .damage = "is missing: the file is truncated"});
  }

 private:
  void take(char c) {
    // Records that start a line all have the same indentation, which no nested object has. This allows resynchronizing.
    const bool where_records_begin = c == '{' && indent_ >= 0 && indent_ == record_indent_ && !in_string_;
    if (where_records_begin && depth_ > 0) end_record("is truncated");
    if (where_records_begin) record_.adrift = false;
    if (depth_ == 0) {
      take_between(c);
    } else if (in_string_) {
      take_in_string(c);
    } else {
      take_in_record(c);
    }
    if (c == '\n') ++line_;
    indent_ = c == '\n' ? 0 : indent_ >= 0 && (c == ' ' || c == '\t') ? indent_ + 1 : -1;
  }

  void take_between(char c) {
    if (c == '{') {
      if (!any_record_) record_indent_ = indent_;
      any_record_ = true;
      record_.line = line_;
      return take_in_record(c);
    }
    if (record_.adrift || is_space(c) || c == ',') return;
    if (c == '[' || (c == ']' && arrays_ > 0)) {
      arrays_ += c == '[' ? 1 : -1;
    } else {
      record_.line = line_;
      end_record("is not a JSON object");
    }
  }

  void take_in_string(char c) {
    if (c == '\n') return end_record("is truncated");
    keep({&c, 1});
    after_string_ = c == '"' && !escaped_;
    in_string_ = !after_string_;
    escaped_ = c == '\\' && !escaped_;
  }

  void take_in_record(char c) {
    if (is_space(c)) return keep(" ");
    if (std::exchange(after_string_, false) && c != ',' && c != ':' && c != '}' && c != ']')
      return end_record("has a stray or missing quote");
    keep({&c, 1});
    in_string_ = c == '"';
    if ((c == '{' || c == '[') && ++depth_ > deepest)
      record_.damage = fmt::format("is nested more than {} deep", deepest);
    if ((c == '}' || c == ']') && --depth_ == 0) end_record("");
  }

  void keep(std::string_view text) {
    if (record_.text.size() > max_record_bytes)
      record_.damage = fmt::format("is larger than {} MiB", max_record_bytes >> 20U);
    if (record_.damage.empty()) record_.text += text;
  }

  // `lost` is the damage, if it leaves the record's end unknown.
  void end_record(const std::string& lost) {
    if (record_.damage.empty()) record_.damage = lost;
    const bool whole = receiver_(record_);
    record_.adrift = !lost.empty() || (record_.adrift && !whole);
    record_.text.clear();
    record_.damage.clear();
    depth_ = 0;
    in_string_ = escaped_ = after_string_ = false;
  }

  const std::function<bool(const JsonRecord&)>& receiver_;
  JsonRecord record_;
  std::int64_t line_ = 1;
  std::int64_t indent_ = 0;  // -1 once the line holds more than white space.
  std::int64_t record_indent_ = -1;
  std::int64_t arrays_ = 0;
  std::int64_t depth_ = 0;
  bool any_record_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  bool after_string_ = false;
};

}  // namespace

void split_json_records(Source& text, const std::function<bool(const JsonRecord&)>& record) {
  Splitter splitter(record);
  std::string block(65536, '\0');
  while (const std::size_t count = text.read(block.data(), block.size())) splitter.read({block.data(), count});
  splitter.finish();
}

}  // namespace checkfail::triage
