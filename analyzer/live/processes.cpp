#include "live/processes.h"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "probing/launch/environment.h"
#include "text/strings.h"

namespace checkfail {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(pid_t pid) {
  return "/proc/" + std::to_string(pid);
}

std::vector<std::string> records_of(const fs::path& path, char separator) {
  std::vector<std::string> records;
  std::ifstream file(path);
  for (std::string record; std::getline(file, record, separator);) records.push_back(record);
  return records;
}

std::string target_of(const fs::path& link) {
  std::error_code ignored;
  return fs::read_symlink(link, ignored);
}

// Returns a directory's numeric entries: pids or file descriptors.
std::vector<int> numbers_in(const fs::path& folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (const auto number = to_integer(entry->path().filename().string())) numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

struct ProcessStatus {
  char state = 0;
  pid_t parent = 0;
  pid_t terminal_group = 0;
};

ProcessStatus status_of(pid_t pid) {
  // The fields follow the program name, which can contain any character.
  const std::string line = join(records_of(folder_of(pid) / "stat", '\n'), " ");
  const std::vector<std::string_view> fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= 6) return {};
  const auto number = [&](std::size_t field) { return static_cast<pid_t>(to_integer(fields[field]).value_or(0)); };
  return {fields[1][0], number(2), std::max(number(6), 0)};
}

std::string interpreter_of(pid_t pid, const Process& process) {
  if (!fs::path(process.executable).filename().string().starts_with("python")) return "";
  const std::vector<std::string> words = records_of(folder_of(pid) / "cmdline", '\0');
  if (words.empty()) return "";
  const auto path = process.variables.find("PATH");
  const std::string started = contains(words[0], "/")
                                  ? (target_of(folder_of(pid) / "cwd") / fs::path(words[0])).lexically_normal().string()
                                  : find_in(path == process.variables.end() ? "" : path->second, words[0]);
  // A process can overwrite its argv[0] and change its working directory.
  std::error_code ignored;
  return fs::equivalent(started, process.executable, ignored) ? started : "";
}

}  // namespace

std::string read_proc(pid_t pid, const std::string& name) {
  return join(records_of(folder_of(pid) / name, '\n'), "\n");
}

Values variables_of(pid_t pid) {
  Values variables;
  for (const std::string& entry : records_of(folder_of(pid) / "environ", '\0')) {
    const std::size_t equals = entry.find('=');
    if (equals != std::string::npos) variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

pid_t parent_of(pid_t pid) {
  return status_of(pid).parent;
}

std::vector<pid_t> threads_of(pid_t pid) {
  return numbers_in(folder_of(pid) / "task");
}

std::vector<pid_t> all_processes() {
  return numbers_in("/proc");
}

std::string open_file_of(pid_t pid, int descriptor) {
  return target_of(folder_of(pid) / "fd" / std::to_string(descriptor));
}

bool listens_on_a_port(pid_t pid) {
  std::set<std::string> open_files;
  for (const int descriptor : numbers_in(folder_of(pid) / "fd")) open_files.insert(open_file_of(pid, descriptor));
  for (const char* table : {"net/tcp", "net/tcp6"}) {
    for (const std::string& line : records_of(folder_of(pid) / table, '\n')) {
      const std::string row = collapse_space(line);
      const std::vector<std::string_view> fields = split(row, ' ');
      // The fourth field is the state, and the tenth the inode.
      if (fields.size() > 9 && fields[3] == "0A" && open_files.contains(fmt::format("socket:[{}]", fields[9])))
        return true;
    }
  }
  return false;
}

std::vector<Mapping> mappings_of(pid_t pid) {
  std::vector<Mapping> mappings;
  for (const std::string& line : records_of(folder_of(pid) / "maps", '\n')) {
    // start-end permissions offset device inode path
    const std::size_t slash = line.find('/');
    const std::vector<std::string_view> fields = split(std::string_view(line).substr(0, slash), ' ');
    if (slash == std::string::npos || fields.size() < 5) continue;
    const auto hexadecimal = [](std::string_view text) { return std::strtoull(text.data(), nullptr, 16); };
    mappings.push_back({hexadecimal(fields[0]), hexadecimal(fields[0].substr(fields[0].find('-') + 1)),
                        hexadecimal(fields[2]), fmt::format("{} {}", fields[3], fields[4]), line.substr(slash)});
  }
  return mappings;
}

std::optional<Process> read_process(pid_t pid) {
  const fs::path folder = folder_of(pid);
  Process process{.executable = target_of(folder / "exe"), .variables = variables_of(pid)};
  process.interpreter = interpreter_of(pid, process);
  for (const Mapping& mapping : mappings_of(pid)) {
    const bool library = mapping.path.find(".so", mapping.path.rfind('/')) != std::string::npos;
    if (library) process.libraries.insert(mapping.path);
    if (!library && mapping.path != process.executable) continue;
    if (!process.layout.empty() && process.layout.back().path == mapping.path) {
      process.layout.back().end = mapping.end;
    } else if (mapping.offset == 0) {
      process.layout.push_back({mapping.path, mapping.start, mapping.end});
    }
  }
  process.shares_files =
      target_of(folder / "ns/mnt") == target_of("/proc/self/ns/mnt") && target_of(folder / "root") == "/";
  // If it exited or called exec meanwhile, the fields are inconsistent.
  if (process.executable.empty() || target_of(folder / "exe") != process.executable) return std::nullopt;
  return process;
}

std::vector<pid_t> process_tree(pid_t root) {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t pid : numbers_in("/proc")) children.emplace(status_of(pid).parent, pid);
  std::vector<pid_t> tree{root};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    while (const auto child = children.extract(tree[next])) tree.push_back(child.mapped());
  }
  return tree;
}

