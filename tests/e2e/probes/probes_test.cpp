#include <nlohmann/json.hpp>

#include "catch.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

using Json = nlohmann::json;

// "STATUS: DETAIL" of one probe in a command's JSON.
std::string result_of(const Ran& ran, const std::string& id) {
  const Json report = Json::parse(ran.out);
  for (const Json& result : report.at("probes")) {
    if (result.at("id") == id)
      return result.at("status").get<std::string>() + ": " + result.at("detail").get<std::string>();
  }
  return "not run";
}

std::string confidence_of(const Ran& ran, const std::string& id) {
  const Json report = Json::parse(ran.out);
  for (const Json& cause : report.at("causes")) {
    if (cause.at("id") == id) return cause.at("confidence");
  }
  return "not listed";
}

// A real virtual environment, with the one file of PyTorch that tells its build.
void install_torch(const Sandbox& box, const std::string& cuda) {
  box.write("version.py", "__version__ = '2.5.1'\ncuda: Optional[str] = " + cuda + "\nhip: Optional[str] = None\n");
  REQUIRE(box.run("python3 -m venv --without-pip env && cd env/lib/python3*/site-packages && mkdir -p torch && cp "
                  "../../../../version.py torch && "
                  "echo 'raise SystemExit(9)' >torch/__init__.py")
              .status == 0);
  box.write("crash.log", "AssertionError: Torch not compiled with CUDA enabled\n");
}

TEST_CASE("a framework's files confirm or rule out a CPU build", "[probes]") {
  const Sandbox box;
  const std::string command = "checkfail --format json --python env/bin/python crash.log";
  install_torch(box, "None");
  CHECK(result_of(box.run(command), "framework.build") == "passed: pytorch 2.5.1, a CPU build");
  CHECK(confidence_of(box.run(command), "build.cpu-only") == "confirmed");
  install_torch(box, "'12.4'");
  CHECK(confidence_of(box.run(command), "build.cpu-only") == "ruled-out");
}

TEST_CASE("a probe counts only in the environment that crashed", "[probes]") {
  const Sandbox box;
  install_torch(box, "None");
  const std::string activated = "source env/bin/activate; checkfail --format json ";
  const Ran untold = box.run(activated + "crash.log");
  CHECK_HAS(result_of(untold, "framework.build"), "passed");
  CHECK(confidence_of(untold, "build.cpu-only") == "likely");
  CHECK(confidence_of(box.run(activated + "--probe crash.log"), "build.cpu-only") == "confirmed");
  CHECK(result_of(box.run(activated + "--no-probe crash.log"), "framework.build") == "not run");
  box.write("windows.log",
            "File \"C:\\Users\\a\\train.py\", line 1\nAssertionError: Torch not compiled with CUDA enabled\n");
  CHECK(result_of(box.run(activated + "windows.log"), "framework.build") == "skipped: the log is from windows");

  REQUIRE(box.run("checkfail probe framework.build --python env/bin/python --format json >saved.json").status == 0);
  const std::string saved = "checkfail --format json --probes saved.json ";
  CHECK(confidence_of(box.run(saved + "crash.log"), "build.cpu-only") == "confirmed");
  CHECK(confidence_of(box.run(saved + "windows.log"), "build.cpu-only") == "likely");
  CHECK(confidence_of(box.run("(echo 'torch==1.13.0'; cat crash.log) | " + saved), "build.cpu-only") == "likely");
}

TEST_CASE("the probe program brings nothing but glibc", "[probes]") {
  // Or, in a build that has no static RE2, libraries that it names by their full paths.
  const Ran ran = Sandbox().run(
      "readelf -d \"$(command -v checkfail-probe)\" | grep -E 'NEEDED|R(UN)?PATH' | grep -vE "
      "'lib(c|m|dl|pthread)\\.so|ld-linux|library: \\[/'; echo ${PIPESTATUS[0]}");
  CHECK(ran.out == "0\n");
}

#ifdef CHECKFAIL_GPU_PROBES

const std::string mocks = "LD_LIBRARY_PATH=" + shell_quote(BUILD_DIR "/tests/mocks") + " ";

// The program wants cuDNN 7 and reports a mismatch, whose probes are all those of cuDNN.
Ran probe_mocks(const std::string& behaviour, const std::string& flags = "") {
  const Sandbox box;
  box.write("crash.log",
            "I dso_loader.cc:44] Successfully opened dynamic library libcudnn.so.7\n"
            "E cuda_dnn.cc:329] Loaded runtime CuDNN library: 7.1.4 but source was compiled with: 7.6.0.\n");
  return box.run(mocks + "MOCK=" + behaviour + " checkfail --format json --program /bin/true crash.log " + flags);
}

