#include "input/notebook.h"

#include <istream>
#include <streambuf>
#include <vector>

#include "input/terminal_codes.h"
#include "search/pattern.h"
#include "text/json.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The JSON parser holds a whole string in memory, so string length must be limited.
constexpr std::size_t max_string_bytes = 64UL << 20U;

// Feeds the parser one line at a time, to track the current line number.
class NumberedBuffer : public std::streambuf {
 public:
  explicit NumberedBuffer(Source& text) : text_(text) {}

  std::int64_t line() const { return line_; }
  void value_ended() { since_value_ = 0; }

 protected:
  int_type underflow() override {
    if (at_ == held_) {
      held_ = since_value_ > max_string_bytes ? 0 : text_.read(block_.data(), block_.size());
      at_ = 0;
      if (held_ == 0) return traits_type::eof();
    }
    if (line_ended_) ++line_;
    const std::size_t newline = std::string_view(block_.data(), held_).find('\n', at_);
    line_ended_ = newline != std::string_view::npos;
    const std::size_t end = line_ended_ ? newline + 1 : held_;
    setg(block_.data() + at_, block_.data() + at_, block_.data() + end);
    since_value_ += end - at_;
    at_ = end;
    return traits_type::to_int_type(*gptr());
  }

 private:
  Source& text_;
  std::vector<char> block_ = std::vector<char>(65536);
  std::size_t held_ = 0;
  std::size_t at_ = 0;
  std::size_t since_value_ = 0;
  std::int64_t line_ = 1;
  bool line_ended_ = false;
};

class OutputReader : public nlohmann::json_sax<Json> {
 public:
  OutputReader(NumberedBuffer& buffer, const std::function<void(std::string_view, std::int64_t)>& line)
      : buffer_(buffer), line_(line) {}

  bool string(std::string& value) override {
    buffer_.value_ended();
    const bool printed = key_ == "text" || key_ == "traceback";
    if (outputs_depth_ == 0 || !printed) return true;
    value.resize(strip_terminal_codes(value.data(), value.size()));
    if (value.ends_with('\n')) value.pop_back();
    for (const std::string_view text : split(value, '\n')) line_(text, buffer_.line());
    return true;
  }
  bool key(std::string& name) override {
    key_ = name;
    return true;
  }
  bool start_array(std::size_t) override {
    if (key_ == "outputs" && outputs_depth_ == 0) outputs_depth_ = depth_ + 1;
    return start_object(0);
  }
  bool end_array() override {
    if (depth_ == outputs_depth_) outputs_depth_ = 0;
    return end_object();
  }
  bool start_object(std::size_t) override {
    constexpr int deepest = 1000;
    return ++depth_ < deepest;
  }
  bool end_object() override {
    --depth_;
    key_.clear();
    return true;
  }
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const std::string&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override { return false; }

 private:
  NumberedBuffer& buffer_;
  const std::function<void(std::string_view, std::int64_t)>& line_;
  std::string key_;
  int depth_ = 0;
  int outputs_depth_ = 0;
};

}  // namespace

bool is_notebook(std::string_view start) {
  static const Pattern opening(
      R"re(^\s*\{\s*"(?:cells"\s*:\s*\[|nbformat"\s*:|metadata"\s*:\s*\{(?s:.*)"(?:nbformat|cells)"))re");
  return opening.matches(start);
}

std::int64_t read_notebook(Source& text, const std::function<void(std::string_view text, std::int64_t number)>& line,
                           std::string& damage) {
  NumberedBuffer buffer(text);
  std::istream stream(&buffer);
  OutputReader reader(buffer, line);
  if (!Json::sax_parse(stream, &reader))
    damage = "its JSON is invalid or truncated at line " + std::to_string(buffer.line());
  return buffer.line();
}

}  // namespace checkfail
