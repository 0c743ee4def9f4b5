#include "parse/format.h"

#include <array>

#include "text/strings.h"

namespace checkfail {
namespace {

struct Signal {
  int number;  // On Linux, whatever machine reads the log.
  std::string_view name;
  std::string_view description;
};

constexpr std::array<Signal, 16> signals{{
    {1, "SIGHUP", "hangup"},
    {2, "SIGINT", "interrupt"},
    {3, "SIGQUIT", "quit"},
    {4, "SIGILL", "illegal"},
    {5, "SIGTRAP", "trace/"},
    {6, "SIGABRT", "abort"},
    {7, "SIGBUS", "bus error"},
    {8, "SIGFPE", "floating"},
    {9, "SIGKILL", "killed"},
    {10, "SIGUSR1", "user defined signal 1"},
    {11, "SIGSEGV", "segmentation"},
    {12, "SIGUSR2", "user defined signal 2"},
    {13, "SIGPIPE", "broken pipe"},
    {15, "SIGTERM", "terminated"},
    {24, "SIGXCPU", "cpu time limit"},
    {25, "SIGXFSZ", "file size limit"},
}};

}  // namespace

const std::vector<Format>& all_formats() {
  static const std::vector<Format> formats{
      glog_format(),      abseil_format(),      tensorflow_format(), dmlc_format(),        c10_format(),
      paddle_format(),    protobuf_format(),    nccl_format(),       onnxruntime_format(), tensorrt_format(),
      ggml_format(),      cxx_runtime_format(), gdb_format(),        open_mpi_format(),    faulthandler_format(),
      python_format(),    shell_format(),       windows_format(),    launcher_format(),    slurm_format(),
      container_format(), kernel_format(),      logger_format(),
  };
  return formats;
}

std::string signal_name(std::string_view text) {
  const std::string lower = lowered(text);
  for (const Signal& signal : signals) {
    if (text == signal.name || to_integer(text) == signal.number || lower.starts_with(signal.description)) {
      return std::string(signal.name);
    }
  }
  return "";
}

std::string signal_of_exit_code(std::int64_t code) {
  constexpr std::int64_t shell_offset = 128;
  constexpr std::int64_t byte_offset = 256;  // A launcher that exits with its child's -9 returns 247.
  // Programs return -1 and -2, and so 255 and 254, as plain errors.
  if (code < -3 && code > -shell_offset) return signal_name(std::to_string(-code));
  if (code > byte_offset - 16 && code < byte_offset - 3) return signal_name(std::to_string(byte_offset - code));
  return code > shell_offset ? signal_name(std::to_string(code - shell_offset)) : "";
}

}  // namespace checkfail
