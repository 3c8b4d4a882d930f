# shellcheck shell=bash
# Sourced by the scripts beside it: installs what is missing, builds, and lets mpirun start anywhere.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ make cmake pkg-config ccache libopenmpi-dev openmpi-bin libboost-dev libboost-mpi-dev
  libboost-serialization-dev libtrilinos-kokkos-dev libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev
  libzstd-dev libxxhash-dev libcsv-dev libsimdjson-dev libutf8proc-dev libhowardhinnant-date-dev tzdata
  libcurl4-openssl-dev librdkafka-dev libgtest-dev libgmock-dev python3 python3-pytest curl)

# shellcheck disable=SC2034  # for the scripts that build the Python module
python_packages=(python3-dev python3-pybind11 pybind11-dev python3-numpy python3-pandas python3-mpi4py python3-pip
  python3-setuptools python3-wheel python3-venv)
# shellcheck disable=SC2034
python_options=(-DFRESHET_PYTHON_MODULE=ON -DPython_EXECUTABLE=/usr/bin/python3)

# So that build folders share what they have in common.
export CCACHE_BASEDIR=$root
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# install_packages [PACKAGE...]: those that every build needs, and these.
install_packages() {
  local wanted=("${build_packages[@]}" "$@") missing=() package as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt, so nothing is installed. Freshet needs the equivalents of:" >&2
    echo "  ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq || echo "Going on with the lists that apt has" >&2
  # Another system may lack some of them, or call them otherwise. The build then says what it needs.
  wanted=()
  for package in "${missing[@]}"; do
    if LC_ALL=C apt-cache policy "$package" | grep 'Candidate: [^(]' >/dev/null; then
      wanted+=("$package")
    else
      echo "apt has no $package; going on without it" >&2
    fi
  done
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  local launcher
  launcher=$(command -v ccache || true)
  (cd "$root" && cmake --preset "$@" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" --log-level=WARNING >/dev/null)
}

# build PRESET [TARGET...]. A compiler takes up to 2 GB, so there are at most eight.
build() {
  local preset=$1 jobs
  shift
  jobs=$(nproc)
  (cd "$root" && cmake --build --preset "$preset" --parallel "$((jobs < 8 ? jobs : 8))" ${1:+--target "$@"})
}
