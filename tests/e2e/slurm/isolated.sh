# shellcheck shell=bash
# Runs the sourcing test again, in a folder and namespaces of its own. Its arguments are CHECKFAIL BUILD_DIR, and it
# lists in `needs` the programs that it needs besides Slurm.

here=$(realpath "$(dirname "$0")")
PATH=$(realpath "$(dirname "$1")"):$PATH:/usr/sbin:/sbin
build=$(realpath "$2")

if [[ ${3:-} != inside || $$ != 1 ]]; then
  # CI must not pass by skipping.
  skip() {
    echo "skipped: $1"
    [[ ${CI:-} == true ]] && exit 1
    exit 77
  }
  # shellcheck disable=SC2154
  for program in slurmctld slurmd sbatch ip jq "${needs[@]}"; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
  isolated=(unshare --net --mount --uts --pid --fork --mount-proc --kill-child)
  { ((EUID == 0)) && "${isolated[@]}" true; } || skip "it takes root to give Slurm namespaces of its own"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  unset "${!SLURM@}" "${!SBATCH@}" "${!SRUN@}" CUDA_VISIBLE_DEVICES
  program=$(realpath "$1")
  cd "$work" || exit
  "${isolated[@]}" bash "$here/$(basename "$0")" "$program" "$build" inside </dev/null
  exit
fi
