// With libFuzzer, the target is the one that CHECKFAIL_FUZZ_TARGET names. Without it, this replays inputs:
// checkfail-fuzz FOLDER reads FOLDER/TARGET/FILE.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <vector>

#include "targets.h"

namespace checkfail::fuzz {
namespace {

using Target = void (*)(std::string_view);

Target target_named(std::string_view name) {
  const std::map<std::string_view, Target> targets{{"input", input},
                                                   {"parsers", parsers},
                                                   {"diagnosis", diagnosis},
                                                   {"rules", rules},
                                                   {"probe-report", probe_report},
                                                   {"issue-export", issue_export},
                                                   {"elf", elf},
                                                   {"fat-binary", fat_binary},
                                                   {"convolution", convolution},
                                                   {"python-memory", python_memory}};
  const auto found = targets.find(name);
  expect(found != targets.end(), "a target has this name");
  return found->second;
}

}  // namespace

void expect(bool holds, const char* promise) {
  if (holds) return;
  std::cerr << "it is not true that " << promise << "\n";
  std::abort();
}

}  // namespace checkfail::fuzz

#ifdef CHECKFAIL_FUZZ
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("CHECKFAIL_FUZZ_TARGET");
  static const auto target = checkfail::fuzz::target_named(name != nullptr ? name : "");
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
#else
int main(int argc, char** argv) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(argc > 1 ? argv[1] : ".")) {
    if (!entry.is_regular_file()) continue;
    std::cerr << entry.path().string() << "\n";
    std::ostringstream bytes;
    bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    checkfail::fuzz::target_named(entry.path().parent_path().filename().string())(bytes.str());
    ++count;
  }
  return count > 0 ? 0 : 1;
}
#endif
