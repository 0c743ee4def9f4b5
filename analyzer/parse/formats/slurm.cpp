#include "parse/format.h"

namespace checkfail {

// Slurm, and similar notices from PBS and LSF.
Format slurm_format() {
  return {
      .name = "slurm",
      .triggers = {"slurmstepd", "srun: ", "CANCELLED AT", "oom-kill", "oom_kill", "PBS: job killed", "TERM_RUNLIMIT",
                   "TERM_MEMLIMIT"},
      .line_starts = {R"(slurmstepd(?:-[\w.-]+)?: error: )", "srun: error: "},
      .openings =
          {{R"(\*\*\* (?:JOB|STEP) \S+ (?:ON (?P<host>\S+) )?(?:CANCELLED|FAILED|STEPD TERMINATED))",
            EventKind::notice},
           {R"(Detected \d+ oom[-_]kill event)", EventKind::notice},
           {R"(srun: error: (?P<message>(?P<host>[\w.-]+): (?:task (?P<rank>\d+)|tasks [\d,-]+): (?:Exited with exit code (?P<code>\d+)|(?P<signal>[A-Z][\w ]+\w))))",
            EventKind::notice},
           {R"(srun: (?:Job step aborted|Force Terminated|Terminating (?:job step|StepId)))", EventKind::notice},
           {R"(PBS: job killed: |^TERM_(?:RUN|MEM)LIMIT: )", EventKind::notice}},
  };
}

}  // namespace checkfail
