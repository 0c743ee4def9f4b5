#!/usr/bin/env bash
# The probes of what is installed and what loads, on small libraries made here: libraries_test.sh CHECKFAIL BUILD_DIR
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
checkfail=$(realpath "$1") build=$(realpath "$2")
mocks=$build/tests/mocks
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH CUDA_HOME PYTHONPATH PYTHONNOUSERSITE

# diagnose LOG OPTION...
diagnose() {
  printf '%s\n' "$1" | "$checkfail" --format json "${@:2}" >report.json
}

# library PATH SOURCE [FLAG...]
library() {
  mkdir -p "$(dirname "$1")"
  g++ -x c++ - -x none -shared -fPIC -o "$1" "-Wl,-soname,${1##*/},--no-as-needed" "${@:3}" <<<"$2"
}

# package FOLDER NAME VERSION [REQUIREMENT...]
package() {
  local info=$1/$2-$3.dist-info requirement
  mkdir -p "$info" "$1/$2"
  echo pip >"$info/INSTALLER"
  printf 'Name: %s\nVersion: %s\n' "$2" "$3" >"$info/METADATA"
  for requirement in "${@:4}"; do echo "Requires-Dist: $requirement" >>"$info/METADATA"; done
}

python3 -m venv --without-pip env
site=$(echo "$work"/env/lib/python3*/site-packages)
in_env=(--python env/bin/python)
mkdir "$site/torch"
echo 'raise SystemExit(9)' >"$site/torch/__init__.py"
printf "__version__ = '2.5.1'\ncuda = '12.4'\n" >"$site/torch/version.py"
frame="Traceback (most recent call last):
  File \"$site/torch/__init__.py\", line 1, in <module>"

# symbols
check_fail='namespace c10::detail { void torchCheckFail(const char*, const char*, unsigned, const std::string&) {} }'
library "$site/torch/lib/libtorch_global_deps.so" "#include <string>
$check_fail" -D_GLIBCXX_USE_CXX11_ABI=0
stem=_ZN3c106detail14torchCheckFailEPKcS2_j
undefined="$frame
ImportError: $work/ext.so: undefined symbol: $stem"
diagnose "${undefined}RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE" "${in_env[@]}"
expect "a twin of the other ABI confirms it" 'cause("abi.cxx11").confidence == "confirmed" and saw("symbols.abi") == "0"'
diagnose "${undefined}RKSs" "${in_env[@]}"
expect "a symbol that is there rules it out" 'cause("abi.cxx11").confidence == "ruled-out"'
diagnose "${undefined}i" "${in_env[@]}"
expect "other parameters mean another release" 'cause("abi.framework-version").confidence == "confirmed"'
library ext.so '__attribute__((constructor)) void run() { __builtin_trap(); }'
diagnose "${undefined}i" "${in_env[@]}"
expect "the log's file is read, and not loaded" 'saw("symbols.state") == "not-asked"'
libstdcxx=$(realpath "$(g++ -print-file-name=libstdc++.so.6)")
diagnose "ImportError: $libstdcxx: version \`GLIBCXX_3.4.99' not found (required by a.so)" "${in_env[@]}"
expect "a version that the library lacks" 'cause("library.system-too-old").confidence == "confirmed"'
diagnose "ImportError: $libstdcxx: version \`GLIBCXX_3.4.9' not found (required by a.so)" "${in_env[@]}"
expect "a version that it has" 'cause("library.system-too-old").confidence == "ruled-out"'

