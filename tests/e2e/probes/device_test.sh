#!/usr/bin/env bash
# The probes that ask or use a GPU, against mocks, and the replay against a real cuDNN 9:
# device_test.sh CHECKFAIL BUILD_DIR
# shellcheck disable=SC2016  # XLA's targets have a dollar in their names.
set -euo pipefail

# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../../support/expect.sh"
checkfail=$(realpath "$1") build=$(realpath "$2")
mocks=$build/tests/mocks
if [[ ! -e $mocks/libcuda.so.1 ]]; then
  echo "skipped: built without the GPU probes"
  exit 77
fi
work=$(mktemp -d)
holder=
trap 'rm -rf "$work"; [[ -z $holder ]] || kill "$holder"' EXIT
cd "$work"
ulimit -c 0
unset CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER SLURM_JOB_ID

probe() { "$checkfail" probe "$@" --program /bin/true --format json >report.json; }
diagnose() { "$checkfail" --program /bin/true --format json >report.json; }

# One probe alone, with arguments: ask ID ARGUMENTS_IN_JSON
ask() {
  "$(dirname "$checkfail")/checkfail-probe" "{\"schema\": 1, \"id\": \"$1\", \"arguments\": $2}" 3>&1 |
    jq -s --arg id "$1" '{probes: [last + {id: $id, observations: map(select(.observe) | {(.observe): .value}) | add}]}' >report.json
}

# pytorch_log STATUS INPUT STRIDES FILTER [ALGORITHM_LINE]
pytorch_log() {
  cat <<LOG
Traceback (most recent call last):
  File "train.py", line 3, in <module>
RuntimeError: cuDNN error: CUDNN_STATUS_$1
You can try to repro this exception using the following code snippet.

import torch

ConvolutionParams
    memory_format = Contiguous
    data_type = CUDNN_DATA_HALF
    padding = [1, 1, 0]
    stride = [1, 1, 0]
    dilation = [1, 1, 0]
    groups = 1
input: TensorDescriptor 0x55d0
    type = CUDNN_DATA_HALF
    nbDims = 4
    dimA = $2,
    strideA = $3,
output: TensorDescriptor 0x55d1
    type = CUDNN_DATA_HALF
    nbDims = 4
    dimA = 9, 9, 9, 9,
    strideA = 729, 81, 9, 1,
weight: FilterDescriptor 0x55d2
    type = CUDNN_DATA_HALF
    tensor_format = CUDNN_TENSOR_NCHW
    nbDims = 4
    dimA = $4,
Pointer addresses:
${5:-Forward algorithm: 1}
LOG
}
sound_log() { pytorch_log "$1" '2, 3, 8, 8' '192, 64, 8, 1' '4, 3, 3, 3' "${2:-}"; }

# xla_log RESULT OPERANDS WINDOW TARGET
xla_log() {
  echo "jaxlib.xla_extension.XlaRuntimeError: UNKNOWN: CUDNN_STATUS_BAD_PARAM in cuda_dnn.cc(4205): %cudnn-conv = ($1, u8[0]{0})" \
    "custom-call($2), window={$3}, dim_labels=b01f_01io->b01f, custom_call_target=\"__cudnn\$conv$4\""
}

# Under this name the mock hides the cuDNN 9 that the machine may have.
mkdir newest
ln -s "$mocks/cudnn8/libcudnn.so.8" newest/libcudnn.so.9
export LD_LIBRARY_PATH=$work/newest:$mocks

