#include "report/redaction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "search/pattern_set.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// The group `hide` of each match is replaced.
struct Hider {
  std::string trigger;  // Occurs in any text that the pattern matches. Simple, so one pass finds all triggers.
  Pattern pattern;
  std::string_view replacement;
  bool (*spares)(const Match&) = nullptr;
  bool posix_home = false;
};

// A traceback quotes code such as `password=args.password`.
bool is_code(std::string_view name, std::string_view value) {
  static const Pattern call(R"((?i)^[a-z_][a-z_.]*[(\[])");
  static const Pattern member(
      R"((?i)^(?:[a-z_]+\.)+[a-z_]*(?:pass(?:word|wd)|secret|key|token)$|^(?:self|args)\.\w+$)");
  return call.matches(value) || member.matches(value) || value == name;
}

bool looks_random(std::string_view value) {
  static const Pattern random(R"(^[\w+/=.~:-]{8,}$)");
  static const Pattern words(R"(^(?:(?:[A-Za-z]{1,19}\d{0,2}|\d{1,3})(?:[_./-]+|$))+$|^\d{1,15}$)");
  return random.matches(value) && !words.matches(value);
}

// In ML logs a "token" is usually a piece of text, and many a "key" names a column or a tensor.
bool is_vague_name(std::string_view name) {
  static const Pattern sure(
      R"((?i)(?:^--|(?:^|[_-])(?:hf|hub|huggingface|access|api|auth|bearer|refresh|session|github|gh|gitlab|wandb|bot|)"
      R"(secret|private)[_-]?)token$)");
  static const Pattern vague(
      R"((?i)(?:token|auth|credentials?|pass)$|(?:^|[_-])(?:inputs?|outputs?|text|labels?|image|audio|video|prompt|)"
      R"(target|source|src|tgt|metric|loss|data|dataset|split|column|sort|cache|primary|foreign|partition|group|state|)"
      R"(param|weight|dict|missing|unexpected|obs|reward|rng|prng|random|query|past|mask|stage|dispatch|graph|)"
      R"(instance|rendezvous|config|model|answer|question|message)[_-]key$)");
  return vague.matches(name) && !sure.matches(name);
}

bool is_harmless_value(const Match& match) {
  static const Pattern placeholder(
      R"((?i)^(?:none|null|nil|true|false|yes|no|str|\*+|\.\.\.|\$\{?\w+\}?|\$\{\{|%s|%\w+%|\{[\w.]*\}|<.*>|\[\w*\]?)$)");
  static const Pattern variable(R"(^[A-Z][A-Z\d_]+$)");
  static const Pattern folder(R"(^(?:[/~]|[A-Za-z]:[/\\]?$))");
  const std::string_view name = match.named("name");
  const std::string_view value = match.named("hide");
  const bool quoted = !match.named("quote").empty();
  if (placeholder.matches(value)) return true;
  if (!quoted && !variable.matches(name) && is_code(name, value)) return true;
  if (lowered(name).ends_with("pwd") && name != "Pwd" && folder.matches(value)) return true;
  if (!is_vague_name(name)) return false;
  return variable.matches(name) ? value.size() < 6 : !looks_random(value);
}

// "host:8080/a.git@v1" has a port and a revision where "ann:12/34@example.org" has a password and a host.
bool is_port_or_drive(const Match& match) {
  static const Pattern port(R"(^[^:]*:\d{1,5}/|^[A-Za-z]:/|^\[)");
  static const Pattern host(R"(^[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}$)");
  return port.matches(match.named("hide")) && !host.matches(match.named("host"));
}

// Symbol versions, matrix products, package pins and Git's user all look like email addresses.
bool is_no_address(const Match& match) {
  static const Pattern other(R"(^git@|@(?:self\.|lib[\w.+-]*\.so$|v?\d+\.\d|\dx\.)|\.(?:py|dll|service)$)");
  return other.matches(match[0]);
}

bool is_shared_folder(const Match& match) {
  static const Pattern shared(R"((?:^|[/\\])(?:Public|Default|Shared|linuxbrew|conda|\w+\.(?:py|html|js))$)");
  return shared.matches(match.named("hide"));
}

