#include "triage/input/intake.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <map>

#include "input/descriptor.h"
#include "input/inputs.h"
#include "model/error.h"
#include "text/strings.h"
#include "triage/input/issue_export.h"

namespace checkfail::triage {
namespace {

constexpr std::size_t max_held = 1UL << 20U;  // A longer text is not kept in memory.

// As in `checkfail triage . > crashes.txt`.
bool is_our_output(const struct stat& file) {
  static const std::optional<struct stat> output = []() -> std::optional<struct stat> {
    struct stat status {};
    return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) ? std::optional(status) : std::nullopt;
  }
  ();
  return output && output->st_dev == file.st_dev && output->st_ino == file.st_ino;
}

// Returns the whole text, or a prefix longer than `max_held` bytes.
std::string read_start(Source& text) {
  std::array<char, 16384> buffer;
  std::string start;
  for (std::size_t count = 0; start.size() <= max_held && (count = text.read(buffer.data(), buffer.size())) > 0;)
    start.append(buffer.data(), count);
  return start;
}

// Reads one file, or standard input.
class FileIntake {
 public:
  FileIntake(const std::string& path, const Receiver& receiver)
      : path_(path), name_(path == "-" ? "<stdin>" : path), receiver_(receiver) {}

  void read() {
    const Descriptor file(path_ == "-" ? dup(STDIN_FILENO) : open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) throw Error(name_ + ": cannot open it: " + std::strerror(errno));
    if (is_our_output(status)) return;
    if (S_ISREG(status.st_mode) && path_ != "-") modified_ = Date{status.st_mtime, "file"};
    Source bytes = Source::of_descriptor(file.get(), name_);
    read_input(name_, bytes, {[this](const std::string& name, Source& text) { take(name, text); }, receiver_.complain});
  }

  // A job's files may be anywhere in an archive, so jobs wait for its end.
  void submit_jobs() {
    for (auto& [name, job] : jobs_) {
      sort_job_files(job.paths);
      if (!job.paths.empty()) receiver_.submit(std::move(job));
    }
  }

 private:
  void take(const std::string& name, Source& text) {
    const bool whole_file = name == name_;
    Submission submission{.heading = {.name = name, .input = modified_ ? path_ : ""}};
    if (is_issue_export(text)) return read_issue_export(submission.heading, text, receiver_);
    if (!whole_file) {
      if (is_hidden(std::string_view(name).substr(name_.size()))) return;
      if (const std::optional<std::string> job = job_of(name)) {
        submission.heading.name = *job;
        return spool(jobs_.try_emplace(*job, std::move(submission)).first->second, name, "", text);
      }
    }
    if (whole_file) submission.heading.date = modified_;  // An archive's own time says nothing of its members.
    std::string start = read_start(text);
    if (start.size() <= max_held) {
      submission.texts.push_back({name, std::move(start)});
    } else if (whole_file && modified_) {
      submission.paths = {path_};
    } else {
      spool(submission, name, start, text);
    }
    receiver_.submit(std::move(submission));
  }

  static bool is_hidden(std::string_view member) {
    for (const std::string_view part : split(member, '/')) {
      if (part.starts_with('.') && part != "." && part != "..") return true;
    }
    return false;
  }

  static void spool(Submission& submission, const std::string& name, std::string_view start, Source& rest) {
    if (!submission.spool) submission.spool = std::make_unique<Spool>();
    submission.paths.push_back(submission.spool->store(name, start, rest));
  }

  const std::string& path_;
  std::string name_;
  const Receiver& receiver_;
  std::optional<Date> modified_;  // Set for a file that can be read again.
  std::map<std::string, Submission> jobs_;
};

// One rank's unreadable file must not prevent reading the others.
void take_job(const Input& input, const Receiver& receiver) {
  Submission job{.heading = {.name = input.name}};
  const std::size_t slash = input.name.rfind('/');
  job.heading.input = !input.name.ends_with('*')   ? input.name
                      : slash == std::string::npos ? "."
                                                   : input.name.substr(0, slash);
  for (const std::string& path : input.job_files) {
    try {
      read_inputs({path}, {[](const std::string&, Source&) {}, [](const std::string&) {}});
      job.paths.push_back(path);
    } catch (const Error& error) {
      receiver.complain(error.what());
    }
    struct stat status {};
    if (stat(path.c_str(), &status) == 0 && (!job.heading.date || job.heading.date->seconds < status.st_mtime))
      job.heading.date = Date{status.st_mtime, "file"};
  }
  if (!job.paths.empty()) receiver.submit(std::move(job));
}

}  // namespace

void take_in(const Input& input, const Receiver& receiver) {
  if (!input.problem.empty()) return receiver.complain(input.problem);
  if (input.scheduled_job) return receiver.submit(input.scheduled_job());
  if (!input.job_files.empty()) return take_job(input, receiver);
  FileIntake file(input.name, receiver);
  try {
    file.read();
  } catch (const Error& error) {
    receiver.complain(error.what());
  }
  file.submit_jobs();
}

void read_ahead(const Input& input) {
  constexpr off_t start = 128L << 10U;  // Beyond this, the system reads ahead by itself.
  if (!input.plain_file) return;
  const Descriptor file(open(input.name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (file) posix_fadvise(file.get(), 0, start, POSIX_FADV_WILLNEED);
}

}  // namespace checkfail::triage