# packages
missing="ModuleNotFoundError: No module named 'einops'"
diagnose "$missing" "${in_env[@]}"
expect "an absent module" 'cause("python.module-missing").confidence == "confirmed"'
package "$site" einops 0.8.0 'numpy (<2,>=1.9)' 'absent; extra == "all"'
package "$site" numpy 1.26.4
package "$site" scipy 1.11.0 'numpy~=1.21' 'numpy==1.26.*' 'numpy!=1.26'
diagnose "$missing" "${in_env[@]}"
expect "a module that is there" 'cause("python.module-missing").confidence == "possible" and probe("packages").status == "passed"'
package "$site" numba 0.57.0 'numpy<1.25'
mkdir env/conda-meta
echo '{"files": ["lib/python3/site-packages/scipy-1.9.3.dist-info/METADATA"]}' >env/conda-meta/scipy-1.9.3-0.json
package "$work/.local/lib/site" einops 0.3.0
PYTHONPATH=$work/.local/lib/site diagnose "$missing" "${in_env[@]}"
expect "an unmet requirement" 'saw("packages.unmet") == "numba 0.57.0 requires numpy<1.25, and 1.26.4 is installed"'
expect "pip over conda" 'saw("packages.twice") == "conda installed scipy 1.9.3, and pip 1.11.0"'
expect "a package of the user's hides one" 'saw("packages.shadowed") | startswith("einops 0.3.0 in ")'

# GPU architectures: a container of SIZE bytes with a cubin for sm_70 and one more entry of KIND for sm_80.
kernels() {
  g++ -x c++ - -o kernels <<EOF
struct Entry { unsigned kind, header, payload[2], unused[3], architecture, rest[8]; };
struct { unsigned magic, version, size[2]; Entry entries[2]; } const code __attribute__((section(".nv_fatbin"), used)) =
    {0xBA55ED50, 0x100001, {$2, 0}, {{2, 64, {}, {}, 70, {}}, {$1, 64, {}, {}, 80, {}}}};
int main() {}
EOF
  diagnose "GPU 0: NVIDIA H100 PCIe
CUDA error: no kernel image is available for execution on the device" --program kernels
}
kernels 2 128
expect "no cubin for the GPU" 'cause("build.gpu-arch").confidence == "confirmed" and saw("build.architectures") == "sm_70 sm_80"'
kernels 1 128
expect "PTX runs on a later GPU" 'saw("build.fits") == "true" and cause("build.gpu-arch").confidence != "confirmed"'
kernels 2 4096
expect "a damaged fat binary proves nothing" 'saw("build.fits") == null'

# GPU builds, laid out as the real ones are.
fat='char code[16] __attribute__((section(".nv_fatbin"), used));'
library runtime/libcudart.so.11.0 ''
library llama/lib/libggml-cuda.so.0 "$fat" runtime/libcudart.so.11.0
library llama/lib/libggml.so.0 '' llama/lib/libggml-cuda.so.0
library llama/bin/llama-server '' llama/lib/libggml.so.0
chmod +x llama/bin/llama-server
"$checkfail" probe framework.build --program llama/bin/llama-server --format json >report.json
expect "a backend that is linked indirectly is found" 'says("framework.build"; "llama.cpp, a GPU build for CUDA 11$")'
mkdir -p builds/vllm builds/mxnet
cp llama/lib/libggml-cuda.so.0 builds/vllm/_C_stable_libtorch.abi3.so
cp llama/lib/libggml-cuda.so.0 builds/mxnet/libmxnet.so
PYTHONPATH=$work/builds "$checkfail" probe framework.build "${in_env[@]}" --format json >report.json
expect "vLLM's kernels are found under their newer name" 'saw("vllm.build.flavour") == "gpu"'
expect "every CUDA 11 has the soname 11.0, which gives no minor release" 'saw("mxnet.build.cuda") == "11"'

[[ -e $mocks/libcuda.so.1 ]] || exit 0 # The rest needs CUDA's headers.

# loader: a wheel as PyTorch's, whose RPATH does not reach past a library with a RUNPATH.
link=$site/nvidia/nvjitlink/lib sparse=$site/nvidia/cusparse/lib
library "$link/libnvJitLink.so.99" 'extern "C" void __nvJitLinkComplete_12_4() {}'
library old/libnvJitLink.so.99 ''
library "$sparse/libcusparse.so.99" 'extern "C" void __nvJitLinkComplete_12_4(); void f() { __nvJitLinkComplete_12_4(); }' \
  "$link/libnvJitLink.so.99" "-Wl,--enable-new-dtags,-rpath,$link"
