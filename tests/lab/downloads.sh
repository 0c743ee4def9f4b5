# shellcheck shell=bash
# What the lab downloads, each into a folder of its own under $cache. scripts/lab sources this.
# shellcheck disable=SC2154

from_conda() {
  local conda
  conda=$(command -v micromamba mamba conda | head -1) || true
  [[ -n $conda ]] || fail "some libraries come from conda-forge; put micromamba, mamba or conda on PATH"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

as_venv() {
  need python uv
  "$cache/uv/bin/uv" venv --quiet --python "$cache/python/bin/python" "$1" &&
    UV_SYSTEM_CERTS=1 "$cache/uv/bin/uv" pip install --quiet --python "$1/bin/python" "${@:2}"
}

as_folder() {
  need python
  "$cache/python/bin/python" -m pip install --quiet --no-deps --target "$@"
}

# fetch NAME HOW PACKAGE...
fetch() {
  local folder=$cache/$1
  # What is meant to be the newest release is installed afresh each month.
  [[ $1 == *-new && -e $folder/.ready ]] && find "$folder/.ready" -mtime +30 -delete
  [[ -e $folder/.ready ]] && return
  echo "lab: installing ${*: -1} into $folder" >&2
  rm -rf "$folder"
  "$2" "$folder" "${@:3}" >&2 || fail "$1 could not be installed"
  touch "$folder/.ready"
}

# need NAME...
need() {
  local name
  mkdir -p "$cache"
  for name in "$@"; do
    case $name in
      python) fetch python from_conda pip python=3.12 ;;
      uv) fetch uv as_folder uv==0.14.0 ;;
      bubblewrap) command -v bwrap >/dev/null || fetch bubblewrap from_conda bubblewrap ;;
      torch) fetch torch as_venv numpy setuptools torch==2.5.1 ;;
      tensorflow) fetch tensorflow as_venv 'tensorflow[and-cuda]==2.17.1' ;;
      jax) fetch jax as_venv 'jax[cuda12]==0.6.2' ;;
      jax-cpu) fetch jax-cpu as_venv jax==0.6.2 ;;
      torch-new) fetch torch-new as_venv numpy torch ;;
      # TensorFlow 2.22 does not import with NumPy 2.6, though it allows it.
      tensorflow-new) fetch tensorflow-new as_venv 'tensorflow[and-cuda]' 'numpy<2.6' ;;
      jax-new) fetch jax-new as_venv 'jax[cuda13]' ;;
      onnxruntime-new) fetch onnxruntime-new as_venv 'onnxruntime-gpu[cuda,cudnn]' ;;
      cudnn-9.0) fetch cudnn-9.0 as_folder nvidia-cudnn-cu12==9.0.0.312 ;;
      cudnn-9.27) fetch cudnn-9.27 as_folder nvidia-cudnn-cu13==9.27.0.42 ;;
      driver-575) fetch driver-575 from_conda --no-deps cuda-compat-impl=575.57.08 ;;
      driver-595) fetch driver-595 from_conda --no-deps cuda-compat-impl=595.45.04 ;;
      stub) fetch stub from_conda --no-deps cuda-driver-dev_linux-64=12.9.79 ;;
      cudart-13) fetch cudart-13 from_conda --no-deps cuda-cudart_linux-64=13.0.96 ;;
      nvjitlink-12.1) fetch nvjitlink-12.1 from_conda --no-deps libnvjitlink=12.1.105 ;;
      *) fail "nothing is called '$name'" ;;
    esac
  done
}
