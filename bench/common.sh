# shellcheck shell=bash
# Sets up both targets and the host for the fabric benchmarks. Sourced on the target's machine, by a script whose
# first argument is the file for its results.

address=${BENCH_ADDRESS:-192.0.2.1}
nqn=nqn.2026-01.io.nvmeof:bench
work=$(mktemp -d /dev/shm/nvmeof-bench.XXXXXX)
token=$SRANDOM$SRANDOM$SRANDOM$SRANDOM
results=$1
# shellcheck disable=SC2034 # The scripts that source this one use it.
workloads=(randread:4k:1 randread:4k:32 randwrite:4k:32 read:128k:8 write:128k:8)
undo=()

# What listens or connects uses RDMA, unless $transport names another.

say() { echo "$*" >&2; }

# record PART [ROUND]: keeps the lines of JSON that it reads.
record() { jq -c --arg part "$1" --argjson round "${2:-0}" '{$part, $round} + .' >>"$results"; }

# Runs a command on the NVMe host, which is this machine unless BENCH_HOST_SHELL leads to another.
on_host() { ${BENCH_HOST_SHELL:-bash -c} "$(printf '%q ' "$@")"; }

at_exit() { undo=("$(printf '%q ' "$@")" "${undo[@]}"); }

clean_up() {
  for step in "${undo[@]}"; do eval "$step" >/dev/null 2>&1 || true; done
  rm -rf "$work"
}
trap clean_up EXIT

make_soft_device() {
  modprobe -a dummy rdma_rxe rdma_ucm ib_uverbs
  ip link add d0 mtu 9000 type dummy
  ip address add "$address/24" dev d0
  ip link set d0 up
  rdma link add rxe0 type rxe netdev d0
}

# make_null_disk NAME: a null_blk device, at /dev/NAME.
make_null_disk() {
  local disk=/sys/kernel/config/nullb/$1
  modprobe null_blk nr_devices=0
  mkdir "$disk"
  at_exit rmdir "$disk"
  echo 1024 >"$disk/size"
  echo 1 >"$disk/power"
}

# start_nvmet PORT
start_nvmet() {
  local port=/sys/kernel/config/nvmet/ports/$1
  modprobe "nvmet-${transport:-rdma}"
  mkdir "$port"
  at_exit rmdir "$port"
  echo "${transport:-rdma}" >"$port/addr_trtype"
  echo ipv4 >"$port/addr_adrfam"
  echo "$address" >"$port/addr_traddr"
  echo "$1" >"$port/addr_trsvcid"
}

# export_from_nvmet PORT DEVICE NAME...: a subsystem for each name.
export_from_nvmet() {
  local root=/sys/kernel/config/nvmet subsystem
  local names=("${@:3}")
  local subsystems=("${names[@]/#/$root/subsystems/$nqn-}")
  mkdir "${subsystems[@]}" "${subsystems[@]/%//namespaces/1}"
  at_exit rmdir "${subsystems[@]/%//namespaces/1}" "${subsystems[@]}"
  for subsystem in "${subsystems[@]}"; do
    echo 1 >"$subsystem/attr_allow_any_host"
    echo -n "$2" >"$subsystem/namespaces/1/device_path"
    echo 1 >"$subsystem/namespaces/1/enable"
  done
  ln -s "${subsystems[@]}" "$root/ports/$1/subsystems/"
  at_exit rm "${names[@]/#/$root/ports/$1/subsystems/$nqn-}"
}

