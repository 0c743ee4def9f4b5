#include "report/redaction.h"

#include <algorithm>
#include <vector>

#include "text/pattern_set.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The group `hide` of each match gives way to the replacement.
struct Hider {
  std::string trigger;  // Found in any text that the pattern matches. Simple, so that all are sought in one pass.
  Pattern pattern;
  std::string_view replacement;
  bool (*spares)(const Match&) = nullptr;
  bool posix_home = false;
};

// In ML logs a "token" is usually a piece of text, and a traceback quotes code such as `password=args.password`.
bool is_harmless_value(const Match& match) {
  static const Pattern placeholder(
      R"((?i)^(?:none|null|nil|true|false|yes|no|str|\*+|\.\.\.|\$\{?\w+\}?|\$\{\{|%s|%\w+%|\{[\w.]*\}|<.*>|\[\w*\]?)$)");
  static const Pattern code(R"((?i)^[a-z_][a-z_.]*[(\[]|^[a-z_.]*(?:pass(?:word|wd)|secret|key|token)$)");
  static const Pattern vague_name(R"((?i)(?:token|auth|credentials?|pwd|pass)$)");
  static const Pattern variable(R"(^[A-Z][A-Z\d_]+$)");
  static const Pattern random(R"(^[\w+/=.~:-]{8,}$)");
  static const Pattern words(R"(^(?:[A-Za-z]{1,19}\d{0,2}(?:[_.-]+|$))+$|^\d{1,15}$)");
  const std::string_view name = match.named("name");
  const std::string_view value = match.named("hide");
  const bool quoted = !match.named("quote").empty();
  if (placeholder.in(value) || (!quoted && !variable.in(name) && code.in(value))) return true;
  if (name.ends_with("PWD") && (value[0] == '/' || value[0] == '~')) return true;
  if (!vague_name.in(name)) return false;
  return variable.in(name) ? value.size() < 6 : !random.in(value) || words.in(value);
}

// Symbol versions, matrix products, package pins and Git's user all look like addresses.
bool is_no_address(const Match& match) {
  static const Pattern other(R"(^git@|@(?:self\.|lib[\w.+-]*\.so$|v?\d+\.\d|\dx\.)|\.(?:py|dll|service)$)");
  return other.in(match[0]);
}

bool is_shared_folder(const Match& match) {
  static const Pattern shared(R"([/\\](?:Public|Default|Shared|linuxbrew|conda)$)");
  return shared.in(match.named("hide"));
}

bool is_git_user(const Match& match) {
  return match.named("hide") == "git@";
}

std::vector<Hider> make_hiders() {
  const std::string vendors =
      "hf_|api_org_|gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt|cbt)-|[sr]k_(?:live|test)_|sk-|xox[abeoprs]-|xapp-|"
      "nvapi-|gsk_|r8_|dckr_pat_|npm_|pypi-AgE|wandb_v1_|AIza|ya29\\.|dop_v1_|hvs\\.|AKIA|ASIA";
  const std::string secret_names =
      "(?i:token|secret|pass(?:word|wd|phrase)|[_-]pass|pwd|credentials?|auth|"
      "(?:api|access|secret|private|account|auth|client|license|subscription|encryption)[_-]?key(?:[_-]id)?)|KEY";
  const std::string value = R"re((?:(?P<quote>\\?")(?P<hide>[^"\\\n]+)|(?P<quote>')(?P<hide>[^'\n]+)|)re"
                            R"re((?P<hide>[^\s"'`=,;&\\)][^\s"'`,;&\\)]*)))re";
  const std::string before_path = R"((?:^|[^\w/.~$}*-]|(?:^|\s)-[IL]|file://|\.\.|\\[nt]|\x1b\[[\d;]*m))";
  const std::string user = R"re([^/\\\s:;,'"`()<>\[\]|*$]+)re";
  const std::string mounts = "nfs|net|mnt|export|var|usr|data|gpfs|lustre|public|share|shared|storage|global|cluster";
  return {
      // A block that was cut short ends where its Base64 does.
      {"PRIVATE KEY",
       Pattern(
           R"((?P<hide>-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)"
           R"((?:(?:-{0,2}[^-])*-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n|>)*[A-Za-z\d+/=]{16,})*)))"),
       "[private key]"},
      {R"(://[^/\s]*@)", Pattern(R"(://(?P<hide>[^/\s"'<>]+@))"), "", is_git_user},
      {R"([?&;][\w-]+=)",
       Pattern(R"((?i)(?:\?|&|&amp;)(?:[\w-]*(?:signature|credential|token|secret|password|api[_-]?key)|sig|policy|)"
               R"(key-pair-id|(?:aws|oss|google)access(?:key)?id|jwt|key|auth(?:_key)?)=(?P<hide>[^&\s"'`<>)\\]+))"),
       "[secret]"},
      {R"(hooks\.slack\.com|/api/webhooks/|conda\.\w+\.org/t/)",
       Pattern(R"((?:hooks\.slack\.com/services/|/api/webhooks/)(?P<hide>[\w/-]{16,})|\.org/t/(?P<hide>[\w-]{16,}))"),
       "[secret]"},
      {"(?i)authorization|cookie|bearer ",
       Pattern(R"((?i)authorization\\?["']?[ \t]*[:=][ \t]*b?\\?["']?(?:(?:bearer|basic|token|negotiate|apikey) +)"
               R"((?P<hide>[\w+/=.~-]{4,})|(?P<hide>[\w+/=.~-]{16,}))|\bbearer +(?P<hide>[\w+/=.~-]{16,})|)"
               R"(\bcookie["']?: *["']?(?P<hide>[\w-]+=[^\n"']+))"),
       "[token]"},
      {"eyJ", Pattern(R"(\b(?P<hide>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))"), "[token]"},
      // A token has a long run of letters and digits, which hf_raise_for_status has not.
      {vendors, Pattern(R"((?:\b|_|\\n|%3D)(?P<hide>(?:)" + vendors + R"()[\w-]*[A-Za-z\d]{16}[\w-]*))"), "[token]"},
      {"glpat-|AIza|sk-|xox", Pattern(R"(\b(?P<hide>(?:glpat-|AIza|sk-(?:proj|ant)-|xox[abeoprs]-)[\w-]{20,}))"),
       "[token]"},
      {"(?:" + secret_names + R"()\\?["']?\]?[ \t]*[:=])",
       Pattern(R"((?P<name>[\w-]*(?:)" + secret_names + R"())\\?["']?\]?[ \t]*[=:][ \t]*)" + value), "[secret]",
       [](const Match& match) { return match.named("hide")[0] == ':' || is_harmless_value(match); }},
      {"--[\\w-]*(?:" + secret_names + ") ", Pattern(R"((?:^|\s)--(?P<name>[\w-]*(?:)" + secret_names + ")) +" + value),
       "[secret]", [](const Match& match) { return match.named("hide")[0] == '-' || is_harmless_value(match); }},
      {"wandb login|curl ",
       Pattern(
           R"(wandb login +(?:--\w+ +)*(?P<hide>[0-9a-f]{40})|curl(?: +\S+){0,12}? +(?:-u|--user) +["']?(?P<hide>[^\s:]+:[^\s"']+))"),
       "[secret]"},
      {R"((?i):[\\/]+(?:Users|Documents and Settings)[\\/])",
       Pattern(R"re((?P<hide>\b[A-Za-z]:[\\/]+(?i:Users|Documents and Settings)[\\/]+)re"
               R"re((?:[^/\\\s:"'<>|]+(?: [^/\\\s:"'<>|]+){1,2}))[\\/]|)re"
               R"re((?P<hide>\b[A-Za-z]:[\\/]+(?i:Users|Documents and Settings)[\\/]+)re" +
               user + ")"),
       "~", is_shared_folder},
      {"/(?:home|Users|root)",
       Pattern(before_path + "(?:(?P<hide>(?:(?:/(?:" + mounts + R"()\d*)?/home[s\d]*|(?:(?:/mnt)?/[a-z])?/Users)/)" +
               user + R"()|(?P<hide>/root)(?:$|[^\w.-])))"),
       "~", is_shared_folder, true},
      {R"([\w.+-]@\w)", Pattern(R"((?P<hide>\b[\w.+-]+@[A-Za-z\d][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b))"), "[address]",
       is_no_address},
  };
}

