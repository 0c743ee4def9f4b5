#include "probing/launch/via.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "model/error.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

// Results come back on standard output, since no command prefix forwards other descriptors.
ChildRequest shell_there(const std::string& prefix, std::string script, std::chrono::milliseconds time_limit) {
  return {.command = {"/bin/sh", "-c", prefix + " sh >&3 3>&-"}, .time_limit = time_limit, .input = std::move(script)};
}

std::string base64_lines(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  constexpr std::size_t bytes_a_line = 57;
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    if ((at + 3) % bytes_a_line == 0 || at + 3 >= bytes.size()) text += '\n';
  }
  return text;
}

}  // namespace

Environment find_environment_via(const std::string& prefix, const std::string& python, const std::string& program) {
  const ChildResult answer = run_child(shell_there(prefix, R"sh([ -r /etc/os-release ] && . /etc/os-release
printf '\n=%s' "$(uname -n)" "$ID $VERSION_ID" "$LD_LIBRARY_PATH" "$(command -v python || command -v python3)"
)sh",
                                                   std::chrono::seconds(30)));
  std::vector<std::string> fields;
  for (const std::string_view line : split(answer.channel, '\n')) {
    if (line.starts_with('=')) fields.emplace_back(trim(line.substr(1)));
  }
  if (fields.size() != 4) {
    const std::string said = clip(collapse_space(answer.output), 200);
    throw Error(
        fmt::format("--via '{}': no shell answered there{}; the command must forward standard input and not prompt for "
                    "a password, as `docker exec -i NAME` does",
                    prefix, said.empty() ? "" : " (" + said + ")"));
  }
  return {.description = "the environment behind " + prefix,
          .python = python.empty() && program.empty() ? fields[3] : python,
          .program = program,
          .library_path = fields[2],
          .host = fields[0],
          .os = fields[1],
          .via = prefix};
}

ChildRequest carried_via(const std::string& prefix, const ChildRequest& request) {
  std::ostringstream program;
  program << std::ifstream(request.command[0], std::ios::binary).rdbuf();
  // /dev/shm comes last: its size may be what is being tested. The copy is unlinked before it runs.
  std::string script = R"sh(for folder in "$TMPDIR" /tmp /var/tmp "$HOME" /dev/shm; do
  copy=$([ -n "$folder" ] && mktemp "$folder/checkfail-XXXXXX" 2>/dev/null) && chmod 700 "$copy" && [ -x "$copy" ] && break
  rm -f "$copy"; copy=
done
[ -n "$copy" ] || { echo "no temporary directory there is writable and allows execution" >&2; exit 1; }
trap 'rm -f "$copy"' EXIT
base64 -d >"$copy" <<'END' || exit 1
)sh" + base64_lines(program.str()) +
                       "END\nexec 4<\"$copy\"; rm -f \"$copy\"\n";
  for (const auto& [name, value] : request.environment)
    script += value ? fmt::format("export {}={}\n", name, shell_quote(*value)) : "unset " + name + "\n";
  script += "exec /proc/self/fd/4 " + shell_quote(request.command[1]) + " 3>&1 1>&2 </dev/null\n";
  return shell_there(prefix, std::move(script), request.time_limit);
}

}  // namespace checkfail
