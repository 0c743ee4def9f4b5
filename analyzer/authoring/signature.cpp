#include "authoring/signature.h"

#include <fmt/format.h>

#include "rulebook/loader.h"
#include "text/strings.h"

namespace checkfail::draft {
namespace {

// A TOML string, in the form that needs the fewest escapes. The text is printable.
std::string toml_string(std::string_view text) {
  const bool one_line = !contains(text, "\n");
  if (one_line && !contains(text, "'")) return "'" + std::string(text) + "'";
  if (!contains(text, "'''")) return (one_line ? "'''" : "'''\n") + std::string(text) + "'''";
  std::string result = "\"";
  for (const char c : text) result += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return result + "\"";
}

std::string toml_list(const std::vector<std::string>& texts) {
  std::string result = "[\n";
  for (const std::string& text : texts) result += "  " + toml_string(text) + ",\n";
  return result + "]\n";
}

}  // namespace

std::string to_toml(const DraftSignature& signature, std::string_view cause) {
  std::string text = "\n";
  for (const std::string& comment : signature.comments) text += "# " + collapse_space(comment) + "\n";
  text += "[[signature]]\nid = \"" + signature.id + "\"\n";
  if (!signature.message.empty()) text += "message = " + toml_string(signature.message) + "\n";
  if (!signature.frame.empty()) text += "frame = " + toml_string(signature.frame) + "\n";
  if (signature.events_only && signature.frame.empty()) text += "events_only = true\n";
  text += "causes = [\"" + std::string(cause) + "\"]\n";
  return fmt::format("{}matches = {}ignores = {}", text, toml_list(signature.matches), toml_list(signature.ignores));
}

std::string file_opening() {
  return fmt::format(
      "# Replace each {} with a cause from `checkfail rules list`, or delete its signature. Save the file in "
      ".checkfail/,\n# and run `checkfail rules check`. Add `likely = true` if the message settles the cause, and "
      "`explain` to\n# say what happened; it may use the pattern's {{groups}}.\nformat = {}\n",
      no_cause_yet, rule_format);
}

}  // namespace checkfail::draft
