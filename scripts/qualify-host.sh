# shellcheck shell=bash
# The host's side of scripts/qualify, which sends this file and one call to a root shell there. It writes no file.
# The caller sets run, nqn, host_nqn, address and port.
# shellcheck disable=SC2154

fail() {
  echo "$*" >&2
  exit 1
}

# Runs a command until it succeeds.
await() {
  local what=$1 deadline=$((SECONDS + 120))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting until $what"
    sleep 0.2
  done
}

check_prerequisites() {
  local tool
  ((EUID == 0)) || fail "the shell on the host is not root's"
  for tool in nvme:nvme-cli fio:fio; do
    command -v "${tool%:*}" >/dev/null || fail "the host has no ${tool%:*}; install ${tool#*:}"
  done
  modprobe nvme-rdma || fail 'the host cannot load the module nvme-rdma'
  compgen -G '/sys/class/infiniband/*' >/dev/null || fail "the host has no RDMA device; load its adapter's driver"
}

# Also run on the target's machine.
describe_machine() {
  local device file
  uname -srm
  sed -n 's/^PRETTY_NAME=//p' /etc/os-release
  echo "$(nproc) processors; locked memory limit $(ulimit -l)"
  shopt -s nullglob
  for device in /sys/class/infiniband/*; do
    for file in "$device"/{hca_type,board_id,fw_ver,device/{vendor,device},ports/*/{link_layer,state,rate}}; do
      [ ! -r "$file" ] || echo "${file#/sys/class/infiniband/}: $(<"$file")"
    done
    [ ! -e "$device/device/driver" ] || echo "${device##*/} driver: $(basename "$(readlink "$device/device/driver")")"
  done
  rdma link || true
  ibv_devinfo -v | grep -v 'GID\[' || true
}

describe_host() {
  nvme version
  fio --version
  grep -s '' /sys/module/nvme_core/parameters/{multipath,io_timeout} || true
  describe_machine
}

last_kernel_message() {
  dmesg | tail -n 1
}

# The newest messages after that one, or of all if it has left the log.
kernel_messages_after() {
  dmesg | MARK=$1 awk '$0 == ENVIRON["MARK"] { n = 0; next } { line[n++] = $0 }
    END { for (i = n > 300 ? n - 300 : 0; i < n; i++) print line[i] }'
}

# nvme_to_target COMMAND [OPTION...]
nvme_to_target() {
  nvme "$1" --transport=rdma --traddr="$address" --trsvcid="$port" --hostnqn="$host_nqn" --hostid="$run" \
    ${host_address:+--host-traddr="$host_address"} "${@:2}"
}

discover() {
  local log
  log=$(nvme_to_target discover)
  [[ $log == *"$nqn"* ]] || fail "the discovery log lacks the subsystem: $log"
}

connect() {
  nvme_to_target connect --nqn="$nqn" --reconnect-delay=1 --ctrl-loss-tmo=300
}

# Writes to that file of each controller of this run's subsystem.
tell_controllers() {
  local controller
  for controller in /sys/class/nvme/*; do
    if grep -qsxF "$nqn" "$controller/subsysnqn"; then echo 1 >"$controller/$1"; fi
  done
}

reset() {
  tell_controllers reset_controller
}

disconnect() {
  tell_controllers delete_controller
}

# Opens the disk with this UUID as descriptor 3. A name can pass to another disk at any moment, so what was opened is
# checked, and fio gets only the descriptor.
open_disk() {
  local block major minor
  for block in /sys/block/nvme*; do
    if grep -qsxF "$1" "$block/uuid" && [ -b "/dev/${block##*/}" ] && exec 3<"/dev/${block##*/}"; then
      read -r major minor < <(stat -L -c '%t %T' /proc/self/fd/3)
      grep -qsxF "$1" "/sys/dev/block/$((16#$major)):$((16#$minor))/uuid" && return
    fi
  done
  return 1
}

# fio_on UUID OPTION... becomes fio.
fio_on() {
  await 'the host has the disk' open_disk "$1"
  exec fio --output-format=json --eta=never --thread --filename=/proc/self/fd/3 --allow_file_create=0 \
    --ioengine=libaio --direct=1 --verify_state_save=0 "${@:2}"
}

# The same, after it has printed its process id.
load_on() {
  echo $$
  fio_on "$@" --name="$run"
}

stop_load() {
  grep -qsF -- "--name=$run" "/proc/$1/cmdline" || fail 'fio has ended early'
  kill -s TERM "$1"
}
