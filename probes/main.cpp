#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "device_probes.h"
#include "library_probes.h"

namespace probe {
namespace {

Verdict run(const Request& request) {
  // checkfail enforces the time limit. This one is for when checkfail itself was killed.
  if (request.seconds > 0) alarm(request.seconds + 5);
  Probes probes{{"host", host}, {"interpreter", interpreter}};
  probes.merge(library_probes());
  probes.merge(device_probes());
  const auto found = probes.find(request.id);
  if (found == probes.end()) return skipped("this checkfail-probe has no probe called " + request.id);
  if (found->second == nullptr)
    return skipped("this checkfail-probe was built with -DCHECKFAIL_GPU_PROBES=OFF, without CUDA's headers");
  return found->second(request);
}

}  // namespace
}  // namespace probe

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] != '{') {
    std::fputs("checkfail-probe runs one probe for checkfail; run `checkfail probe` instead\n", stderr);
    return 2;
  }
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    probe::conclude(probe::run(probe::parse_request(argv[1])));
  } catch (const probe::Verdict& verdict) {
    probe::conclude(verdict);
  }
  _exit(0);  // The destructors of a broken library could hang or crash after the result is sent.
}
