# shellcheck shell=bash
# Sourced first by a script that starts daemons or makes networks, as root. Runs that script again in
# namespaces of its own, with a loopback, an empty /run, and a temporary folder in $scratch. When it
# ends, for whatever reason, the kernel ends its processes and drops its mounts and interfaces.

if [ $$ != 1 ] || [ -z "${FRESHET_SCRATCH:-}" ]; then
  if [ $# = 0 ] || [ "$(id -u)" != 0 ]; then
    echo "Usage, as root: $0 COMMAND..." >&2
    exit 2
  fi
  scratch=$(mktemp -d /tmp/freshet-cluster.XXXXXX)
  chmod 755 "$scratch"
  FRESHET_SCRATCH=$scratch unshare --net --uts --ipc --mount-proc --pid --kill-child "$0" "$@" <&0 &
  inner=$!
  trap 'kill -KILL $inner 2>/dev/null && wait $inner 2>/dev/null; rm -rf "$scratch"' EXIT
  wait $inner
  exit
fi

scratch=$FRESHET_SCRATCH
export TMPDIR=$scratch OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
ip link set lo up
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
echo "127.0.0.1 localhost" >"$scratch/hosts"
mount --bind "$scratch/hosts" /etc/hosts