echo "# devices"
MOCK_GPUS=2 MOCK=full probe devices
expect "the fullest GPU is the one described" 'saw("devices.free") == "104857600" and saw("devices.granted") == "2"'
MOCK_GPUS=2 MOCK=full CUDA_VISIBLE_DEVICES=0,7,1 probe devices
expect "the list ends at a GPU that is not there" 'says("devices"; "passed.*16000 MiB.*hides 1")'
MOCK_GPUS=2 MOCK=full CUDA_VISIBLE_DEVICES=GPU-a1 probe devices
expect "a GPU is found by the start of its UUID" 'saw("devices.free") == "104857600"'
MOCK_GPUS=2 MOCK=two-models CUDA_VISIBLE_DEVICES=0 probe devices
expect "among two models a number names no GPU" 'saw("devices.granted") == "1" and saw("devices.free") == null'
MOCK_GPUS=2 MOCK=two-models CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID probe devices
expect "unless CUDA numbers them by the bus" 'says("devices"; "passed: 1 x Another")'
MOCK_GPUS=2 MOCK=denied probe devices
expect "a GPU that the cgroup denies is not counted" 'saw("devices.count") == "1"'
MOCK=mig probe devices
expect "a split GPU's memory is not the job's" 'saw("devices.mig") == "true" and saw("devices.free") == null'
MOCK=worn-out probe devices
expect "failed remapping is a fault" 'says("devices"; "failed.*remapping failed")'
MOCK=fail:nvmlInit_v2 probe devices
expect "without a driver it is skipped" 'says("devices"; "skipped: NVML finds no driver")'
MOCK=hang:nvmlDeviceGetMemoryInfo probe devices --probe-timeout 2
expect "a hang is a finding" 'says("devices"; "timed-out: hung in nvmlDeviceGetMemoryInfo")'

sleep 600 &
holder=$!
MOCK_HOLDERS="$$ 1000 $holder 15000" ask devices "{\"pids\": \"1,$$\"}"
expect "the job's own memory is not another's" \
  'saw("devices.others") == "15728640000" and (saw("devices.holders") | test("^pid \\d+ \\(\\w+\\) with 15000 MiB$"))'
if [[ $(readlink /proc/self/ns/pid) != 'pid:[4026531836]' ]]; then
  MOCK_HOLDERS="99999999 15000" ask devices "{\"pids\": \"$$\"}"
  expect "in a container, a host's pid may be the job itself" 'saw("devices.others") == null and saw("devices.free") != null'
fi

no_gpu='RuntimeError: No CUDA GPUs are available'
CUDA_VISIBLE_DEVICES=3 diagnose <<<"$no_gpu"
expect "hidden GPUs are confirmed, and the fix unhides them" \
  'confirmed == ["device.none-visible"] and any(.causes[0].fixes[]; .command == "unset CUDA_VISIBLE_DEVICES" and .warning)'
CUDA_VISIBLE_DEVICES='' SLURM_JOB_ID=7 diagnose <<<"$no_gpu"
expect "but not under a scheduler" '.causes[0].fixes | tostring | contains("--gres") and (contains("unset") | not)'

diagnose <<<"$no_gpu"
expect "a program can hide the GPUs itself, and a reboot would not help" \
  '.causes[0] | .id == "device.none-visible" and .confidence != "ruled-out" and (.fixes[0].text | contains("os.environ"))'
expect "nor is one advised" '[.causes[].fixes[]] | tostring | test("reboot the host|modprobe") | not'
mkdir -p bus/0000:01:00.0
echo 0x10de >bus/0000:01:00.0/vendor
echo 0x030200 >bus/0000:01:00.0/class
MOCK=not-started bwrap --dev-bind / / --tmpfs /sys/bus --bind bus /sys/bus/pci/devices \
  "$checkfail" --program /bin/true --format json <<<"$no_gpu" >report.json
expect "a driver that lists no GPU is not said to work" 'saw("driver.cards") == "1" and confirmed == []'
MOCK=denied CUDA_VISIBLE_DEVICES='' diagnose <<<"$no_gpu"
expect "but one that is denied a GPU is" 'confirmed == ["device.none-visible"]'

second='RuntimeError: Attempting to deserialize object on CUDA device 1 but torch.cuda.device_count() is 1.'
diagnose <<<"$second"
expect "a GPU that is not there is confirmed" 'confirmed == ["device.bad-ordinal"]'
MOCK_GPUS=2 diagnose <<<"$second"
expect "and not once it is" 'confirmed == []'
MOCK_GPUS=2 MOCK=off-the-bus CUDA_VISIBLE_DEVICES=0 diagnose <<<"$second"
expect "nor if a GPU is lost" 'confirmed == []'

