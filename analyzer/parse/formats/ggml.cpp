#include "parse/format.h"

namespace checkfail {

// ggml, used by llama.cpp and whisper.cpp.
Format ggml_format() {
  return {
      .name = "ggml",
      .triggers = {"GGML_ASSERT", "CUDA error", "ROCm error", "error loading model", ": failed to ", "ggml/src/",
                   "llama.cpp/", " E main", " E srv", " E llama", " E ggml", " E gguf", " E common"},
      .headers = {R"(^\d+\.\d\d\.\d{3}\.\d{3} (?P<level>[DIWE]) )"},
      .openings =
          {{R"((?:(?P<source>\S+:\d+): )?(?P<message>GGML_ASSERT[(:]))", EventKind::check},
           {R"(^\s*(?:CUDA|ROCm|cuBLAS) error(?: \d+ at (?P<source>\S+:\d+))?: )", EventKind::fatal},
           // GGML_ABORT prints only its source location and its message.
           {R"(^(?P<source>\S*(?:ggml|llama|whisper)\S*\.(?:c|cpp|cu|cuh|m):\d+): (?P<message>(?:[A-Z][a-z]\w*|unsupported|not|unknown|fatal|failed) ))",
            EventKind::fatal},
           {R"(^(?:\w+: )?error loading model\b)", EventKind::fatal},
           {R"(^(?:(?:ggml|gguf|llama|whisper|common)_\w+|decode|main): failed to )", EventKind::error}},
      .markers = {{R"(^\S+ggml\S*:\d+: (?:CUDA|ROCm) error$)", Mark::noise}},
  };
}

}  // namespace checkfail
