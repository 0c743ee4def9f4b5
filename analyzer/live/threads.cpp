#include "live/threads.h"

#include <fmt/format.h>

#include <sys/syscall.h>

#include <array>
#include <map>
#include <sstream>

#include "live/processes.h"
#include "text/strings.h"

namespace checkfail {
namespace {

std::string kind_of_call(std::int64_t number) {
  static const std::map<std::int64_t, const char*> kinds{
      {SYS_futex, "futex"},     {SYS_nanosleep, "sleep"}, {SYS_clock_nanosleep, "sleep"},
      {SYS_ppoll, "poll"},      {SYS_pselect6, "poll"},   {SYS_epoll_pwait, "poll"},
      {SYS_read, "read"},       {SYS_readv, "read"},      {SYS_pread64, "read"},
      {SYS_recvfrom, "read"},   {SYS_recvmsg, "read"},    {SYS_write, "write"},
      {SYS_writev, "write"},    {SYS_sendto, "write"},    {SYS_sendmsg, "write"},
      {SYS_connect, "read"},    {SYS_openat, "open"},     {SYS_flock, "file-lock"},
      {SYS_fcntl, "file-lock"}, {SYS_accept, "accept"},   {SYS_accept4, "accept"},
      {SYS_wait4, "child"},     {SYS_waitid, "child"},    {SYS_fsync, "sync"},
      {SYS_fdatasync, "sync"},
#ifdef SYS_poll
      {SYS_poll, "poll"},       {SYS_select, "poll"},     {SYS_epoll_wait, "poll"},
      {SYS_open, "open"},
#endif
  };
  const auto found = kinds.find(number);
  return found == kinds.end() ? "" : found->second;
}

// The text is the call's number and then its arguments, in hexadecimal; or "running".
void read_call(pid_t pid, const std::string& text, ThreadSample& thread) {
  std::istringstream words(text);
  std::int64_t number = -1;
  std::array<std::uint64_t, 4> arguments{};
  if (!(words >> number >> std::hex >> arguments[0] >> arguments[1] >> arguments[2] >> arguments[3])) return;
  thread.call = kind_of_call(number);
  thread.timed = thread.call == "futex" && arguments[3] != 0;
  // Before 3.11, time.sleep() selects on no descriptors.
  if (thread.call == "poll" && arguments[0] == 0) thread.call = "sleep";
  if (thread.call == "read" || thread.call == "write" || thread.call == "file-lock")
    thread.target = open_file_of(pid, static_cast<int>(arguments[0]));
}

// The last number on the line that begins with `key`.
std::int64_t number_after(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return to_integer(line.substr(line.find_last_of(" \t") + 1)).value_or(0);
  }
  return 0;
}

}  // namespace

std::vector<KernelThread> kernel_threads(pid_t pid, const ProcessAccess& access) {
  std::vector<KernelThread> threads;
  for (const pid_t id : threads_of(pid)) {
    const auto read = [&](const char* file) { return read_proc(pid, fmt::format("task/{}/{}", id, file)); };
    const std::string stat = read("stat");
    const std::vector<std::string_view> fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    if (fields.size() <= 13 || fields[1].empty()) continue;
    const std::string status = read("status");
    const std::string io = read("io");
    const std::string channel = read("wchan");
    ThreadSample thread{.id = id,
                        .state = fields[1] == "t" ? 'T' : fields[1][0],
                        .channel = channel == "0" ? "" : channel,
                        .ticks = to_integer(fields[12]).value_or(0) + to_integer(fields[13]).value_or(0),
                        .waits = number_after(status, "voluntary_ctxt_switches:"),
                        .bytes = number_after(io, "rchar:") + number_after(io, "wchar:")};
    read_call(pid, access.system_call(pid, id), thread);
    const std::int64_t inner_id = number_after(status, "NSpid:");
    threads.insert(id == pid ? threads.begin() : threads.end(), {std::move(thread), inner_id != 0 ? inner_id : id});
  }
  return threads;
}

}  // namespace checkfail