# start_target PORT COMMAND...: ours, with its API on PORT + 10000. Sets $target to its process id.
start_target() {
  NVMEOF_STATE_DIR=$work/state-$1 NVMEOF_STORAGE_ROOTS=${roots:-/dev} NVMEOF_API_TOKEN=$token NVMEOF_MAX_QUEUES_PER_HOST=4096 \
    QUARKUS_HTTP_PORT=$(($1 + 10000)) QUARKUS_MANAGEMENT_PORT=$(($1 + 20000)) QUARKUS_MANAGEMENT_HOST=127.0.0.1 \
    "${@:2}" >"$work/log-$1" 2>&1 &
  target=$!
  at_exit kill "$target"
  until curl -sf -o /dev/null "http://127.0.0.1:$(($1 + 20000))/q/health/started"; do
    kill -0 "$target" 2>/dev/null || { cat "$work/log-$1" >&2 && return 1; }
    sleep 1
  done
  put "$1" /listeners/bench "{\"transport\": \"${transport:-rdma}\", \"address\": \"$address\", \"port\": $1}"
}

# metric PORT NAME: the sum of the meters whose names begin so.
metric() {
  curl -sf "http://127.0.0.1:$(($1 + 20000))/q/metrics" |
    awk -v name="$2" 'index($1, name) == 1 { sum += $2 } END { printf "%.0f", sum }'
}

# put PORT PATH BODY
put() {
  curl -sS --fail-with-body -X PUT -H "Authorization: Bearer $token" -H 'Content-Type: application/json' \
    -d "$3" "http://127.0.0.1:$(($1 + 10000))/api/v1$2" >"$work/reply" || { cat "$work/reply" >&2 && return 1; }
}

# export_disk PORT NAME [DEVICE]: a subsystem with that device, or with the null backend.
export_disk() {
  local backend='{"type": "null", "size": "1GiB"}'
  [ $# -lt 3 ] || backend="{\"type\": \"device\", \"path\": \"$3\"}"
  put "$1" "/subsystems/$nqn-$2" '{"allowAnyHost": true}'
  put "$1" "/subsystems/$nqn-$2/namespaces/1" "{\"backend\": $backend}"
}

# The next three go to the kernel directly. nvme-cli reads the whole topology each time, which takes minutes for 128
# controllers in the guest, and its version 2.3 refuses a second controller on the same route.

# connect PORT OPTIONS NAME...: the options are those of /dev/nvme-fabrics, separated by commas.
connect() {
  # shellcheck disable=SC2016 # The host's shell expands it.
  on_host bash -ec 'for name; do echo "$0$name" >/dev/nvme-fabrics; done' \
    "transport=${transport:-rdma},traddr=$address,trsvcid=$1,${2:+$2,}nqn=$nqn-" "${@:3}"
}

# disconnect PREFIX: the controllers of every subsystem whose name begins so.
disconnect() {
  # shellcheck disable=SC2016
  on_host bash -c 'for controller in /sys/class/nvme/*; do
      if read -r name <"$controller/subsysnqn" && [[ $name == "$0"* ]]; then echo 1 >"$controller/delete_controller"; fi
    done' "$nqn-$1"
}

# disks_of PREFIX COUNT: the host's block devices for those subsystems, once there are that many.
disks_of() {
  # shellcheck disable=SC2016
  on_host timeout 120 bash -c 'until
      disks=()
      for disk in /sys/class/nvme-subsystem/*/nvme*n1; do
        read -r name <"${disk%/*}/subsysnqn" && [[ $name == "$0"* && -b /dev/${disk##*/} ]] && disks+=("/dev/${disk##*/}")
      done 2>/dev/null
      [ ${#disks[@]} = "$1" ]
    do sleep 0.1; done; printf "%s\n" "${disks[@]}"' "$nqn-$1" "$2"
}

# run_fio SECONDS JOB-OPTION...: prints a line of JSON for each job.
run_fio() {
  on_host fio --output-format=json --ioengine=libaio --direct=1 --time_based --runtime="$1" --ramp_time=300ms \
    --norandommap --lat_percentiles=1 --percentile_list=50:99:99.9 "${@:2}" |
    jq -c '.jobs[] | (if .read.iops > 0 then .read else .write end) as $io | ($io.lat_ns.percentile // {}) as $at |
      {job: .jobname, iops: $io.iops, p50: $at["50.000000"], p99: $at["99.000000"], p999: $at["99.900000"]}'
}
