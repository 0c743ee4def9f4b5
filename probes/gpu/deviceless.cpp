#include "gpu/deviceless.h"

#include <re2/re2.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstring>
#include <map>
#include <utility>

#include "fat_binary.h"
#include "gpu/backend.h"
#include "gpu/embedded_files.h"
#include "gpu/gpu_profile.h"
#include "gpu/variations.h"
#include "paths.h"

namespace probe {
namespace {

// What cuDNN has for one operation.
struct Answer {
  std::string refusal;                   // Why it is no valid operation at all.
  std::size_t engines = 0;               // Those with which a plan was built.
  std::optional<std::size_t> workspace;  // The least, among the precompiled engines' plans.
  std::map<std::string, int> reasons;    // Why engines dropped out, and how many for each reason.
  std::string lacking;                   // What an engine lacked on this machine, so that it gave no answer.
};

// cuDNN says why an engine dropped out only in its log, whose messages have a NUL after each line.
void note_reasons(cudnnSeverity_t /*severity*/, void* answer, const cudnnDebug_t* /*context*/, const char* message) {
  static const RE2 reason(R"(CUDNN_STATUS_(NOT_SUPPORTED\w*); Reason: (.*?)(?: at: |$))");
  Answer& it = *static_cast<Answer*>(answer);
  bool first_of_stack = false;
  for (const char* line = message; *line != 0; line += std::strlen(line) + 1) {
    first_of_stack = first_of_stack || std::strstr(line, "=== error stack") != nullptr;
    std::string status;
    std::string text;
    if (!RE2::PartialMatch(line, reason, &status, &text)) continue;
    if (status.ends_with("PREREQUISITE_MISSING") && it.lacking.empty()) it.lacking = text;
    if (std::exchange(first_of_stack, false)) ++it.reasons[text];
  }
}

class Planner {
 public:
  Planner(const Library& cudnn, const GpuProfile& profile)
      : cudnn_(cudnn), device_(cudnn), target_(described_gpu(device_, profile)) {}

  Answer ask(const Operation& operation) {
    Answer answer;
    PROBE_CUDNN(cudnn_, cudnnSetCallback, CUDNN_SEV_WARNING_EN | CUDNN_SEV_ERROR_EN, &answer, note_reasons);
    Backend backend(cudnn_);
    try {
      plan(backend, describe(backend, operation), answer);
    } catch (const Verdict& error) {
      static const RE2 about_the_operation(
          R"(^(?:finalizing (?:a |the (?:convolution|operation|attention))|cudnnBackendSetAttribute).* gave CUDNN_STATUS_((?:BAD_PARAM|NOT_SUPPORTED)(?s:.*)))");
      if (!RE2::PartialMatch(error.detail, about_the_operation, &answer.refusal) ||
          RE2::PartialMatch(answer.refusal, "SUBLIBRARY|PREREQUISITE")) {
        answer.refusal.clear();
        answer.lacking = error.detail;
      }
    }
    PROBE_CUDNN(cudnn_, cudnnSetCallback, 0U, nullptr, nullptr);
    return answer;
  }

 private:
  static bool is_compiled_at_run_time(Backend& backend, Descriptor configuration) {
    const auto notes =
        backend.get(engine_of(backend, configuration), CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                    std::vector<cudnnBackendBehaviorNote_t>(CUDNN_BEHAVIOR_NOTE_TYPE_COUNT));
    return std::ranges::count(notes, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0;
  }

  void plan(Backend& backend, const std::vector<Descriptor>& nodes, Answer& answer) {
    std::vector<Descriptor> to_compile;
    // Frameworks ask for the fallbacks too, when the first suggestions fail.
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_INSTANT, CUDNN_HEUR_MODE_FALLBACK}) {
      for (Descriptor engine : suggested_engines(backend, target_, nodes, mode)) {
        if (is_compiled_at_run_time(backend, engine)) {
          to_compile.push_back(engine);
        } else if (Descriptor plan = plan_for(backend, target_, engine);
                   backend.try_to_finalize(plan) == CUDNN_STATUS_SUCCESS) {
          ++answer.engines;
          answer.workspace = std::min(answer.workspace.value_or(SIZE_MAX), workspace_of(backend, plan));
        }
      }
    }
    // Compiling a kernel takes seconds, so it is done only where there is no other plan, and only a few times.
    for (Descriptor engine : to_compile) {
      if (answer.engines > 0) return;
      if (compilations_left_-- <= 0) throw failed("too many would have to be compiled");
      // The inert driver refuses to load the kernel, which is the step after compiling it.
      const cudnnStatus_t status = backend.try_to_finalize(plan_for(backend, target_, engine));
      answer.engines += status == CUDNN_STATUS_SUCCESS || status == CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER ? 1 : 0;
    }
  }