ecc='RuntimeError: CUDA error: uncorrectable ECC error encountered'
MOCK=ecc diagnose <<<"$ecc"
expect "ECC errors confirm an ECC error" 'confirmed == ["hardware.memory"]'
diagnose <<<"$ecc"
expect "a clean counter rules nothing out" 'cause("hardware.memory").confidence == "likely"'
MOCK=ecc MOCK_GPUS=2 CUDA_VISIBLE_DEVICES=0 diagnose <<<"$ecc"
expect "nor does another job's GPU confirm" 'confirmed == []'
MOCK=ecc diagnose <<<'RuntimeError: CUDA error: an illegal memory access was encountered'
expect "and old errors do not explain another crash" 'confirmed == []'
busy='RuntimeError: CUDA error: all CUDA-capable devices are busy or unavailable'
MOCK=prohibited diagnose <<<"$busy"
expect "a prohibited GPU is confirmed" 'confirmed == ["device.busy"]'
MOCK=exclusive MOCK_HOLDERS="$holder 300" diagnose <<<"$busy"
expect "who holds an exclusive GPU now is only a hint" 'confirmed == [] and (cause("device.busy").evidence | tostring | test("300 MiB"))'
MOCK=lost diagnose <<<'NVRM: Xid (PCI:0000:01:00): 79, pid=1, GPU has fallen off the bus.'
expect "a lost GPU is confirmed" 'confirmed == ["hardware.lost"]'

MOCK_GPUS=8 MOCK=off-the-bus probe devices
expect "error 999 is a lost GPU too" 'says("devices"; "failed.*1 fell off the bus") and saw("devices.count") == "8"'
MOCK=fail:nvmlDeviceGetMemoryInfo probe devices
expect "also where its handle can still be had" 'confirmed == ["hardware.lost"]'
MOCK_GPUS=3 MOCK=first-off-the-bus MOCK_HOLDERS="$holder 300" CUDA_VISIBLE_DEVICES=2 probe devices
expect "the others keep their indexes, and the node does not pass" \
  'says("devices"; "failed.*fell off the bus") and saw("devices.others") == "314572800"'

echo "# a stranger on GPU 1"
# run_out_of_memory GPU REQUEST. The job is a Python with PyTorch's library loaded, and lives to be sampled.
mkdir -p site-packages/torch/lib
g++ -x c++ -shared -o site-packages/torch/lib/libc10.so /dev/null
run_out_of_memory() {
  MOCK_GPUS=2 MOCK_HOLDERS="$holder 15000" "$checkfail" run --format json -- python3 -c "
import ctypes, time
ctypes.CDLL('$work/site-packages/torch/lib/libc10.so')
time.sleep(2)
raise RuntimeError('CUDA out of memory. Tried to allocate $2. GPU $1 has a total capacity of 16.00 GiB of which 100.00 MiB is free.')
" 2>&1 | sed -n '/^{/,$p' >report.json || true
}
# In a container, NVML's pids count as this namespace's only once a holder is seen to use the driver.
kill "$holder"
LD_PRELOAD=$mocks/libcuda.so.1 sleep 600 &
holder=$!
run_out_of_memory 1 "2.00 GiB"
expect "it explains a request that would have fitted there" 'confirmed == ["memory.gpu-held"]'
run_out_of_memory 0 "2.00 GiB"
expect "but not one on another GPU" 'confirmed == [] and probe("run").status == "passed"'
run_out_of_memory 1 "40.00 GiB"
expect "nor one that is larger than the GPU" 'confirmed == [] and saw("run.gpu_others") != null'

echo "# cuda"
MOCK_GPUS=2 MOCK_PTX=kernel.ptx probe cuda
expect "each GPU is tested" 'says("cuda"; "passed: a kernel and a cuBLAS matmul are correct on 2 GPUs")'
if command -v ptxas >/dev/null; then
  LD_LIBRARY_PATH='' ptxas -arch sm_75 kernel.ptx -o kernel.cubin
  echo "ok: ptxas assembles the kernel"