library "$site/torch/lib/libtorch_cuda.so" '' "$sparse/libcusparse.so.99" "-Wl,--disable-new-dtags,-rpath,$sparse:$link"
unbound="$frame
ImportError: $sparse/libcusparse.so.99: undefined symbol: __nvJitLinkComplete_12_4, version libnvJitLink.so.12"
LD_LIBRARY_PATH=$work/kept:$work/old diagnose "$unbound" "${in_env[@]}"
expect "a shadowing nvJitLink is confirmed" 'cause("library.cuda-mismatch").confidence == "confirmed"'
expect "the hidden copy is named" 'saw("loader.file.libnvJitLink.so.99") | test("/old \\(LD_LIBRARY_PATH\\), hiding .*nvjitlink/lib$")'
expect "only its folder is dropped" 'cause("library.cuda-mismatch").fixes[0] | .tried and (.command | test("LD_LIBRARY_PATH=[^:]*/kept.?$"))'
LD_LIBRARY_PATH=$work/old diagnose "${unbound/Complete/Create}" "${in_env[@]}"
expect "another symbol than the log's confirms nothing" 'cause("library.cuda-mismatch").confidence != "confirmed"'
diagnose "$unbound" "${in_env[@]}"
expect "without the folder all loads" 'probe("loader").status == "passed" and cause("library.cuda-mismatch").confidence != "confirmed"'

absent="$frame
ImportError: libcusparse.so.99: cannot open shared object file: No such file or directory"
diagnose "$absent" "${in_env[@]}"
expect "a library that loads is not missing" 'cause("library.cuda-missing").confidence == "ruled-out"'
mkdir -p toolkit/lib64
mv "$sparse/libcusparse.so.99" toolkit/lib64
CUDA_HOME=$work/toolkit diagnose "$absent" "${in_env[@]}"
expect "a missing one is found elsewhere" \
  'cause("library.cuda-missing") | .confidence == "confirmed" and (.fixes[0] | .tried and (.command | contains("toolkit/lib64")))'

# cudnn.load and driver, against the mocks: cuDNN 7.6.5, and a driver for CUDA 12.4.
export LD_LIBRARY_PATH=$mocks
loaded="I dso_loader.cc:44] Successfully opened dynamic library libcudnn.so.7
E cuda_dnn.cc:329] Loaded runtime CuDNN library: 7.6.5 but source was compiled with:"
diagnose "$loaded 7.7.0." --program /bin/true
expect "a cuDNN older than the build's" 'cause("library.cudnn-mismatch").confidence == "confirmed" and probe("cudnn.load").status == "failed"'
diagnose "$loaded 7.6.9." --program /bin/true
expect "the patch does not matter" 'probe("cudnn.load").status == "passed"'

# A cuDNN 9 whose main and graph libraries each name a sub-library that 9.0 did not have.
api='extern "C" { int cudnnGraphVersionCheck() { return 0; } long cudnnGetVersion() { return 92800; }
int cudnnBackendCreateDescriptor() { return 0; } int cudnnBackendSetAttribute() { return 0; }
int cudnnBackendFinalize() { return __builtin_strcmp(getenv("ENGINES") ?: "", "older") ? 0 : 1002; }
void cudnnGetLastErrorString(char* text) { __builtin_strcpy(text, "version mismatch: tensor_ir 9.27.0. Check it."); } }'
api="#include <stdlib.h>
$api"
added='extern "C" void cudnnAddedLater() {}'
library nine/libcudnn.so.9 "$api $added const char* part = \"libcudnn_ext.so\";"
library nine/libcudnn_graph.so.9 "$api const char* part = \"libcudnn_engines_tensor_ir.so\";"
library nine/libcudnn_ext.so.9 "$added"
g++ -x c++ -shared -o empty.so /dev/null
for part in ops cnn adv heuristic engines_{precompiled,runtime_compiled,tensor_ir}; do cp empty.so "nine/libcudnn_$part.so.9"; done
echo damaged >nine/libcudnn_leftover.so.9
library needs-nine '' -Lnine -l:libcudnn.so.9
chmod +x needs-nine
load_nine() {
  LD_LIBRARY_PATH=$work/nine "$checkfail" probe cudnn.load --program "$work/needs-nine" --format json >report.json
}
load_nine
expect "the sub-libraries are those that the files name" \
  'says("cudnn.load"; "^passed.*9 sub-libraries") and saw("cudnn.part.ext") and saw("cudnn.part.engines_tensor_ir")'
