#include "input/junit.h"

#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>

#include "input/terminal_codes.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// Expat holds a whole tag, and the name of each open element, in memory.
constexpr std::int64_t max_tag_bytes = 16L << 20U;
constexpr int max_element_depth = 100;
constexpr std::size_t max_junit_line_bytes = 256UL << 10U;

std::string attribute(const char** attributes, std::string_view name) {
  for (; *attributes != nullptr; attributes += 2) {
    if (name == attributes[0]) return attributes[1];
  }
  return "";
}

class JunitReader {
 public:
  explicit JunitReader(const JunitVisitor& visitor) : visitor_(visitor) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          guarded(self, [&](JunitReader& reader) { reader.open(name, attributes); });
        },
        [](void* self, const char*) { guarded(self, [](JunitReader& reader) { reader.close(); }); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      guarded(self, [&](JunitReader& reader) { reader.add({text, static_cast<std::size_t>(size)}); });
    });
  }

  // Returns what is wrong with the XML; empty if nothing is.
  std::string parse(std::string_view block, bool last) {
    const XML_Status status = XML_Parse(parser_.get(), block.data(), static_cast<int>(block.size()), last ? 1 : 0);
    if (thrown_) std::rethrow_exception(thrown_);
    unparsed_ += std::ssize(block);
    if (status == XML_STATUS_OK && unparsed_ < max_tag_bytes) return "";
    if (!pending_.empty()) end_line();
    const char* reason = status == XML_STATUS_OK      ? "a tag of over 16 MiB"
                         : depth_ > max_element_depth ? "elements nested too deeply"
                                                      : XML_ErrorString(XML_GetErrorCode(parser_.get()));
    return fmt::format("invalid or truncated XML at line {}: {}", line(), reason);
  }

  std::int64_t line() const { return static_cast<std::int64_t>(XML_GetCurrentLineNumber(parser_.get())); }

 private:
  // An exception must not unwind through C.
  template <typename Step>
  static void guarded(void* self, Step step) {
    auto& reader = *static_cast<JunitReader*>(self);
    reader.unparsed_ = 0;
    try {
      step(reader);
    } catch (...) {
      reader.thrown_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), 0);
    }
  }

  void open(std::string_view element, const char** attributes) {
    if (++depth_ > max_element_depth) XML_StopParser(parser_.get(), 0);
    if (element == "testcase") {
      const std::string suite = attribute(attributes, "classname");
      const std::string name = attribute(attributes, "name");
      test_ = suite.empty() || suite == name ? name : fmt::format("{}.{}", suite, name);
      case_depth_ = depth_;
      failed_ = skipped_ = false;
    }
    // Deeper elements belong to an attempt that was retried, such as Surefire's <flakyFailure>.
    if (case_depth_ == 0 || depth_ != case_depth_ + 1) return;
    skipped_ = skipped_ || element == "skipped";
    // An expected failure can have both. An error is pytest's in the teardown of a skipped test.
    if ((element == "failure" && !skipped_) || element == "error") {
      visitor_.failure(test_, attribute(attributes, "message"), line());
      failed_ = reading_ = true;
    } else if (failed_ && (element == "system-out" || element == "system-err")) {
      visitor_.output();
      reading_ = true;
    }
  }

  void close() {
    if (!pending_.empty()) end_line();
    if (depth_ == case_depth_ + 1) reading_ = false;
    if (depth_-- == case_depth_) case_depth_ = 0;
  }

  // Expat passes each line break by itself.
  void add(std::string_view text) {
    if (!reading_) return;
    if (text != "\n") pending_.append(text);
    if (text == "\n" || pending_.size() > max_junit_line_bytes) end_line();
  }

  void end_line() {
    visitor_.line(pending_, line());
    pending_.clear();
  }

  const JunitVisitor& visitor_;
  // Whatever its declaration says, the input has been converted to UTF-8.
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
  std::exception_ptr thrown_;
  std::string test_;
  std::string pending_;
  std::int64_t unparsed_ = 0;
  int depth_ = 0;
  int case_depth_ = 0;
  bool failed_ = false;
  bool skipped_ = false;
  bool reading_ = false;
};

}  // namespace

bool is_junit(std::string_view start) {
  static const Pattern root(R"((?s)^\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*<testsuites?[\s>/])");
  return root.matches(start);
}

std::int64_t read_junit(Source& text, const JunitVisitor& visitor, std::string& damage) {
  constexpr std::size_t block_size = 1UL << 20U;
  text.skip(indent_of(text.peek(4096)));  // Nothing may precede an XML declaration.
  JunitReader reader(visitor);
  for (bool last = false; !last && damage.empty();) {
    const std::string_view ahead = text.peek(block_size + 1);
    last = ahead.size() <= block_size;
    std::string block(last ? ahead : ahead.substr(0, character_start(ahead, block_size)));
    text.skip(block.size());
    // Test runners copy colour codes and stray bytes into the file, which XML forbids.
    block.resize(strip_terminal_codes(block.data(), block.size()));
    std::erase(block, '\r');
    damage = reader.parse(printable(block), last);
  }
  return reader.line();
}

}  // namespace checkfail
