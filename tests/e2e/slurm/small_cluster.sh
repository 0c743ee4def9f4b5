# shellcheck shell=bash
# A Slurm cluster of four nodes in the working folder. The caller has network, mount and process namespaces of its
# own, so the daemons reach nothing else and end with it.
#
# Each node has a mount namespace, in which libraries/ is its own NODE.libraries/. Before each task it reads NODE.hook,
# whose "export NAME=VALUE" lines Slurm applies to the task.

declare -A slurmd_pid

# until_true WHAT COMMAND...
until_true() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "waited in vain until $1" ./*.log
    sleep 0.3
  done
}

all_idle() { [[ $(sinfo --noheader --format='%D %T' 2>/dev/null) == "4 idle" ]]; }

start_node() {
  # shellcheck disable=SC2016  # The inner shell expands it.
  unshare --mount sh -c 'mount --bind "$1.libraries" libraries && exec slurmd -D -N "$1"' sh "$1" >"$1.log" 2>&1 &
  slurmd_pid[$1]=$!
}

start_controller() {
  slurmctld -D -c >>controller.log 2>&1 &
  controller_pid=$!
}

# The nodes stay; every job is forgotten.
restart_controller() {
  kill "$controller_pid"
  wait "$controller_pid" || true
  start_controller
  until_true "the controller is back" scontrol show partition >/dev/null 2>&1
}

stop_node() {
  kill -KILL "${slurmd_pid[$1]}"
  wait "${slurmd_pid[$1]}" 2>/dev/null || true
}

# slurmdbd makes its own database.
start_accounting() {
  mkdir database
  mariadbd --no-defaults --user=root --datadir="$PWD/database" --socket="$PWD/database.socket" --skip-grant-tables \
    --bind-address=127.0.0.1 --innodb-flush-log-at-trx-commit=0 >database.log 2>&1 &
  printf '%s\n' AuthType=auth/none DbdHost=cluster SlurmUser=root "PidFile=$PWD/accounting.pid" \
    StorageType=accounting_storage/mysql StorageHost=127.0.0.1 StorageUser=root >slurmdbd.conf
  chmod 600 slurmdbd.conf
  printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=127.0.0.1 >>slurm.conf
  until_true "the database is up" grep -q 'ready for connections' database.log
  slurmdbd -D >accounting.log 2>&1 &
  until_true "accounting is up" sacctmgr --immediate add cluster test >/dev/null 2>&1
}

# start_cluster plain|accounting
start_cluster() {
  # Slurm looks addresses up only for a family that an interface other than loopback has.
  ip link set lo up
  ip address add 192.0.2.1/32 dev lo
  hostname cluster
  echo "127.0.0.1 localhost cluster" >hosts
  mount --bind hosts /etc/hosts
  mkdir state libraries
  cat >task-prolog <<SCRIPT
#!/bin/sh
[ "\$SLURM_STEP_ID" ] && . "$PWD/\$SLURMD_NODENAME.hook"
exit 0
SCRIPT
  chmod +x task-prolog
  cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=cluster(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=30
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,bf_interval=1,sched_interval=1,sched_min_interval=0
MessageTimeout=10
MinJobAge=3600
ReturnToService=2
TaskProlog=$PWD/task-prolog
PlugStackConfig=/dev/null
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/%n.spool
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
NodeName=node[1-4] NodeHostname=cluster NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=16
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
  export SLURM_CONF=$PWD/slurm.conf
  [[ $1 != accounting ]] || start_accounting
  start_controller
  local node
  for node in node{1..4}; do
    mkdir -p "$node.spool" "$node.libraries"
    : >"$node.hook"
    start_node "$node"
  done
  until_true "all nodes are idle" all_idle
}
