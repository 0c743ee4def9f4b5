#include "parse/format.h"

namespace checkfail {

// Open MPI, the signal handler of UCX (which it uses), and MPICH's launcher.
Format open_mpi_format() {
  return {
      .name = "mpi",
      .triggers = {"Process received signal", "Signal: ", "noticed that process", "non-zero exit code",
                   "non-zero status", "MPI_ABORT", "Caught signal", "BAD TERMINATION", "EXIT STRING"},
      .headers = {R"(^\[(?P<host>[\w.-]+):(?P<pid>\d{3,7}) *(?::\d+)*\] )"},
      .openings =
          {{R"(^Signal: .*\((?P<signal>\d+)\))", EventKind::notice},
           {R"(^Caught signal (?P<signal>\d+) \()", EventKind::notice},
           {R"((?:mpirun|mpiexec|prterun|orterun)\S* noticed that process rank (?P<rank>\d+) with PID (?P<pid>\d+) on node (?P<host>\S+)(?: exited on signal (?P<signal>\d+))?)",
            EventKind::notice, Extent::paragraph},
           {R"(^\s*(?:a non-zero exit code\.|\S+ detected that one or more processes exited with non-zero status))",
            EventKind::notice},
           {R"(MPI_ABORT was invoked on rank (?P<rank>\d+))", EventKind::notice},
           {R"(BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES)", EventKind::notice},
           {R"(YOUR APPLICATION TERMINATED WITH THE EXIT STRING: .*\(signal (?P<signal>\d+)\))", EventKind::notice}},
      .markers =
          {{R"(^(?:\*\*\* (?:Process received signal|End of error message) \*\*\*|Signal code: |Failing at address: ))",
            Mark::noise},
           {R"(^==== backtrace )", Mark::stack}},
      .native_frames = {R"(^\s*\d+ +0x[0-9a-f]{16} (?P<function>\S.*?)\(\) +\S+$)"},
  };
}

}  // namespace checkfail
