#include "live/sampler.h"

#include <fmt/format.h>

#include <sys/utsname.h>

#include <algorithm>
#include <thread>

#include "live/processes.h"
#include "live/source_lines.h"
#include "live/symbols.h"
#include "live/threads.h"
#include "rulebook/owners.h"
#include "stacks/python_reader.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

std::string why_refused() {
  const std::string scope(trim(read_proc(getpid(), "../sys/kernel/yama/ptrace_scope")));
  if (scope == "1")
    return "the kernel lets only an ancestor read them (Yama's ptrace_scope is 1); start the job with `checkfail run "
           "--stall SECONDS`, or run this as root";
  if (scope == "3") return "the kernel lets nobody read them (Yama's ptrace_scope is 3)";
  return "the kernel refused; run this as root, or in a container with CAP_SYS_PTRACE";
}

// Before 3.11 only the C library knows a thread's id. glibc's place for it is not public, so it counts only if it gives
// the id of a thread.
std::int64_t id_in_pthread(const Memory& memory, std::uint64_t pthread) {
#ifdef __x86_64__
  constexpr std::uint64_t offset = 720;
#else
  constexpr std::uint64_t offset = 208;
#endif
  std::int32_t id = 0;
  return memory(pthread + offset, reinterpret_cast<char*>(&id), sizeof id) ? id : 0;
}

// Returns whether any stack was read or is merely changing.
bool add_stacks(std::vector<KernelThread>& threads, std::vector<PythonThread> stacks, const Memory& memory) {
  bool any = false;
  for (PythonThread& stack : stacks) {
    auto thread = std::ranges::find(threads, stack.native_id, &KernelThread::inner_id);
    if (thread == threads.end())
      thread = std::ranges::find(threads, id_in_pthread(memory, stack.pthread), &KernelThread::inner_id);
    if (thread == threads.end() || !thread->sample.frames.empty()) continue;
    thread->sample.holds_gil = stack.holds_gil;
    thread->sample.changing = !stack.frames && thread->sample.state == 'R';
    if (stack.frames) thread->sample.frames = std::move(*stack.frames);
    any = any || stack.frames || thread->sample.changing;
  }
  return any;
}

}  // namespace

std::optional<Sampler::Interpreter> Sampler::interpreter_in(pid_t pid) {
  static const Pattern python(R"(/(?:lib)?python(?:3\.(\d+))?[^/]*$)");
  for (const Mapping& mapping : mappings_of(pid)) {
    const Match name = mapping.offset == 0 && contains(mapping.path, "python") ? python.find(mapping.path) : Match();
    if (!name) continue;
    const auto [known, fresh] = runtime_offsets_.try_emplace(mapping.identity);
    if (fresh) known->second = exported_address(fmt::format("/proc/{}/root{}", pid, mapping.path), "_PyRuntime");
    const std::optional<std::uint64_t> offset = known->second;
    if (offset) return Interpreter{mapping.start + *offset, static_cast<int>(to_integer(name[1]).value_or(0))};
  }
  return std::nullopt;
}

void Sampler::add_sources(pid_t pid, ThreadSample& thread) {
  const auto own =
      std::ranges::find_if(thread.frames, [&](const Frame& frame) { return is_program_code(frame.file, rules_); });
  if (own == thread.frames.end()) return;
  const auto [source, fresh] = sources_.try_emplace(own->file);
  if (fresh)
    source->second = source_lines(fmt::format("/proc/{}/{}{}", pid, own->file[0] == '/' ? "root" : "cwd/", own->file));
  const std::vector<std::string>& lines = source->second;
  if (own->line >= 1 && static_cast<std::size_t>(own->line) <= lines.size())
    own->code = clip(trim(lines[own->line - 1]), 200);
  thread.loop = clip(short_loop_around(lines, own->line), 1000);
}

void Sampler::note_ranks(const std::vector<pid_t>& pids) {
  for (const pid_t pid : pids) {
    const Values variables = variables_of(pid);
    // A launcher's rank outranks that of the scheduler which started the launcher.
    for (const auto& [name, count] : {std::pair("RANK", "WORLD_SIZE"),
                                      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                      {"PMI_RANK", "PMI_SIZE"},
                                      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
      const auto rank = variables.contains(name) ? to_integer(variables.at(name)) : std::nullopt;
      if (!rank || *rank < 0 || *rank > std::numeric_limits<int>::max() || !variables.contains(count)) continue;
      ranks_[pid] = static_cast<int>(*rank);
      break;
    }
  }
}

ProcessSample Sampler::sample_process(pid_t pid) {
  utsname machine{};
  uname(&machine);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  ProcessSample process{.host = machine.nodename,
                        .pid = pid,
                        .parent = parent_of(pid),
                        .program = std::string(trim(read_proc(pid, "comm"))),
                        .time = std::chrono::duration_cast<std::chrono::milliseconds>(now).count()};
  if (ranks_.contains(pid)) process.rank = ranks_[pid];
  std::vector<KernelThread> threads = kernel_threads(pid, access_);
  process.listens = !process.rank && !threads.empty() && threads[0].sample.call == "poll" && listens_on_a_port(pid);
  const std::optional<Interpreter> interpreter = interpreter_in(pid);
  const Descriptor file = access_.memory(pid);
  const Memory memory = [&](std::uint64_t address, char* buffer, std::size_t size) {
    return pread(file.get(), buffer, size, static_cast<off_t>(address)) == static_cast<ssize_t>(size);
  };
  if (!file) {
    if (interpreter || mappings_of(pid).empty()) process.unread = why_refused();
  } else if (interpreter) {
    auto stacks = read_python_threads(memory, interpreter->runtime, interpreter->minor);
    if (!stacks || !add_stacks(threads, std::move(*stacks), memory))
      process.unread = "its memory is not laid out like that of CPython 3.9 to 3.15";
  } else if (process.program.starts_with("python")) {
    process.unread = "its interpreter's file is gone, or is not CPython 3.9 to 3.15";
  }
  for (KernelThread& thread : threads) {
    add_sources(pid, thread.sample);
    process.threads.push_back(std::move(thread.sample));
  }
  return process;
}

std::vector<ProcessSample> Sampler::sample(const std::vector<pid_t>& pids) {
  note_ranks(pids);
  std::vector<ProcessSample> samples;
  for (const pid_t pid : pids) {
    if (pid == getpid()) continue;
    ProcessSample process = sample_process(pid);
    if (!process.threads.empty() && process.threads[0].state != 'Z') samples.push_back(std::move(process));
  }
  return samples;
}

std::vector<ProcessSample> Sampler::sample_repeatedly(const std::function<std::vector<pid_t>()>& find) {
  std::vector<ProcessSample> samples;
  for (int round = 0; round < samples_for_a_verdict; ++round) {
    // Uneven pauses, so that a regular loop is not always caught at the same line.
    if (round > 0) std::this_thread::sleep_for(std::chrono::milliseconds(410 + 97 * round));
    std::ranges::move(sample(find()), std::back_inserter(samples));
  }
  return samples;
}

}  // namespace checkfail
