# shellcheck shell=bash
# Sourced by scale and experiment.
# shellcheck source=runscripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# study SCRIPT [OPTION...]: builds, unless there is no need, and runs that script of studies/.
study() {
  if [ $# -gt 1 ] && ! [[ " ${*:2} " =~ \ (--freshet[\ =]|--help\ |-h\ ) ]]; then
    install_packages python3
    configure release
    build release freshet >/dev/null
  fi
  PYTHONPATH="$root/bench" exec python3 -B "$root/studies/$1" "${@:2}"
}
