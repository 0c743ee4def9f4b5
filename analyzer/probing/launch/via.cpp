#include "probing/launch/via.h"

#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "model/error.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::string_view begin_mark = "checkfail-via-begin";

// Removes everything up to the end of the mark's line. Returns whether there was one.
bool drop_login_output(std::string& text) {
  const std::size_t mark = text.find(begin_mark);
  const std::size_t end = mark == std::string::npos ? mark : text.find('\n', mark);
  if (end != std::string::npos) text.erase(0, end + 1);
  return end != std::string::npos;
}

// A banner comes first and the client's own complaint last.
std::string closing_lines(std::string_view output) {
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  return clip(collapse_space(fmt::format("{} {}", lines.size() > 1 ? lines[lines.size() - 2] : "", lines.back())), 200);
}

// Results come back on standard output, since no command prefix forwards other descriptors. A banner or a profile can
// print anything on either stream, so the script first marks where its own output begins.
ChildResult run_script_via(const std::string& prefix, const std::string& script, ChildRequest limits) {
  limits.command = {"/bin/sh", "-c", prefix + " sh >&3 3>&-"};
  limits.environment.clear();
  limits.input = fmt::format("echo {0}; echo {0} >&2\n{1}", begin_mark, script);
  ChildResult result = run_child(limits);
  drop_login_output(result.output);
  if (drop_login_output(result.channel) || result.end == ChildResult::End::not_started) return result;
  const bool stalled = result.end == ChildResult::End::timed_out;
  return {.end = ChildResult::End::disconnected, .output = stalled ? "it timed out" : closing_lines(result.output)};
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
  const ChildResult answer = run_script_via(prefix, R"sh([ -r /etc/os-release ] && . /etc/os-release
printf '\n=%s' "$(uname -n)" "$ID $VERSION_ID" "$LD_LIBRARY_PATH" "$(command -v python || command -v python3)"
)sh",
                                            {.time_limit = std::chrono::seconds(30)});
  std::vector<std::string> fields;
  for (const std::string_view line : split(answer.channel, '\n')) {
    if (line.starts_with('=')) fields.emplace_back(trim(line.substr(1)));
  }
  if (fields.size() < 4) {
    const std::string said = closing_lines(answer.output);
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

ChildResult run_child_via(const std::string& prefix, const ChildRequest& request) {
  std::ostringstream program;
  program << std::ifstream(request.command[0], std::ios::binary).rdbuf();
  // /dev/shm comes last: its size may be what is being tested. The copy is unlinked before it runs.
  std::string script = R"sh(ended() { printf '\ncheckfail-via-status %s\n' "$1"; exit; }
for folder in "$TMPDIR" /tmp /var/tmp "$HOME" /dev/shm; do
  copy=$([ -n "$folder" ] && mktemp "$folder/checkfail-XXXXXX" 2>/dev/null) && chmod 700 "$copy" && [ -x "$copy" ] && break
  rm -f "$copy"; copy=
done
[ -n "$copy" ] || { echo "no temporary directory there is writable and allows execution" >&2; ended 1; }
trap 'rm -f "$copy"' EXIT
base64 -d >"$copy" <<'END' || ended 1
)sh" + base64_lines(program.str()) +
                       "END\nexec 4<\"$copy\"; rm -f \"$copy\"\n";
  for (const auto& [name, value] : request.environment)
    script += value ? fmt::format("export {}={}\n", name, shell_quote(*value)) : "unset " + name + "\n";
  // The shell stays to tell the status: ssh exits with 255 both when its command dies and when the connection does.
  // Its own remark on a signal is not the child's output.
  script += fmt::format("exec 5>&2 2>/dev/null\n(exec /proc/self/fd/4 {} 3>&1 1>&5 2>&5 5>&- </dev/null); ended $?\n",
                        shell_quote(request.command[1]));
  ChildResult result = run_script_via(prefix, script, request);

  static const Pattern status_line(R"(\ncheckfail-via-status (\d{1,3})\r?\n)");
  if (const Match status = status_line.find(result.channel)) {
    const int code = static_cast<int>(to_integer(status[1]).value_or(0));
    const bool signalled = code > 128 && code <= 128 + SIGRTMAX;
    result.end = signalled ? ChildResult::End::signalled : ChildResult::End::exited;
    result.code = signalled ? code - 128 : code;
    result.channel.resize(status.begin());
  } else if (result.end == ChildResult::End::exited || result.end == ChildResult::End::signalled) {
    result.end = ChildResult::End::disconnected;
  }
  return result;
}

}  // namespace checkfail
