#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace probe {

// Omits empty parts.
std::vector<std::string> split(const std::string& text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Returns the paths under `folder` that match a glob pattern, sorted by name.
std::vector<std::string> find_files(const std::string& folder, const std::string& pattern);

bool is_file(const std::string& path);
std::string folder_of(const std::string& path);
std::string name_of(const std::string& path);

// Returns the value of an environment variable; empty if it is not set.
std::string variable(const char* name);

// A regular file's bytes. Empty for anything that cannot be read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace probe