bool descends_from(pid_t pid, pid_t root) {
  while (pid > 0 && pid != root) pid = status_of(pid).parent;
  return pid == root;
}

bool is_stopped(pid_t pid) {
  return status_of(pid).state == 'T';
}

pid_t terminal_group_of(pid_t pid) {
  return status_of(pid).terminal_group;
}

bool has_pager(pid_t root, const std::string& terminal) {
  return std::ranges::any_of(process_tree(root), [&](pid_t pid) {
    const std::string input = target_of(folder_of(pid) / "fd/0");
    return target_of(folder_of(pid) / "fd/2") == terminal && (input == terminal || input.starts_with("pipe:"));
  });
}

std::vector<pid_t> writers_of(ino_t pipe) {
  const std::string name = fmt::format("pipe:[{}]", pipe);
  std::vector<pid_t> writers;
  for (const pid_t pid : numbers_in("/proc")) {
    // A log is written to standard output or error. Checking only those keeps this cheap on a busy machine.
    for (const char* descriptor : {"fd/1", "fd/2"}) {
      if (pid == getpid() || target_of(folder_of(pid) / descriptor) != name) continue;
      writers.push_back(pid);
      break;
    }
  }
  return writers;
}

std::optional<ino_t> pipe_behind(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode) ? std::optional(status.st_ino) : std::nullopt;
}

std::string oom_counter_of(pid_t pid) {
  for (const std::string& line : records_of(folder_of(pid) / "cgroup", '\n')) {
    const bool unified = line.starts_with("0::");
    if (!unified && !contains(line, ":memory:")) continue;
    const std::string mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const std::string name = unified ? "/memory.events" : "/memory.oom_control";
    // In a container, the mount's root can be the cgroup itself.
    for (const std::string& group : {line.substr(line.find(":/") + 1), std::string()}) {
      std::string file = std::string(mount).append(group).append(name);
      if (read_oom_counter(file)) return file;
    }
  }
  return "";
}

std::optional<std::int64_t> read_oom_counter(const std::string& file) {
  constexpr std::string_view key = "oom_kill ";
  for (const std::string& line : records_of(file, '\n')) {
    if (line.starts_with(key)) return to_integer(line.substr(key.size()));
  }
  return std::nullopt;
}

}  // namespace checkfail
