#include "live/access.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <system_error>

#include "live/processes.h"

namespace checkfail {
namespace {

struct Question {
  pid_t pid = 0;
  pid_t thread = 0;  // 0 asks for the memory.
};

// One fixed-size text, and perhaps a descriptor.
struct Answer {
  std::array<char, 256> text{};
  iovec part{text.data(), text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

bool ask(int socket, Question question, Answer& answer) {
  return send(socket, &question, sizeof question, MSG_NOSIGNAL) == sizeof question &&
         recvmsg(socket, &answer.message, MSG_WAITALL | MSG_CMSG_CLOEXEC) == static_cast<ssize_t>(answer.text.size());
}

void serve_access(int socket, pid_t root) {
  const ProcessAccess own;
  for (Question question; recv(socket, &question, sizeof question, MSG_WAITALL) == sizeof question;) {
    const bool allowed = descends_from(question.pid, root);
    const Descriptor memory = allowed && question.thread == 0 ? own.memory(question.pid) : Descriptor();
    Answer answer;
    if (allowed && question.thread != 0)
      own.system_call(question.pid, question.thread).copy(answer.text.data(), answer.text.size() - 1);
    if (const int number = memory.get(); memory) {
      cmsghdr* header = CMSG_FIRSTHDR(&answer.message);
      header->cmsg_len = CMSG_LEN(sizeof number);
      header->cmsg_level = SOL_SOCKET;
      header->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(header), &number, sizeof number);
    } else {
      answer.message.msg_controllen = 0;
    }
    sendmsg(socket, &answer.message, MSG_NOSIGNAL);
  }
}

}  // namespace

Descriptor ProcessAccess::memory(pid_t pid) const {
  if (!ancestor_) return Descriptor(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC));
  Answer answer;
  const cmsghdr* header = ask(ancestor_.get(), {pid}, answer) ? CMSG_FIRSTHDR(&answer.message) : nullptr;
  int number = -1;
  if (header != nullptr) std::memcpy(&number, CMSG_DATA(header), sizeof number);
  return Descriptor(number);
}

std::string ProcessAccess::system_call(pid_t pid, pid_t thread) const {
  if (!ancestor_) return read_proc(pid, fmt::format("task/{}/syscall", thread));
  Answer answer;
  return ask(ancestor_.get(), {pid, thread}, answer) ? answer.text.data() : "";
}

AccessServer::AccessServer(Descriptor socket, pid_t root) : socket_(std::move(socket)) {
  try {
    thread_ = std::thread(serve_access, socket_.get(), root);
  } catch (const std::system_error&) {
    socket_.close();  // The job is running, and must not fail for want of a thread.
  }
}

AccessServer::~AccessServer() {
  if (!thread_.joinable()) return;
  shutdown(socket_.get(), SHUT_RDWR);
  thread_.join();
}

}  // namespace checkfail
