#include "diagnose/fingerprint.h"

#include <array>
#include <cstdint>

#include "search/pattern.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t frames_used = 3;
constexpr std::size_t message_used = 300;

// Numbers inside names (libcudnn.so.8, float16, conv1) are part of the error, and so are error codes. Other
// free-standing ones are not, nor is the length of a list of them.
std::string without_particulars(std::string_view message) {
  static const std::string name = R"([\w.~+@\x80-\xff-])";
  static const std::array<std::pair<Pattern, std::string_view>, 8> steps{{
      // Directories, whose names may be several words.
      {Pattern("(?:[A-Za-z]:)?" + name + R"(*(?:[/\\]+)" + name + "+(?: " + name + R"(+){0,2}(?: \(x86\))?)*[/\\]+)"),
       ""},
      {Pattern(R"(\b(tensor|array)\(\[.*)"), R"(\1)"},  // Printed values.
      {Pattern(R"(\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{12,}\b|\btmp\w{6,}|)"
               R"(\d+(?:\.\d+){3}|\b\d+(?:x\d+)+\b|\d{4}-\d\d-\d\dT[\d:.]+)"),
       "0"},
      {Pattern(R"((?i)\b[\d.]+ ?(?:[kmgtpe]i?b|bytes)\b)"), "0"},
      {Pattern(R"((?i)\b(error|code|status|xid)[ :=(]+-?(\d{1,3})($|[^\w.]|\.(?: |$)))"), R"(\1_\2\3)"},
      {Pattern(R"((^|[^\w.])-?\d+(?:[.:]\d+)*(?:e[+-]?\d+)?)"), R"(\10)"},
      {Pattern(R"(((?i:rank|pid|gpu|worker|node|shard|part|chunk|step|epoch|iter|checkpoint)[_-]?)\d+|\d{4,})"),
       R"(\10)"},
      {Pattern(R"(([\[(]0)(?:, ?0)*,?([\])]))"), R"(\1\2)"},
  }};
  std::string text(message);
  for (const auto& [pattern, rewrite] : steps) text = pattern.replace_all(text, rewrite);
  return collapse_space(text).substr(0, message_used);
}

// Frames in crash-reporting code say nothing about the crash. The list is hard-coded, separate from the frame rules, so
// that changing the rules never changes a fingerprint.
bool is_machinery(const Frame& frame) {
  static const Pattern machinery(
      R"(^(?:$|\(unknown\)|\?\?|<unknown|<signal|0x|google::|absl::|c10::(?:Error|detail::)|_?_?Py|__|_start|raise|abort|gsignal|pthread_kill|std::)|Log(?:Message|Fatal)|StackTrace|[Bb]acktrace|_call_with_frames_removed)");
  return machinery.matches(frame.function);
}

// FNV-1a, 64 bits.
std::string hash_of(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325ULL;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3ULL;
  std::string digits(16, '0');
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, hash >>= 4U)
    *digit = "0123456789abcdef"[hash & 15U];
  return digits;
}

}  // namespace

Fingerprint fingerprint_of(const Event& origin) {
  static const Pattern signature_part(R"([(<].*)");
  const bool notice = origin.kind == EventKind::notice;
  std::string message = origin.kind == EventKind::stack ? "" : without_particulars(first_line(origin));
  if (notice && origin.exit_code) message = "exit " + std::to_string(*origin.exit_code);
  if (notice && !origin.signal.empty()) message = origin.signal;

  std::vector<std::string> parts{message};
  for (const Frame& frame : origin.frames) {
    // A crash has the same fingerprint under a Python that prints no C stack.
    if (frame.from_c_stack || is_machinery(frame)) continue;
    parts.push_back(signature_part.replace_all(frame.function, ""));
    if (parts.size() > frames_used) break;
  }
  return {"1-" + hash_of(join(parts, "\n")), parts.size() == 1 && (notice || split(message, ' ').size() < 3), parts};
}

}  // namespace checkfail