TEST_CASE("against mocks, a convolution is checked number by number", "[probes]") {
  const Ran healthy = probe_mocks("healthy");
  CHECK(result_of(healthy, "driver") == "passed: 550.54.14 for CUDA up to 12.4, 1 GPU (Mock)");
  CHECK_HAS(result_of(healthy, "cudnn.load"), "passed: cuDNN 7.6.5");
  CHECK_HAS(result_of(healthy, "cudnn.create"), "passed");
  CHECK_HAS(result_of(healthy, "cudnn.convolution"), "passed");
  CHECK_HAS(result_of(probe_mocks("wrong-number"), "cudnn.convolution"), "failed: 1 of 512 results differ");
  const Ran refused = probe_mocks("no-handle");
  CHECK(result_of(refused, "cudnn.create") == "failed: cudnnCreate gave CUDNN_STATUS_INTERNAL_ERROR");
  CHECK_HAS(result_of(refused, "cudnn.convolution"), "skipped");
}

TEST_CASE("a probe that hangs or crashes is a finding, and the report still comes", "[probes]") {
  const Ran hung = probe_mocks("hang", "--probe-timeout 3");
  CHECK(hung.status == 0);
  CHECK(result_of(hung, "driver") == "timed-out: hung in cuInit, and was stopped after 3 seconds");
  CHECK(result_of(probe_mocks("abort"), "cudnn.create") ==
        "crashed: died of signal 6 (Aborted) in cudnnCreate: giving up");
}

TEST_CASE("a GPU that may be someone else's is left alone", "[probes]") {
  CHECK(result_of(probe_mocks("full"), "cudnn.create") == "skipped: no GPU was tested: GPU 0 has only 100 MiB free");
  CHECK_HAS(result_of(probe_mocks("exclusive"), "cudnn.create"), "exclusive");
  CHECK_HAS(result_of(probe_mocks("no-device"), "driver"), "sees no GPU");
  CHECK_HAS(result_of(probe_mocks("stub"), "driver"), "stub");
}

TEST_CASE("the probe looks where the program's RPATH and RUNPATH make the loader look", "[probes]") {
  const Sandbox box;
  box.write("crash.log", "I dso_loader.cc:126] Couldn't open CUDA library libcudnn.so.7. LD_LIBRARY_PATH:\n");
  REQUIRE(box.run("mkdir copy && cp " + shell_quote(BUILD_DIR "/tests/mocks/libcudnn.so.7") + " copy").status == 0);
  for (const std::string variant : {"plain", "rpath", "runpath"}) {
    for (const std::string& environment : {std::string(), "LD_LIBRARY_PATH=" + box.path("copy") + " "}) {
      INFO(variant << " " << environment);
      const std::string program = shell_quote(BUILD_DIR "/tests/opens-cudnn-" + variant);
      const std::string really_loaded(trim(box.run(environment + program).out));
      const Ran ran =
          box.run(std::string(environment).append("checkfail --format json crash.log --program ").append(program));
      CHECK_HAS(result_of(ran, "cudnn.load"),
                really_loaded.empty() ? "is not on the library search path" : "from " + really_loaded);
      CHECK(confidence_of(ran, "library.cudnn-missing") == (really_loaded.empty() ? "confirmed" : "ruled-out"));
    }
  }
}

TEST_CASE("nothing is confirmed while the wanted cuDNN or the program's search path is unknown", "[probes]") {
  const Sandbox box;
  box.write("unnamed.log", "F cuda_dnn.cc:221] Check failed: s.ok() could not find cudnnCreate in cudnn DSO\n");
  CHECK(confidence_of(box.run("checkfail --format json --program /bin/true unnamed.log"), "library.cudnn-missing") ==
        "likely");
  box.write("named.log", "I dso_loader.cc:126] Couldn't open CUDA library libcudnn.so.5. LD_LIBRARY_PATH:\n");
  box.write("wrapper.sh", "#!/bin/sh\n");
  CHECK(confidence_of(box.run("chmod +x wrapper.sh; checkfail --format json --program wrapper.sh named.log"),
                      "library.cudnn-missing") == "likely");
}

#else

TEST_CASE("a build without CUDA's headers says why it skips the GPU probes", "[probes]") {
  const Ran ran = Sandbox().run("checkfail probe --format json");
  for (const char* id : {"driver", "cudnn.load", "cudnn.create", "cudnn.convolution"})
    CHECK_HAS(result_of(ran, id), "-DCHECKFAIL_GPU_PROBES=OFF");
}

#endif

}  // namespace
}  // namespace checkfail::test