// Returns this user's home directory, both as set and with symlinks resolved, as regex alternatives. A home such as
// /tmp or /workspace identifies nobody, and is left out.
std::string own_home() {
  const char* home = std::getenv("HOME");
  const char* user = std::getenv("USER");
  std::vector<std::string> forms{"/root"};
  if (home == nullptr || home[0] != '/') return forms[0];
  std::error_code ignored;
  for (std::string form : {std::string(home), std::filesystem::canonical(home, ignored).string()}) {
    while (form.ends_with('/')) form.pop_back();
    if (std::count(form.begin(), form.end(), '/') > 1 || (user != nullptr && form == std::string("/") + user))
      forms.push_back("\\Q" + form + "\\E");
  }
  return join(forms, "|");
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
      "(?:api|access|secret|private|account|auth|client|license|subscription|encryption)[_-]?key(?:[_-]id)?|"
      "[a-z\\d][_-]key)|KEY";
  const std::string quoted = R"re([bru]?(?:(?P<quote>\\?")(?P<hide>[^"\\\n]+)|(?P<quote>')(?P<hide>[^'\n]+)))re";
  const std::string value = "(?:" + quoted + R"re(|(?P<hide>\{[^}\n]*;[^}\n]*\}|[^\s"'`=,;&\\)][^\s"'`,;&\\)]*)))re";
  // What separates a command's words, in a shell or in the list that Python prints.
  const std::string gap = R"re((?:\\?["'], *b?\\?["']| +))re";
  const std::string more_words = "(?:" + gap + R"re([^\s"']+){0,12}?)re" + gap;
  const std::string next_word = R"re((?:\\?["'], *| +))re" + value;
  const std::string before_path = R"((?:^|[^\w/.~$}*-]|(?:^|\s)-[IL]|file://|\.\.|\\[nt]|\x1b\[[\d;]*m))";
  const std::string user = R"re([^/\\\s:;,'"`()<>\[\]|*$]+)re";
  // Clusters mount homes anywhere, and may sort them by their first letter: /n/home03/ann, /global/homes/a/ann.
  const std::string mounts = R"((?:/[\w.-]+){0,3}?)";
  const std::string homes = mounts + R"(/home[s\d]*(?:/[a-z])?|)" + mounts + R"(/Users|/users|/u|/global/u\d/[a-z])";
  const std::string work_folders = mounts + R"(/(?:[a-z]?scratch\d*(?:/(?:users?|sd|gpfs))?|users|people)(?:/[a-z])?)";
  const std::string own = own_home();
  return {
      // A block that was cut short ends where its Base64 does.
      {"PRIVATE KEY",
       Pattern(
           R"((?P<hide>-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)"
           R"((?:(?:-{0,2}[^-])*-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n|>)*[A-Za-z\d+/=]{16,})*)))"),
       "[private key]"},
      {R"(://[^/\s]*:\S*@)", Pattern(R"(://(?P<hide>[^/\s"'<>@:]*:[^/\s"'<>@]*/[^\s"'<>@]*@)(?P<host>[\w.-]+))"), "",
       is_port_or_drive},
      {R"(://[^/\s]*@)", Pattern(R"(://(?P<hide>[^/\s"'<>]+@))"), "", is_git_user},
      {R"([?&;][\w-]+=)",
       Pattern(R"((?i)(?:\?|&|&amp;)(?:[\w-]*(?:signature|credential|token|secret|password|api[_-]?key)|sig|policy|)"
               R"(key-pair-id|(?:aws|oss|google)access(?:key)?id|jwt|key|auth(?:_key)?)=(?P<hide>[^&\s"'`<>)\\]+))"),
       "[secret]"},
      {R"(hooks\.slack\.com|/api/webhooks/|conda\.\w+\.org/t/)",
       Pattern(R"((?:hooks\.slack\.com/services/|/api/webhooks/)(?P<hide>[\w/-]{16,})|\.org/t/(?P<hide>[\w-]{16,}))"),
       "[secret]"},
      {"(?i)authorization|cookie|bearer ",
       Pattern(R"((?i)authorization\\?["']?\]?[ \t]*[:=,][ \t]*b?\\?["']?(?:(?:bearer|basic|token|negotiate|apikey) +)"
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
      // setdefault('X_API_KEY', '...'), and a header as a pair.
      {"(?:" + secret_names + R"()\\?["'],)",
       Pattern(R"(\(b?\\?["'](?P<name>(?:\w[\w-]*)?(?:)" + secret_names + R"())\\?["'], *)" + quoted + R"(\\?["']\))"),
       "[secret]", is_harmless_value},
      {"--[\\w-]*(?:" + secret_names + R"()[ "'\\])",
       Pattern(R"((?:^|[\s"'])(?P<name>--[\w-]*(?:)" + secret_names + "))" + next_word), "[secret]",
       [](const Match& match) { return match.named("hide")[0] == '-' || is_harmless_value(match); }},
      // Where the call or the command says that it is a secret, and the name does not.
      {R"(login\()", Pattern(R"(login\((?:(?:[^()\n]*[ ,])?(?:key|token) *= *)?)" + quoted), "[secret]"},
      {"key", Pattern(R"(\bkey\\?["']? *[=:] *b?\\?["']?(?P<hide>[A-Za-z\d]{32,}))"), "[secret]"},
      {"login|sshpass",
       Pattern(R"(\b(?:(?:docker|podman|buildah|skopeo|nerdctl|helm|registry|oras|oc|az))" + gap + "login|sshpass)" +
               more_words + "-p(?:" + next_word + R"(|=?(?P<hide>[^\s"']+)))"),
       "[secret]", is_harmless_value},
      {"wandb|curl",
       Pattern("wandb" + gap + "login" + more_words + R"((?P<hide>[0-9a-f]{40})|curl)" + more_words + "(?:-u|--user)" +
               gap + R"(["']?(?P<hide>[^\s:]+:[^\s"']+))"),
       "[secret]"},
      {R"((?i):[\\/]+(?:Users|Documents and Settings)[\\/])",
       Pattern(R"re((?P<hide>\b[A-Za-z]:[\\/]+(?i:Users|Documents and Settings)[\\/]+)re"
               R"re((?:[^/\\\s:"'<>|]+(?: [^/\\\s:"'<>|]+){1,2}))[\\/]|)re"
               R"re((?P<hide>\b[A-Za-z]:[\\/]+(?i:Users|Documents and Settings)[\\/]+)re" +
               user + ")"),
       "~", is_shared_folder},
      {own, Pattern(before_path + "(?P<hide>" + own + R"()(?:$|[^\w.-]))"), "~", nullptr, true},
      {"/(?:home|[Uu]sers|u/|global/)", Pattern(fmt::format("{}(?P<hide>(?:{})/{})", before_path, homes, user)), "~",
       is_shared_folder, true},
      // These are not $HOME, so only the user name is redacted.
      {"scratch|/users/|/people/", Pattern(before_path + work_folders + "/(?P<hide>" + user + R"(|\[user\]))"),
       "[user]", is_shared_folder},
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

// `lost` is set if anything but a POSIX home directory was hidden.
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

std::string redact_clipped(std::string_view text) {
  static const Pattern cut(R"([\w+/=.@%:\\-]* \[\.\.\.\] [\w+/=.@%:\\-]*)");
  return cut.replace_all(redact(text), " [...] ");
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