  const Library& cudnn_;
  Backend device_;
  Target target_;
  int compilations_left_ = 4;
};

void load_inert_driver() {
  const std::string_view bytes = checkfail::inert_driver_files().at(0).second;
  const int file = memfd_create("libcuda.so.1", MFD_CLOEXEC);
  if (write(file, bytes.data(), bytes.size()) == std::ssize(bytes))
    Library::open("/proc/self/fd/" + std::to_string(file));
}

// NVIDIA's wheel is in no search path unless a framework adds it, and a maintainer may have installed only the wheel.
Library open_from_wheel_or_path(const Loader& loader, const std::string& soname) {
  const std::vector<std::string> files = loader.installation().find("nvidia/*/lib/" + soname);
  return files.empty() ? loader.open(soname) : Library::open(files[0]);
}

Library open_any_cudnn(const Request& request, const Loader& loader) {
  constexpr int first_major = 9;
  const std::string soname = "libcudnn.so." + std::to_string(first_major);
  // The program's own is the one that its search order gives, even if that is not its wheel's.
  const bool own = loader.faithful() && wanted_cudnn(request, loader) == soname && !loader.copies(soname).empty();
  if (own) observe("deviceless.own", "true");
  Library cudnn = own ? open_cudnn(request, loader) : open_from_wheel_or_path(loader, soname);
  if (!cudnn) throw skipped("cuDNN 9 is needed to ask without a GPU, and does not load");
  return cudnn;
}

// cuDNN opens these by name when it first needs them.
void load_companions(const Loader& loader, const Library& cudnn, const CudnnVersion& version) {
  const std::string cuda = std::to_string(PROBE_CALL(cudnn, cudnnGetCudartVersion) / 1000);
  open_from_wheel_or_path(loader, "libnvrtc.so." + cuda);
  for (const std::string& file : loader.installation().find("nvidia/*/lib/libnvrtc-builtins.so." + cuda + ".*"))
    Library::open(file);
  // Some releases abort without it.
  if (!open_from_wheel_or_path(loader, "libcublasLt.so." + cuda))
    throw skipped("cuDNN " + version.text + " needs libcublasLt.so." + cuda + ", which does not load");
}

// cuDNN plans for architectures that it ships no kernels for. Its engines' library has stray ones, so `ops` is read.
bool lacks_code(const Library& cudnn, unsigned capability) {
  const std::vector<std::string> graph = mapped_files("libcudnn_graph");
  const std::vector<std::string> files =
      find_files(folder_of(graph.empty() ? cudnn.path() : graph[0]), "libcudnn_ops.so.[0-9]");
  const std::set<GpuCode> code = files.empty() ? std::set<GpuCode>() : read_gpu_code(files[0]);
  return !code.empty() && std::ranges::none_of(code, [&](const GpuCode& it) { return runs_on(it, capability); });
}

// Most engines drop out of any operation, as they are for other GPUs or graphs. The reason that matters is the
// commonest of those that the accepted change does away with.
std::string decisive_reason(const Answer& failing, const Answer& accepted) {
  static const RE2 says_nothing(R"([\w.:>-]+\([\w, ]*\)|.*\bstatus\b.*)");  // It only passes another reason on.
  std::pair<int, std::string> best;
  for (const auto& [reason, count] : failing.reasons) {
    if (accepted.reasons.contains(reason) || RE2::FullMatch(reason, says_nothing)) continue;
    if (count > best.first) best = {count, reason};
  }
  return best.second;
}

// Returns the answer to the change that it found; an empty one if there is none.
Answer find_change(Planner& planner, const Operation& operation) {
  for (const Variation& variation : variations_of(operation)) {
    Answer answer = planner.ask(variation.operation);
    if (answer.engines == 0) continue;
    observe("deviceless.change", variation.text);
    observe("deviceless.change_kind", variation.kind);
    return answer;
  }
  return {};
}

Verdict conclude_from(Planner& planner, const Operation& operation, const std::string& gpu, bool assumed) {
  const Answer answer = planner.ask(operation);
  if (assumed && answer.refusal.empty()) return skipped("it is valid, and the log does not name its GPU");
  if (answer.engines > 0) {
    observe("deviceless.state", "engines");
    observe("deviceless.engines", std::to_string(answer.engines));
    if (answer.workspace) observe("deviceless.workspace", std::to_string(*answer.workspace));
    return passed("it has " + std::to_string(answer.engines) + (answer.engines == 1 ? " engine" : " engines") +
                  " for the " + gpu + "; nothing was run");
  }
  const bool refused = !answer.refusal.empty();
  if (!refused && !answer.lacking.empty())
    return skipped("not all of its engines can be asked here (" + answer.lacking + ")");
  const Answer accepted = find_change(planner, operation);
  const std::string reason = refused ? answer.refusal : decisive_reason(answer, accepted);
  observe("deviceless.state", refused ? "refused" : "no-engine");
  if (!reason.empty()) observe("deviceless.reason", reason);
  return failed((refused ? "it is refused" : "it has no engine for the " + gpu) +
                (reason.empty() ? "" : ": " + reason));
}

Verdict ask_cudnn(const Request& request, const Operation& operation, const GpuProfile& profile) {
  load_inert_driver();
  const Loader loader(request);
  const Library cudnn = open_any_cudnn(request, loader);
  const CudnnVersion version = cudnn_version(cudnn);
  const bool attention = std::holds_alternative<Attention>(operation);
  constexpr std::size_t first_with_attention = 91300;
  if (attention && PROBE_CALL(cudnn, cudnnGetVersion) < first_with_attention)
    return skipped("cuDNN " + version.text + " has no operation for attention as a whole");
  Planner planner(cudnn, profile);
  load_companions(loader, cudnn, version);
  observe("deviceless.cudnn", version.text);
  // An invalid operation is refused for any GPU. This machine's stands for the log's only if the crash was here.
  const bool here = request.argument("gpu_here") == "true" && request.argument("place").empty();
  const bool assumed = request.argument("gpu_in_log") != "true" && !here;
  if (!assumed) observe("deviceless.gpu", profile.name);
  observe("deviceless.profile", profile.json);
  observe("deviceless.operation",
          name_of(type_of(operation)) + (attention ? " attention (" : " convolution (") + text_of(operation) + ")");
  Verdict verdict = failed("it has no code for the " + profile.name);
  if (!assumed && lacks_code(cudnn, profile.capability)) {
    observe("deviceless.state", "no-code");
  } else {
    verdict = conclude_from(planner, operation, profile.name, assumed);
  }
  verdict.detail = "with cuDNN " + version.text + " and no GPU: " + verdict.detail;
  return verdict;
}

}  // namespace

Verdict replay_without_device(const Request& request, const Operation& operation) {
  const std::optional<GpuProfile> profile = profile_in(request);
  if (!profile) return skipped("there is no profile of the log's GPU");
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child == 0) {
    Verdict verdict;
    try {
      verdict = ask_cudnn(request, operation, *profile);
    } catch (const Verdict& thrown) {
      verdict = skipped(thrown.detail);
    }
    const std::string text = verdict.status + " " + verdict.detail;
    _exit(write(ends[1], text.data(), text.size()) < 0 ? 1 : 0);
  }
  close(ends[1]);
  std::array<char, PIPE_BUF> buffer{};
  const ssize_t size = child < 0 ? 0 : read(ends[0], buffer.data(), buffer.size());
  if (child > 0) waitpid(child, nullptr, 0);
  if (size <= 0) return skipped("cuDNN crashed when it was asked without a GPU");
  const std::string text(buffer.data(), static_cast<std::size_t>(size));
  return {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
}

}  // namespace probe
