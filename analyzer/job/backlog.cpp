#include "job/backlog.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>

namespace checkfail {
namespace {

constexpr std::size_t refill_size = 1UL << 20U;
constexpr off_t max_spool_bytes = 2LL << 30U;  // The job may need the disk too.

}  // namespace

void Backlog::push(std::string_view bytes) {
  if (taken_ > memory_.size() / 2) memory_.erase(0, std::exchange(taken_, 0));
  const bool memory_is_last = file_begin_ == file_end_ && owed_newlines_ == 0;
  if (memory_is_last && memory_.size() - taken_ + bytes.size() <= memory_limit_) {
    memory_ += bytes;
  } else if (owed_newlines_ > 0 || !spool(bytes)) {
    lost_bytes_ += bytes.size();
    owed_newlines_ += static_cast<std::uint64_t>(std::count(bytes.begin(), bytes.end(), '\n'));
  }
}

bool Backlog::spool(std::string_view bytes) {
  if (!file_) {
    const char* folder = std::getenv("TMPDIR");
    std::string path = std::string(folder != nullptr ? folder : "/tmp") + "/checkfail-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (file_) unlink(path.c_str());
  }
  const auto size = static_cast<ssize_t>(bytes.size());
  if (!file_ || file_end_ > max_spool_bytes || pwrite(file_.get(), bytes.data(), bytes.size(), file_end_) != size)
    return false;
  file_end_ += size;
  return true;
}

std::string_view Backlog::front() {
  if (taken_ < memory_.size()) return std::string_view(memory_).substr(taken_);
  taken_ = 0;
  memory_.resize(std::min(refill_size, static_cast<std::size_t>(file_end_ - file_begin_)));
  const ssize_t count = memory_.empty() ? 0 : pread(file_.get(), memory_.data(), memory_.size(), file_begin_);
  if (count > 0) {
    file_begin_ += count;
    memory_.resize(static_cast<std::size_t>(count));
    return memory_;
  }
  lost_bytes_ += static_cast<std::uint64_t>(file_end_ - file_begin_);
  file_.close();
  file_begin_ = file_end_ = 0;
  memory_.assign(std::min<std::uint64_t>(owed_newlines_, refill_size), '\n');
  owed_newlines_ -= memory_.size();
  return memory_;
}

}  // namespace checkfail