fi
MOCK_GPUS=2 MOCK=wrong-kernel probe cuda
expect "the GPU that computes wrongly is named" 'says("cuda"; "failed: GPU 1: 1 of 256") and saw("cuda.faulty") == "1"'
MOCK_GPUS=2 MOCK=full probe cuda
expect "a full GPU is left alone" 'says("cuda"; "passed.*on 1 GPU; GPU 1 has only 100 MiB free")'
for kind in mig mig-in-container; do
  MOCK=$kind probe cuda cudnn.create
  expect "a MIG instance is tested ($kind)" 'says("cuda"; "^passed") and says("cudnn.create"; "^passed")'
done
MOCK=mig-full probe cuda
expect "a full instance of an empty GPU is left alone" 'says("cuda"; "skipped.*only 100 MiB free")'
MOCK=mig-unknown probe cuda
expect "and so is one that NVML does not know" 'says("cuda"; "skipped.*cannot report")'
MOCK=exclusive probe cuda
expect "and an exclusive GPU" 'says("cuda"; "skipped.*exclusive")'

# integrated AVAILABLE_MIB CGROUP_LIMIT. The cgroup has 4 GiB charged, half of it page cache.
integrated() {
  printf 'MemFree: 1024 kB\nMemAvailable: %d kB\n' $(($1 << 10)) >meminfo
  mkdir -p cgroup/memory
  echo "$2" | tee cgroup/memory.max >cgroup/memory/memory.limit_in_bytes
  echo $((4 << 30)) | tee cgroup/memory.current >cgroup/memory/memory.usage_in_bytes
  printf '%s 2147483648\n' inactive_file total_inactive_file | tee cgroup/memory.stat >cgroup/memory/memory.stat
  MOCK=integrated bwrap --dev-bind / / --ro-bind meminfo /proc/meminfo --ro-bind cgroup /sys/fs/cgroup \
    "$checkfail" probe cuda --program /bin/true --format json >report.json
}
integrated 8000 max
expect "an integrated GPU is tested, though NVML reports no memory" 'says("cuda"; "^passed")'
integrated 2000 max
expect "but not if the host is short of memory" 'says("cuda"; "skipped.*only 2000 MiB free")'
integrated 8000 $((4 << 30))
expect "or the cgroup is" 'says("cuda"; "skipped.*only 2048 MiB free")'

mkdir toolkit
cp "$mocks/libcublas.so.12" toolkit/libcublas.so.13
with_13() { MOCK_CUDA=13000 LD_LIBRARY_PATH=$work/toolkit:$mocks "$checkfail" probe cuda --format json "$@" >report.json; }
with_13 --program /bin/true
expect "with nothing to go by, the newest cuBLAS is used" 'saw("cuda.cublas") | endswith(".so.13")'
MOCK_CAPABILITY=70 with_13 --program /bin/true
expect "but not one that has dropped the GPU" 'saw("cuda.cublas") | endswith(".so.12")'
python3 -m venv --without-pip env
site=$(echo "$work"/env/lib/python3*/site-packages)
mkdir -p "$site/nvidia/cublas/lib" "$site/torch"
cp "$mocks/libcublas.so.12" "$site/nvidia/cublas/lib"
with_13 --python env/bin/python
expect "the environment's comes before the system's" 'saw("cuda.cublas") | endswith("nvidia/cublas/lib/libcublas.so.12")'
rm -r "$site/nvidia"
echo "cuda = '12.6'" >"$site/torch/version.py"
with_13 --python env/bin/python
expect "and the framework's CUDA release decides" 'saw("cuda.cublas") | endswith(".so.12")'

MOCK=wrong-product probe cuda
expect "a wrong product is found" 'says("cuda"; "failed: GPU 0: 1 of 1024") and saw("cuda.step") == "cublas"'
for pair in cuDevicePrimaryCtxRetain/context cuModuleLoadData/kernel cuCtxSynchronize/kernel cublasCreate_v2/cublas; do
  MOCK=fail:${pair%/*} probe cuda
  expect "a failure of ${pair%/*} is placed" "says(\"cuda\"; \"^failed\") and saw(\"cuda.step\") == \"${pair#*/}\""
done
MOCK=abort:cuLaunchKernel probe cuda
expect "an abort is a finding" 'says("cuda"; "crashed.* in cuLaunchKernel")'

