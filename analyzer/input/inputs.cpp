#include "input/inputs.h"

#include <fmt/format.h>

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "input/archive.h"
#include "input/descriptor.h"
#include "input/encoding.h"
#include "input/pickle.h"
#include "model/error.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sample_size = 8192;

// Walks one input through its layers of archives.
class Unpacker {
 public:
  Unpacker(const std::string& name, const Source& outermost, const InputVisitor& visitor)
      : name_(name), outermost_(outermost), visitor_(visitor) {}

  // Whether it found any text.
  bool read(const std::string& name, Source& bytes, int depth) {
    if (is_archive(bytes.peek(512))) return read_members(name, bytes, depth + 1);
    if (is_recorder_pickle(bytes.peek(sample_size))) return read_pickle(name, bytes);
    Source text = as_utf8(bytes);
    if (!looks_like_text(text.peek(sample_size))) return false;
    visitor_.text(name, text);
    return true;
  }

  const std::string& damage() const { return damage_; }

 private:
  bool read_pickle(const std::string& name, Source& bytes) {
    constexpr std::size_t largest = 64UL << 20U;
    const std::optional<std::string> json = pickle_to_json(bytes.peek(largest));
    if (!json) throw Error(name + ": this flight-recorder dump is damaged, over 64 MiB, or holds more than plain data");
    Source text = Source::of_text(*json);
    visitor_.text(name, text);
    return true;
  }

  bool read_members(const std::string& name, Source& bytes, int depth) {
    if (depth > max_archive_depth) refuse(fmt::format("is nested more than {} archives deep", max_archive_depth));
    bool any_text = false;
    bool any_empty = false;
    const std::string damage = read_archive(bytes, [&](const std::string& member, Source& content) {
      if (++members_ > max_archive_members) refuse(fmt::format("contains more than {} files", max_archive_members));
      Source metered([&](char* buffer, std::size_t size) { return count_expansion(content.read(buffer, size)); });
      if (metered.peek(1).empty()) {
        any_empty = true;
        return;
      }
      const std::string member_name = member.empty() ? name : name + "/" + member;
      if (read(member_name, metered, depth)) {
        any_text = true;
      } else if (!member.empty()) {
        visitor_.warn(member_name + " is not text, and was skipped");
        std::string rest(sample_size, '\0');  // Read, not skipped, so that it counts towards the limit.
        while (metered.read(rest.data(), rest.size()) > 0) continue;
      }
    });
    if (!damage.empty()) {
      damage_ = damage;
      visitor_.warn(fmt::format("{} is damaged ({}), and was read as far as it goes", name, damage));
    }
    return any_text || (any_empty && damage.empty());
  }

  std::size_t count_expansion(std::size_t count) {
    expanded_ += count;
    if (expanded_ > free_expansion && expanded_ / max_ratio > outermost_.bytes_read()) {
      refuse(fmt::format("expands to more than {} times its size", max_ratio));
    }
    return count;
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(fmt::format("{}: this archive {}; if you trust it, unpack it and pass checkfail the log inside", name_,
                            reason));
  }

  const std::string& name_;
  const Source& outermost_;
  const InputVisitor& visitor_;
  std::uint64_t expanded_ = 0;
  int members_ = 0;
  std::string damage_;
};

Descriptor open_file(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return file;
  const int error = errno;
  const std::string remedy = error == ENOENT   ? "; check the path, or pipe the log in"
                             : error == EACCES ? "; grant this user read access to it"
                                               : "";
  throw Error(fmt::format("{}: cannot open it: {}{}", path, std::strerror(error), remedy));
}

void read_folder(const std::string& folder, const InputVisitor& visitor) {
  std::vector<std::string> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, error);
  if (error) throw Error(folder + ": cannot list it: " + error.message());
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    const std::string path = entry->path().string();
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(ignored)) {
      files.push_back(path);
    } else if (entry->is_directory(ignored) && access(path.c_str(), R_OK | X_OK) != 0) {
      visitor.warn(path + " cannot be listed, and was skipped");
      entry.disable_recursion_pending();
    }
  }
  if (error) visitor.warn(folder + " could not be listed completely: " + error.message());
  // Shorter first, so that rank 2 comes before rank 10.
  std::sort(files.begin(), files.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });

  bool any_text = false;
  for (const std::string& path : files) {
    try {
      const Descriptor file = open_file(path);
      Source bytes = Source::of_descriptor(file.get(), path);
      if (Unpacker(path, bytes, visitor).read(path, bytes, 0)) {
        any_text = true;
      } else {
        visitor.warn(path + " is not text, and was skipped");
      }
    } catch (const Error& failure) {
      visitor.warn(std::string("skipped ") + failure.what());
    }
  }
  if (!any_text)
    throw Error(folder + ": no readable text file in this directory; pass the directory that contains the logs");
}

void read_standard_input(StandardInput kind, const InputVisitor& visitor) {
  Source raw = Source::of_descriptor(STDIN_FILENO, "standard input");
  Source bytes([&](char* buffer, std::size_t size) {
    const std::size_t count = raw.read(buffer, size);
    if (visitor.heard) visitor.heard();
    return count;
  });
  if (kind == StandardInput::log) return read_input("<stdin>", bytes, visitor);
  if (kind == StandardInput::live_pipe && is_archive(bytes.peek(512))) return read_input("<output>", bytes, visitor);
  Source decoded = kind == StandardInput::live_pipe ? as_utf8(bytes) : std::move(bytes);
  Source text = without_binary_lines(decoded);
  visitor.text("<output>", text);
}

}  // namespace

void read_input(const std::string& name, Source& bytes, const InputVisitor& visitor) {
  Unpacker unpacker(name, bytes, visitor);
  if (unpacker.read(name, bytes, 0)) return;
  if (!unpacker.damage().empty()) {
    throw Error(fmt::format("{}: this archive is damaged ({}) and no text could be read; copy it again", name,
                            unpacker.damage()));
  }
  throw Error(name + ": this is not text; pass the log that the program printed");
}

void read_inputs(const std::vector<std::string>& paths, const InputVisitor& visitor, StandardInput standard_input) {
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (path == "-") {
      read_standard_input(standard_input, visitor);
    } else if (fs::is_directory(path, ignored)) {
      read_folder(path, visitor);
    } else {
      const Descriptor file = open_file(path);
      Source bytes = Source::of_descriptor(file.get(), path);
      read_input(path, bytes, visitor);
    }
  }
}

}  // namespace checkfail
