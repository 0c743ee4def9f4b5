# shellcheck shell=bash
# The faults. scripts/lab sources this, and calls fault_NAME in an empty folder. Each sets:
#   cause    the cause that must be confirmed
#   subject  what runs, for the table
#   program  the command that fails; checkfail is told of its first word
#   planted  options of bwrap that plant the fault
#   removed  those that stand in their place once it is removed
#   tried    true if a tried fix is due
#   symptom  for a program that needs a GPU to succeed, the text that a tried fix must remove from its output
# It may define `repair`, for what options cannot undo. `runs=false` says that the program needs a GPU to succeed.
# shellcheck disable=SC2034,SC2154,SC2317

faults=(no_driver stub_driver old_driver no_device cudnn_major_missing sub_library_missing sub_libraries_mixed
  cudnn_shadowed nvjitlink_mismatch cpu_only_build wrong_abi_extension memory_limit)

wheels=lib/python3.12/site-packages
torch_cudnn=$cache/torch/$wheels/nvidia/cudnn/lib
cudnn_9_0=$cache/cudnn-9.0/nvidia/cudnn/lib
driver_575=$cache/driver-575/cuda-compat
on_path=(--setenv LD_LIBRARY_PATH)

python_of() {
  need "$1"
  printf '%s\n' "${@:2}" >job.py
  program=("$cache/$1/bin/python" "$PWD/job.py")
}

fault_no_driver() {
  cause=driver.missing subject="PyTorch 2.5.1" runs=false
  need driver-575
  python_of torch 'import torch' 'torch.zeros(1).cuda()'
  removed=("${on_path[@]}" "$driver_575")
}

fault_stub_driver() {
  cause=driver.stub-loaded subject="JAX 0.6.2" runs=false
  need stub driver-575
  python_of jax 'import jax' 'jax.devices("cuda")'
  mkdir stubs
  ln -s "$cache"/stub/targets/*/lib/stubs/libcuda.so stubs/libcuda.so.1
  planted=("${on_path[@]}" "$PWD/stubs:$driver_575")
  removed=("${on_path[@]}" "$driver_575")
}

fault_old_driver() {
  cause=driver.too-old subject="CUDA 13.0 program" runs=false
  need cudart-13 driver-575 driver-595
  local runtime=("$cache"/cudart-13/targets/*/lib)
  g++ "$sources/count_devices.cpp" -o count-devices "${runtime[0]}/libcudart.so.13" "-Wl,-rpath,${runtime[0]}"
  program=("$PWD/count-devices")
  planted=("${on_path[@]}" "$driver_575")
  removed=("${on_path[@]}" "$cache/driver-595/cuda-compat")
}

# No lab can add a GPU, so this is the one fault whose removal is played by the mock driver.
fault_no_device() {
  cause=device.none-visible subject="TensorFlow 2.17.1" runs=false
  need driver-575
  python_of tensorflow 'import tensorflow as tf' 'tf.config.set_soft_device_placement(False)' \
    'with tf.device("/GPU:0"):' '    tf.random.normal([2]) + 1'
  planted=("${on_path[@]}" "$driver_575")
  removed=("${on_path[@]}" "$build/tests/mocks")
}

# cuDNN 8 takes the place of the wheel's 9, which lies in a toolkit that is not on the loader's path.
fault_cudnn_major_missing() {
  cause=library.cudnn-missing subject="PyTorch 2.5.1" tried=true
  need tensorflow
  python_of torch 'import torch' 'print(torch.backends.cudnn.version())'
  mkdir -p toolkit/lib64
  planted=(--ro-bind "$torch_cudnn" "$PWD/toolkit/lib64" --setenv CUDA_HOME "$PWD/toolkit"
    --ro-bind "$cache/tensorflow/$wheels/nvidia/cudnn/lib" "$torch_cudnn")
}

fault_sub_library_missing() {
  cause=library.cudnn-missing subject="PyTorch 2.5.1"
  # cuDNN aborts, so only faulthandler's frames tell that the log is PyTorch's.
  python_of torch 'import faulthandler, torch' 'faulthandler.enable()' 'print(torch.backends.cudnn.version())'
  local file
  planted=(--tmpfs "$torch_cudnn")
  for file in "$torch_cudnn"/lib*; do
    [[ $file == *_graph.* ]] || planted+=(--ro-bind "$file" "$file")
  done
}

fault_sub_libraries_mixed() {
  cause=library.cudnn-mismatch subject="cuDNN 9.1 program" tried=true
  need torch cudnn-9.0
  g++ "$sources/check_cudnn.cpp" -o check-cudnn "$torch_cudnn/libcudnn.so.9" "-Wl,-rpath,$torch_cudnn"
  program=("$PWD/check-cudnn")
  mkdir leftover
  ln -s "$cudnn_9_0/libcudnn_ops.so.9" leftover
  planted=("${on_path[@]}" "$PWD/leftover")
}

fault_cudnn_shadowed() {
  cause=library.cudnn-mismatch subject="PyTorch 2.5.1" tried=true
  need driver-575 cudnn-9.0
  python_of torch 'import torch' 'print(torch.backends.cudnn.version())'
  planted=("${on_path[@]}" "$driver_575:$cudnn_9_0")
}

fault_nvjitlink_mismatch() {
  cause=library.cuda-mismatch subject="PyTorch 2.5.1" tried=true
  need nvjitlink-12.1
  python_of torch 'import torch'
  planted=("${on_path[@]}" "$cache/nvjitlink-12.1/lib")
}

fault_cpu_only_build() {
  cause=build.cpu-only subject="JAX 0.6.2" runs=false
  need jax
  python_of jax-cpu 'import jax' 'jax.devices("gpu")'
  removed=(--ro-bind "$cache/jax/$wheels" "$cache/jax-cpu/$wheels")
}

build_extension() {
  g++ -std=c++17 -shared -fPIC "-D_GLIBCXX_USE_CXX11_ABI=$1" "$sources/extension.cpp" -o extension.so \
    "$cache/torch/$wheels/torch/lib/libc10.so"
}

fault_wrong_abi_extension() {
  cause=abi.cxx11 subject="PyTorch 2.5.1"
  python_of torch 'import torch' 'torch.ops.load_library("extension.so")'
  build_extension 1
  repair() { build_extension 0; }
}

# A cgroup's OOM kill where systemd gives one to a user; otherwise a request that is larger than `ulimit -v`.
fault_memory_limit() {
  cause=memory.host-exhausted watched=true
  limit=(systemd-run --user --scope --quiet --property MemoryMax=400M --property MemorySwapMax=0)
  if "${limit[@]}" true 2>/dev/null; then
    subject="Python, cgroup"
    python_of python 'blocks = [b"x" * (32 << 20) for _ in range(24)]'
  else
    subject="PyTorch, ulimit -v" limit=(prlimit --as=$((5 << 30)))
    python_of torch 'import torch' 'torch.empty(6 << 30, dtype=torch.uint8)'
  fi
}