echo "# cuDNN"
probe cudnn.convolution cudnn.graph
expect "all passes and the graph agree with the CPU" 'says("cudnn.convolution"; "^passed") and says("cudnn.graph"; "^passed")'
for pair in Forward/forward 'BackwardData/backward data' 'BackwardFilter/backward filter'; do
  MOCK=wrong-half:cudnnConvolution${pair%/*} probe cudnn.convolution
  expect "one wrong half is found in ${pair#*/}" "says(\"cudnn.convolution\"; \"failed: 1 of .*${pair#*/}, in half\")"
done
MOCK=wrong-number probe cudnn.graph
expect "the graph's results are checked" 'says("cudnn.graph"; "failed: 1 of 512")'
MOCK=no-algorithm probe cudnn.graph
expect "a graph without an engine fails" 'says("cudnn.graph"; "failed: none of the 3 engines")'
MOCK=abort:cudnnBackendExecute probe cudnn.graph
expect "an abort in the graph is a finding" 'says("cudnn.graph"; "crashed.* in cudnnBackendExecute")'
ask cudnn.graph '{"soname": "libcudnn.so.7"}'
expect "cuDNN 7 has no graph" 'says("cudnn.graph"; "skipped: cuDNN 7.6.5 has no graph API")'

echo "# replay, against mocks"
diagnose <<<'RuntimeError: cuDNN error: CUDNN_STATUS_BAD_PARAM'
expect "without a convolution it is not planned" '.causes != [] and all(.probes[]; .id != "replay")'
"$checkfail" probe replay --format json >"$work/report.json"
expect "and if asked for, it is skipped" 'says("replay"; "skipped: the log describes no convolution")'
sound_log NOT_SUPPORTED 'Backward data algorithm: 1' | diagnose
expect "one that runs rules nothing out" \
  'says("replay"; "passed: 2x3x8x8 by 4x3x3x3, backward data") and cause("op.unsupported-config").confidence == "possible"'
sound_log NOT_SUPPORTED | MOCK=no-algorithm diagnose
expect "one without an algorithm is confirmed" 'confirmed == ["op.unsupported-config"]'
sound_log NOT_SUPPORTED | MOCK=fail:cudnnConvolutionForward diagnose
expect "another failure is no refusal" 'says("replay"; "failed.*EXECUTION_FAILED") and confirmed == []'
sound_log NOT_SUPPORTED | MOCK=huge-workspace diagnose
expect "the workspace counts" 'saw("replay.state") == "too-large" and confirmed == []'
large=(NOT_SUPPORTED '64, 64, 512, 512' '16777216, 262144, 512, 1' '64, 64, 3, 3')
pytorch_log "${large[@]}" | MOCK=full diagnose
expect "too large is told without a context" 'says("replay"; "failed.*needs 4097 MiB, and 100 MiB are free") and confirmed == []'
pytorch_log "${large[@]}" | diagnose
expect "the memory taken is capped" 'says("replay"; "skipped.*more than a probe may allocate")'
pytorch_log BAD_PARAM '2, 3, 8, 99999999999' '192, 64, 8, 1' '4, 3, 3, 3' | diagnose
expect "a number that no int holds is not passed on" 'says("replay"; "skipped.*32-bit")'
pytorch_log BAD_PARAM '2, 3, 8, 8' '192, 64, -8, 1' '4, 3, 3, 3' | diagnose
expect "nor is a negative stride run" 'says("replay"; "skipped.*negative stride")'
pytorch_log BAD_PARAM '2, 3, 8, 8' '192, 64' '4, 3, 3, 3' | diagnose
expect "nor a list that is cut short" 'says("replay"; "skipped.*cut short")'
x='f32[2,8,8,3]{2,1,3,0}' w='f32[3,3,3,4]{1,0,2,3}' y='f32[2,8,8,4]{2,1,3,0}' window='size=3x3 pad=1_1x1_1'
xla_log "$y" "$x %copy, $w %copy.1" "$window" Forward | diagnose
expect "XLA's forward call is read" 'says("replay"; "passed: 2x3x8x8 by 4x3x3x3, forward")'
xla_log "$x" "$y %a, $w %b" "$window" BackwardInput | diagnose
expect "and its backward input" 'says("replay"; "passed: 2x3x8x8 by 4x3x3x3, backward data")'
xla_log "$w" "$x %a, $y %b" "$window" BackwardFilter | diagnose
expect "and its backward filter" 'says("replay"; "passed: 2x3x8x8 by 4x3x3x3, backward filter")'
xla_log "$y" "%copy, %copy.1" "$window" Forward | diagnose
expect "shapes that are left out are not guessed" 'says("replay"; "skipped.*left out")'

echo "# replay, against a real cuDNN 9"
cudnn9=$(sed -n 's/^CUDNN_9_LIBRARY:FILEPATH=//p' "$build/CMakeCache.txt")
if [[ ! -f $cudnn9 ]]; then
  echo "skipped: no libcudnn.so.9 lies beside the cuDNN headers"
  [[ ${CI:-} == true ]] && exit 1
  exit 77
fi
LD_LIBRARY_PATH=$(dirname "$cudnn9")
export CUDA_VISIBLE_DEVICES=''
ask cudnn.graph '{"soname": "libcudnn.so.9"}'
expect "it accepts the graph's operation" 'says("cudnn.graph"; "skipped: no GPU")'
sound_log BAD_PARAM | diagnose
expect "accepted descriptors refute nothing" \
  'says("replay"; "skipped.*cuDNN 9.*accepted") and cause("op.unsupported-config").confidence == "possible"'
odd_channels=('2, 5, 8, 8' '320, 64, 8, 1' '4, 3, 3, 3')
pytorch_log BAD_PARAM "${odd_channels[@]}" | diagnose
expect "it refuses channels that do not agree, and says so" \
  'confirmed == ["op.unsupported-config"] and (saw("replay.reason") | contains("groupCount"))'
pytorch_log NOT_SUPPORTED "${odd_channels[@]}" | diagnose
expect "a refusal with another status than the log's confirms nothing" 'saw("replay.state") == "refused" and confirmed == []'
pytorch_log NOT_SUPPORTED '64, 3, 1024, 1024' '3145728, 1048576, 1024, 1' '64, 3, 3, 3' | diagnose
expect "an output of 2^32 elements overflows" 'confirmed == ["op.size-overflow"] and saw("replay.elements") == "4294967296"'
xla_log "$y" "f32[0,8,8,3]{3,2,1,0} %a, $w %b" "$window" Forward | diagnose
expect "it refuses XLA's empty batch" 'confirmed == ["op.unsupported-config"]'

# api_log REASON, as cuDNN 9.19 prints it, less the lines that nothing reads.
api_log() {
  cat <<LOG
I! CuDNN (v91900 56) function cudnnGetConvolutionNdForwardOutputDim() called:
i!     convDesc: type=cudnnConvolutionDescriptor_t:
i!         padA: type=int; val=[1,1];
i!         strideA: type=int; val=[1,1];
i!         dilationA: type=int; val=[1,1];
i!         groupCount: type=int; val=1;
i!     inputTensorDesc: type=cudnnTensorDescriptor_t:
i!         dimA: type=int; val=[1,4,8,8];
i!         strideA: type=int; val=[256,64,8,1];
i!     filterDesc: type=cudnnFilterDescriptor_t:
i!         dataType: type=cudnnDataType_t; val=CUDNN_DATA_FLOAT (0);
i!         dimA: type=int; val=[8,3,3,3];
i!         format: type=cudnnTensorFormat_t; val=CUDNN_TENSOR_NCHW (0);

E! CuDNN (v91900 56) function cudnnGetConvolutionNdForwardOutputDim() called:
e!         Error: CUDNN_STATUS_BAD_PARAM; Reason: $1
e! Time: 2026-01-02T03:04:05.678901 (0d+0h+0m+0s since start)
LOG
}
api_log 'dimA[i] <= 0' | diagnose
expect "an API log's convolution that is refused for another reason confirms nothing" \
  'saw("replay.convolution") == "1x4x8x8 by 8x3x3x3, forward" and confirmed == []'
reason=$(jq -r '.probes[].observations["replay.reason"] // empty' report.json)
api_log "$reason" | diagnose
expect "with the same reason it confirms" 'confirmed == ["op.unsupported-config"]'
