#include "probing/launch/child.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "input/descriptor.h"

namespace checkfail {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int channel_descriptor = 3;
constexpr std::size_t max_output_bytes = 4096;

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const VariableChanges& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.emplace_back(name).append("=").append(*value);
  }
  return entries;
}

// Returns 0 on success, otherwise errno.
int spawn(const ChildRequest& request, int output, int channel, pid_t& child) {
  std::vector<std::string> words = request.command;
  std::vector<std::string> environment = environment_with(request.environment);
  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  if (!input || !write_all(input.get(), request.input) || lseek(input.get(), 0, SEEK_SET) != 0) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, request.output_to_channel ? channel : output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, channel, channel_descriptor);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawn(&child, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                                pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Leaves the child unreaped, so that its pid still identifies its process group.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

// Returns whether anything was read.
bool read_some(Pipe& output, Pipe& channel, std::size_t max_channel_bytes, ChildResult& result, milliseconds wait) {
  std::array<pollfd, 2> polled{{{output.read.get(), POLLIN, 0}, {channel.read.get(), POLLIN, 0}}};
  const bool both_closed = !output.read && !channel.read;
  if (poll(polled.data(), polled.size(), both_closed ? 1 : static_cast<int>(wait.count())) <= 0) return false;
  for (const pollfd& entry : polled) {
    if (entry.revents == 0) continue;
    std::array<char, 16384> buffer{};
    const ssize_t count = read(entry.fd, buffer.data(), buffer.size());
    const bool is_output = entry.fd == output.read.get();
    if (count <= 0) {
      (is_output ? output : channel).read.close();
    } else if (is_output) {
      result.output.append(buffer.data(), static_cast<std::size_t>(count));
      result.output.erase(0, result.output.size() - std::min(result.output.size(), max_output_bytes));
    } else if (result.channel.size() < max_channel_bytes) {
      result.channel.append(buffer.data(), static_cast<std::size_t>(count));
    }
  }
  return true;
}

}  // namespace

ChildResult run_child(const ChildRequest& request) {
  ChildResult result;
  Pipe output = make_pipe();
  Pipe channel = make_pipe();
  pid_t child = 0;
  result.code = spawn(request, output.write.get(), channel.write.get(), child);
  if (result.code != 0) return result;
  output.write.close();
  channel.write.close();

  const auto ends_within = [&](milliseconds time) {
    const Clock::time_point deadline = Clock::now() + time;
    while (!has_ended(child) && Clock::now() < deadline && (request.cancelled == nullptr || !*request.cancelled))
      read_some(output, channel, request.max_channel_bytes, result, milliseconds(20));
    return has_ended(child);
  };
  const bool in_time = ends_within(request.time_limit);
  if (!in_time && request.grace.count() > 0) {
    kill(child, SIGTERM);
    ends_within(request.grace);
  }
  kill(-child, SIGKILL);
  const Clock::time_point given_up = Clock::now() + std::chrono::seconds(1);
  while (Clock::now() < given_up &&
         (read_some(output, channel, request.max_channel_bytes, result, milliseconds(2)) || !has_ended(child)))
    continue;

  int status = 0;
  waitpid(child, &status, WNOHANG);
  result.end = !in_time              ? ChildResult::End::timed_out
               : WIFSIGNALED(status) ? ChildResult::End::signalled
                                     : ChildResult::End::exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace checkfail
