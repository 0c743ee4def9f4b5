# shellcheck shell=bash
# Faults in the newest release of each framework, whose wording and loading change; faults.sh says what a fault sets.
# shellcheck disable=SC2034,SC2154,SC2317

faults+=(new_torch_{no_driver,old_driver,cudnn_shadowed,part_missing} new_cudnn_engine_mixed
  new_jax_{stub_driver,old_driver} new_tensorflow_{no_device,no_driver} new_onnxruntime_{no_driver,no_preload})

driver_595=$cache/driver-595/cuda-compat
cudnn_9_27=$cache/cudnn-9.27/nvidia/cudnn/lib

# newest FRAMEWORK TITLE LINE...
newest() {
  need driver-575 driver-595
  python_of "$1-new" "${@:3}"
  local info=("$cache/$1-new/$wheels/$1"{,_gpu}-[0-9]*.dist-info)
  [[ -e ${info[0]} ]] || info=("${info[1]}")
  local name=${info[0]%.dist-info}
  subject="$2 ${name##*-}"
}

# without FOLDER FILE: plants a folder that lacks one file.
without() {
  local file
  planted+=(--tmpfs "$1")
  for file in "$1"/*; do
    [[ ${file##*/} == "$2" ]] || planted+=(--ro-bind "$file" "$file")
  done
}

fault_new_torch_no_driver() {
  cause=driver.missing runs=false
  newest torch PyTorch 'import torch' 'torch.zeros(1).cuda()'
  removed=("${on_path[@]}" "$driver_595")
}

fault_new_torch_old_driver() {
  fault_new_torch_no_driver
  cause=driver.too-old
  planted=("${on_path[@]}" "$driver_575")
}

# LD_LIBRARY_PATH replaces only the engines, so the version looks right, and the first descriptor fails. Without a GPU,
# PyTorch would never make one.
fault_new_torch_cudnn_shadowed() {
  cause=library.cudnn-mismatch tried=true
  need cudnn-9.27
  newest torch PyTorch 'import ctypes, torch' 'print("PyTorch", torch.__version__, flush=True)' \
    'raise SystemExit(ctypes.CDLL("./finalize.so").main())'
  g++ -shared -fPIC "$sources/finalize_descriptor.cpp" -o finalize.so "$cache/torch-new/$wheels/nvidia/cudnn/lib/libcudnn.so.9"
  planted=("${on_path[@]}" "$driver_595:$cudnn_9_27")
  removed=("${on_path[@]}" "$driver_595")
}

fault_new_torch_part_missing() {
  cause=library.cudnn-missing
  newest torch PyTorch 'import faulthandler, torch' 'faulthandler.enable()' 'print(torch.backends.cudnn.version())'
  without "$cache/torch-new/$wheels/nvidia/cudnn/lib" libcudnn_graph.so.9
}

fault_new_cudnn_engine_mixed() {
  cause=library.cudnn-mismatch subject="newest cuDNN program" tried=true
  need jax-new cudnn-9.27 driver-595
  local cudnn=$cache/jax-new/$wheels/nvidia/cudnn/lib
  g++ "$sources/finalize_descriptor.cpp" -o finalize "$cudnn/libcudnn.so.9" "-Wl,-rpath,$cudnn"
  program=("$PWD/finalize")
  mkdir leftover
  ln -s "$cudnn_9_27/libcudnn_engines_tensor_ir.so.9" leftover
  planted=("${on_path[@]}" "$driver_595:$PWD/leftover")
  removed=("${on_path[@]}" "$driver_595")
}

fault_new_jax_old_driver() {
  cause=driver.too-old runs=false
  newest jax JAX 'import jax' 'jax.devices("cuda")'
  planted=("${on_path[@]}" "$driver_575")
  removed=("${on_path[@]}" "$driver_595")
}

fault_new_jax_stub_driver() {
  fault_new_jax_old_driver
  cause=driver.stub-loaded
  need stub
  mkdir stubs
  ln -s "$cache"/stub/targets/*/lib/stubs/libcuda.so stubs/libcuda.so.1
  planted=("${on_path[@]}" "$PWD/stubs:$driver_595")
}

fault_new_tensorflow_no_driver() {
  cause=driver.missing runs=false
  newest tensorflow TensorFlow 'import tensorflow as tf' 'tf.config.set_soft_device_placement(False)' \
    'with tf.device("/GPU:0"):' '    tf.random.normal([2]) + 1'
  removed=("${on_path[@]}" "$driver_595")
}

fault_new_tensorflow_no_device() {
  fault_new_tensorflow_no_driver
  cause=device.none-visible
  planted=("${on_path[@]}" "$driver_595")
  removed=("${on_path[@]}" "$build/tests/mocks")
}

fault_new_onnxruntime_no_driver() {
  cause=driver.missing runs=false
  newest onnxruntime "ONNX Runtime" 'import onnxruntime as ort' 'from onnxruntime.datasets import get_example' \
    'ort.preload_dlls()' 'options = ort.SessionOptions()' \
    'options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")' \
    'ort.InferenceSession(get_example("sigmoid.onnx"), options, ["CUDAExecutionProvider"], enable_fallback=0)'
  removed=("${on_path[@]}" "$driver_595")
}

# NVIDIA's wheels are installed, but ONNX Runtime finds them only if the program calls preload_dlls().
fault_new_onnxruntime_no_preload() {
  fault_new_onnxruntime_no_driver
  cause=library.cuda-missing tried=true symptom='cannot open shared object file'
  sed -i /preload_dlls/d job.py
  local cuda=("$cache/onnxruntime-new/$wheels"/nvidia/cu[0-9]*/lib)
  planted=("${on_path[@]}" "$driver_595")
  removed=("${on_path[@]}" "$driver_595:${cuda[0]}")
}
