#include "authoring/verify.h"
#include "catch.h"
#include "report/text_report.h"
#include "report/wording.h"
#include "rulebook/loader.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

std::string advice(const std::string& log) {
  const Cause cause = diagnose(log).causes.at(0);
  std::string text = cause.statement + "\n";
  for (const Fix& fix : cause.fixes) text += fix.text + " $ " + fix.command + "\n";
  return text + next_steps_of(cause);
}

std::string first_command(const std::string& log) {
  return diagnose(log).causes.at(0).fixes.at(0).command;
}

std::string raised_in(const std::string& file, const std::string& error) {
  return "Traceback (most recent call last):\n  File \"" + file + "\", line 9, in <module>\n" + error + "\n";
}

const std::string site = "/env/lib/python3.11/site-packages/";
const std::string out_of_memory =
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.68 GiB "
    "of "
    "which 12.00 MiB is free. Of the allocated memory 14.41 GiB is allocated by PyTorch, and 8.10 GiB is reserved by "
    "PyTorch but unallocated. Try setting PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True to avoid fragmentation.\n";

TEST_CASE("from a log alone, a fix uses the versions that it shows", "[diagnose]") {
  const std::string nms =
      raised_in(site + "torchvision/_meta_registrations.py", "RuntimeError: operator torchvision::nms does not exist");
  CHECK(first_command("torch==2.4.1\ntorchvision==0.23.0\n" + nms) ==
        "python -m pip install torchvision==0.19.1 torch==2.4.1");
  CHECK_HAS(first_command(nms), "\"torch==$(python -c");
  CHECK(first_command("$ uv run train.py\n" + raised_in("a.py", "ModuleNotFoundError: No module named 'yaml'")) ==
        "uv pip install pyyaml");
}

TEST_CASE("a missing name says which release dropped it, and who asks for it", "[diagnose]") {
  const std::string log = raised_in(site + "diffusers/utils/hub.py",
                                    "ImportError: cannot import name 'cached_download' from 'huggingface_hub'");
  CHECK(diagnose("diffusers==0.27.2\n" + log).causes.at(0).statement ==
        "diffusers 0.27.2 uses huggingface_hub.cached_download, which was removed in huggingface-hub 0.26.");
  CHECK(first_command(log) == "python -m pip install 'huggingface-hub<0.26'");
}

TEST_CASE("a package's name is never taken from the log", "[diagnose]") {
  const std::string check =
      "ImportError: NAME>=1.0 is required for a normal functioning of this module, but found NAME==0.5.";
  const Pattern name("NAME");
  CHECK_HAS(advice(name.replace_all(check, "tokenizers")), "pip install 'tokenizers>=1.0");
  CHECK_LACKS(advice(name.replace_all(check, "tokenisers")), "pip install");
  CHECK_LACKS(advice("ImportError: Please install it with `pip install stranger`."), "$ python");
}

TEST_CASE("all the CUDA libraries that a log lacks come in one command", "[diagnose]") {
  const std::string command = first_command(
      "OSError: libcublas.so.12: cannot open shared object file\n"
      "OSError: libcufft.so.11: cannot open shared object file\n");
  CHECK(command.starts_with("python -m pip install nvidia-cublas-cu12 nvidia-cufft-cu12 && "));
}

TEST_CASE("JAX's plugin is the one that fits PyTorch's libraries", "[diagnose]") {
  const std::string error = "RuntimeError: Unable to load cuSPARSE. Is it installed?\n";
  CHECK_HAS(advice("jax==0.8.1\ntorch==2.12.0\n" + raised_in(site + "jax/_src/xla_bridge.py", error)),
            "'jax[cuda13]==0.8.1' torch==2.12.0");
  CHECK_LACKS(advice("jax==0.6.2\ntorch==2.12.0\n" + raised_in(site + "jax/_src/xla_bridge.py", error)), "jax[cuda12]");
}

TEST_CASE("advice fits the GPU's vendor", "[diagnose]") {
  for (const std::string error : {"RuntimeError: HIP error: invalid device function",
                                  "RuntimeError: HIP error: an illegal memory access was encountered",
                                  "RuntimeError: HIP error: invalid device ordinal",
                                  "torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB",
                                  "AssertionError: Torch not compiled with XPU enabled"}) {
    const std::string text = advice(raised_in(site + "torch/nn/functional.py", error));
    CHECK_FALSE(Pattern("nvidia|NVIDIA|nvcc|compute-sanitizer|CUDA_LAUNCH|/cu1").matches(text));
  }
  CHECK_HAS(advice("RuntimeError: CUDA error: an illegal memory access was encountered"), "CUDA_LAUNCH_BLOCKING");
  CHECK_HAS(first_command("torch==2.8.0\ntorchvision==0.23.0\nAssertionError: Torch not compiled with XPU enabled"),
            "torch==2.8.0+xpu torchvision==0.23.0+xpu --extra-index-url");
}