std::string hide(std::string_view text, const Hider& hider, std::string_view replacement) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t from = 0; const Match match = hider.pattern.find(text, from);) {
    const std::string_view hidden = match.named("hide");
    const auto begin = static_cast<std::size_t>(hidden.data() - text.data());
    from = begin + hidden.size();
    if (hider.spares != nullptr && hider.spares(match)) {
      // A call's arguments may hold a secret of their own. Only a short one is read twice, to keep the time linear.
      if (hidden.size() < 200 && contains(hidden, "(")) from = begin + hidden.find('(');
      continue;
    }
    result.append(text.substr(copied, begin - copied)).append(replacement);
    result.append(static_cast<std::size_t>(std::count(hidden.begin(), hidden.end(), '\n')), '\n');
    copied = from;
  }
  return result.append(text.substr(copied));
}

// `lost` is set if anything but a POSIX home folder was hidden.
std::string hide_all(std::string_view text, std::string_view posix_home, bool& lost) {
  static const std::vector<Hider> hiders = make_hiders();
  static const PatternSet triggers([] {
    std::vector<std::string> sources;
    sources.reserve(hiders.size());
    for (const Hider& hider : hiders) sources.push_back(hider.trigger);
    return sources;
  }());
  std::string result(text);
  for (const int index : triggers.matching(text)) {
    const Hider& hider = hiders[static_cast<std::size_t>(index)];
    std::string changed = hide(result, hider, hider.posix_home ? posix_home : hider.replacement);
    lost = lost || (!hider.posix_home && changed != result);
    result = std::move(changed);
  }
  return result;
}

}  // namespace

std::string redact(std::string_view text) {
  bool lost = false;
  return hide_all(text, "~", lost);
}

RedactedCommand redact_command(std::string_view command) {
  constexpr char home = '\x01';  // No command holds a control character.
  bool lost = false;
  std::string text;
  char quote = 0;
  bool escaped = false;
  bool just_opened = false;
  for (const char c : hide_all(command, {&home, 1}, lost)) {
    const char before = quote;
    if (c != home) {
      text += c;
      if (!escaped && (quote == 0 ? c == '\'' || c == '"' : c == quote)) quote = quote == 0 ? c : '\0';
    } else if (quote == '\'' && just_opened) {
      text.insert(text.size() - 1, R"("$HOME")");
    } else {
      text += quote == 0 ? R"("$HOME")" : quote == '"' ? "${HOME}" : R"('"$HOME"')";
    }
    escaped = !escaped && c == '\\' && quote != '\'';
    just_opened = before == 0 && quote != 0;
  }
  return {text, !lost};
}

}  // namespace checkfail