ENGINES=older load_nine
expect "cuDNN's own check of its engines is heard" 'saw("cudnn.state") == "mixed" and says("cudnn.load"; "tensor_ir 9.27.0$")'
cp empty.so nine/libcudnn_ext.so.9
load_nine
expect "a sub-library that lacks a function is older" 'saw("cudnn.state") == "mixed" and says("cudnn.load"; "cudnnAddedLater")'
# As in recent wheels, the main library has an RPATH, and the graph library a RUNPATH, which LD_LIBRARY_PATH overrides.
cp -r nine wheel
library wheel/libcudnn.so.9 "$api" "-Wl,--disable-new-dtags,-rpath,$work/wheel"
library wheel/libcudnn_graph.so.9 "$api const char* part = \"libcudnn_heuristic.so\";" "-Wl,--enable-new-dtags,-rpath,$work/wheel"
library needs-wheel '' wheel/libcudnn.so.9 "-Wl,--disable-new-dtags,-rpath,$work/wheel"
chmod +x needs-wheel
ENGINES=older LD_LIBRARY_PATH=$work/nine "$checkfail" probe cudnn.load --program "$work/needs-wheel" --format json >report.json
expect "each sub-library is searched for as by the library that opens it" \
  '(saw("cudnn.part.ops") | contains("/wheel/")) and (saw("cudnn.part.heuristic") | contains("/nine/")) and (saw("cudnn.drop") | endswith("/nine"))'
# As in cuDNN 9.28, one part links the driver's library.
library nine/libcudnn_engines_runtime_compiled.so.9 '' -L"$mocks" -l:libcuda.so.1
library nine/libcudnn_ext.so.9 "$added"
load_nine
expect "the driver's absence is no fault of cuDNN's" 'says("cudnn.load"; "^passed") and all(confirmed[]; . != "library.cudnn-missing")'
library nine/libcudnn_graph.so.9 "$api const char* part = \"libcudnn_future.so\";"
load_nine
expect "a newer sub-library can be missing" 'saw("cudnn.state") == "part-missing" and says("cudnn.load"; "libcudnn_future")'

insufficient="$frame
RuntimeError: CUDA error: CUDA driver version is insufficient for CUDA runtime version"
sed -i 's/12\.4/12.8/' "$site/torch/version.py"
diagnose "$insufficient" "${in_env[@]}"
expect "a later minor runs" 'probe("driver").status == "passed" and cause("driver.too-old").confidence != "confirmed"'
sed -i 's/12\.8/13.0/' "$site/torch/version.py"
diagnose "$insufficient" "${in_env[@]}"
expect "a later major does not" 'cause("driver.too-old").confidence == "confirmed"'

library stubs/libcuda.so.1 'extern "C" int cuDriverGetVersion(int*) { return 34; }'
LD_LIBRARY_PATH=$work/stubs:$mocks diagnose "CUDA error: CUDA driver is a stub library" --program /bin/true
expect "dropping the stubs is tried" 'cause("driver.stub-loaded") | .confidence == "confirmed" and .fixes[0].tried'

library compat/libcuda.so.570.1 'extern "C" int cuDriverGetVersion(int* v) { *v = 12080; return 0; }
extern "C" int cuInit(unsigned) { return 803; }'
ln -s libcuda.so.570.1 compat/libcuda.so.1
LD_LIBRARY_PATH=$work/compat:$mocks diagnose "CUDA error: system has unsupported display driver / cuda driver combination" --program /bin/true
expect "a second libcuda that does not fit" 'cause("driver.version-mismatch") | .confidence == "confirmed" and .fixes[0].tried'

fallback='WARNING:jax._src.xla_bridge:An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed.'
diagnose "$fallback" "${in_env[@]}"
expect "JAX's guess at a GPU is not repeated as a fact" '.causes[0] | .id == "build.cpu-only" and (.evidence | tostring | contains("has an NVIDIA GPU") | not)'