TEST_CASE("advice fits the scheduler and the kind of work", "[diagnose]") {
  CHECK_LACKS(advice("slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-03-03T10:00:00 ***"), "tmux");
  CHECK_HAS(advice("run.sh: line 3: 4410 Hangup                  python train.py"), "tmux");
  const std::string full = raised_in(site + "torch/nn/functional.py",
                                     "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB");
  CHECK_HAS(advice(full), "Gradient accumulation");
  CHECK_LACKS(advice("INFO:     Uvicorn running on http://0.0.0.0:8000\n" + full), "radient");
}

TEST_CASE("a setting that is already on is not advised", "[diagnose]") {
  CHECK_HAS(advice(out_of_memory), "export PYTORCH_CUDA_ALLOC_CONF");
  CHECK_LACKS(advice("+ export PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True\n" + out_of_memory),
              "export PYTORCH_CUDA_ALLOC_CONF");
  CHECK_HAS(advice("File \"C:\\Users\\a\\train.py\"\nRuntimeError: Cannot find a working triton installation"),
            "set \"TORCHDYNAMO_DISABLE=1\"");
}

TEST_CASE("a rate limit or an outage may pass with a retry", "[diagnose]") {
  for (const std::string status : {"429 Client Error: Too Many Requests", "503 Server Error: Service Unavailable"}) {
    const Cause cause =
        diagnose("requests.exceptions.HTTPError: " + status + " for url: https://example.org").causes.at(0);
    CHECK(cause.id == "service.unavailable");
    CHECK(cause.retry);
  }
}

TEST_CASE("a framework is pinned only under the name that the log gives it", "[diagnose]") {
  const std::string missing = raised_in("a.py", "ModuleNotFoundError: No module named 'insightface'");
  CHECK(first_command("onnxruntime-gpu==1.27.0\n" + missing) ==
        "python -m pip install insightface onnxruntime-gpu==1.27.0");
  CHECK(first_command("ONNX Runtime version: 1.27.0\n" + missing) == "python -m pip install insightface");
}

TEST_CASE("another vendor's GPU gets none of NVIDIA's probes or advice", "[diagnose]") {
  for (const std::string error :
       {"RuntimeError: HIP error: invalid device function", "RuntimeError: No HIP GPUs are available",
        "RuntimeError: No XPU devices are available.", "RuntimeError: MPS backend out of memory",
        "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB"}) {
    const std::string report = text_report(diagnose(error), {});
    INFO(report);
    CHECK_HAS(report, "fix:");
    CHECK_FALSE(Pattern(R"((?i)nvidia|cudnn|probes? .*\b(?:driver|devices|cuda)\b)").matches(report));
  }
}

TEST_CASE("rules check refuses a built-in fix that only looks, removes, or suits one installer", "[diagnose]") {
  const auto faults = [](const std::string& keys) {
    std::vector<RuleFile> files = built_in_rule_files();
    std::erase_if(files, [](const RuleFile& file) { return file.name != "rules/preconditions.toml"; });
    files.push_back({"extra.toml",
                     "format = 1\n[[cause]]\nid = 'a'\ntitle = 'A'\nabout = ''\n[[cause.fix]]\ntext = 'B'\n" + keys,
                     true});
    std::vector<Problem> problems;
    const Rulebook book = load_rules(std::move(files), problems);
    REQUIRE(problems.empty());
    return std::ranges::count_if(verify_rules(book).problems,
                                 [](const Problem& problem) { return problem.text.starts_with("the command"); });
  };
  for (const std::string command : {"{interpreter} -m pip check", "nvidia-smi -L", "ls -l a && file a",
                                    "pip uninstall -y torch", "{interpreter} -m pip install torch", "export A=1"}) {
    INFO(command);
    CHECK(faults("command = '" + command + "'") == 1);
  }
  CHECK(faults("next = true\ncommand = 'nvidia-smi -L'") == 0);
  CHECK(faults("command = 'git lfs pull'") == 0);
}

TEST_CASE("a cause's general fix is not given where it cannot apply", "[diagnose]") {
  const auto first_fix = [](const std::string& log) { return diagnose(log).causes.at(0).fixes.at(0).text; };
  const auto raised_in = [](const std::string& file) {
    return "Traceback (most recent call last):\n  File \"" + file +
           "\", line 2, in run\nIndexError: list index out of range";
  };
  CHECK_THAT(first_fix(raised_in("/work/train.py")), Catch::Contains("pdb"));
  CHECK_THAT(first_fix(raised_in("/opt/ComfyUI/custom_nodes/pack/nodes.py")), !Catch::Contains("pdb"));
  CHECK_THAT(first_fix("step 1 loss nan\nstep 2 loss nan\nstep 3 loss nan\n"), Catch::Contains("learning rate"));
  CHECK_THAT(first_fix("ValueError: cannot convert float NaN to integer"), !Catch::Contains("learning rate"));
}

}  // namespace
}  // namespace checkfail::test
