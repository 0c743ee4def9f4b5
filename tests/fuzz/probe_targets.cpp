#include <sys/mman.h>

#include "elf_file.h"
#include "fat_binary.h"
#include "gpu/logged_operation.h"
#include "gpu/variations.h"
#include "input/descriptor.h"
#include "targets.h"
#include "text/strings.h"

namespace checkfail::fuzz {

void elf(std::string_view bytes) {
  const Descriptor file(memfd_create("library", MFD_CLOEXEC));
  expect(file && write_all(file.get(), bytes), "the input can be made a file");
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  const auto within = [&](std::string_view name, bool) { expect(name.size() < bytes.size(), "a name is in its file"); };
  expect(probe::read_elf(path).has_value() == probe::visit_symbols(path, within), "the readers agree on what is ELF");
  probe::read_gpu_code(path);
}

void fat_binary(std::string_view bytes) {
  for (const probe::GpuCode& code : probe::gpu_code_in(bytes).value_or(std::set<probe::GpuCode>()))
    expect(probe::runs_on(code, code.architecture) && !probe::nvcc_name(code).empty(), "code runs on its own card");
}

// A line for each argument: its name, a colon and its value.
void convolution(std::string_view bytes) {
  probe::Request request;
  for (const std::string_view line : split(bytes, '\n'))
    request.arguments.emplace(line.substr(0, line.find(':')), line.substr(line.find(':') + 1));
  try {
    const probe::Operation operation = probe::read_operation(request);
    expect(!probe::variations_of(operation).empty(), "every operation can be varied");
    const auto* logged = std::get_if<probe::LoggedConvolution>(&operation);
    if (logged == nullptr) return;
    const probe::Convolution& it = logged->convolution;
    expect(probe::output_of(it).size() == it.input.size(), "the output has the input's rank");
    expect(it.input.size() == it.filter.size() && it.stride.size() + 2 == it.input.size(), "the ranks agree");
  } catch (const probe::Verdict& verdict) {
    expect(verdict.status == "skipped", "an unreadable convolution is skipped");
  }
}

}  // namespace checkfail::fuzz
