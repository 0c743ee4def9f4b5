#!/usr/bin/env bash
# A DataLoader deadlock in a torchrun job on three nodes of the test Slurm: slurm.sh FOLDER_OF_TORCHRUN
# shellcheck disable=SC2016  # The job expands its own variables.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
PATH=$(dirname "$CHECKFAIL"):$PATH:/usr/sbin:/sbin

if [[ $$ != 1 ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  unset "${!SLURM@}"
  cd "$work"
  unshare --net --mount --uts --pid --fork --mount-proc --kill-child bash "$here/slurm.sh" "$1" </dev/null
  exit
fi

# shellcheck source=tests/e2e/slurm/assertions.sh
source "$here/../e2e/slurm/assertions.sh"
# shellcheck source=tests/e2e/slurm/small_cluster.sh
source "$here/../e2e/slurm/small_cluster.sh"
mkdir node{1..4}.libraries
start_cluster plain

export GLOO_SOCKET_IFNAME=lo TORCHRUN=$1/torchrun TRAIN=$here/train.py
job=$(sbatch --parsable --nodelist=node1,node2,node3 --nodes=3 --output=job.out --wrap='srun bash -c '\''"$TORCHRUN" \
  --nnodes=3 --node-rank="$SLURM_NODEID" --master-addr=127.0.0.1 "$TRAIN" loader'\')
has_begun() { [[ $(grep -cs 'at step 2' job.out) == 3 ]]; }
until_true "the ranks train" has_begun
sleep 1
checkfail --format json --slurm-job "$job" >report.json
jq -r .headline report.json
jq -e '[.causes[0].id, .origin.rank, .origin.host, .origin.user_frame.function] ==
  ["hang.deadlock", 1, "node2", "__getitem__"]' report.json
