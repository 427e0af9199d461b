# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# One folder for samples, tests, benchmarks and linters, so that the translator is built once.
build_dir=${KILN_BUILD_DIR:-build-dev}

runtime_packages=(g++ cmake ninja-build ccache ocl-icd-opencl-dev libboost-context-dev)
# shellcheck disable=SC2034 # used by the scripts that source this
{
  sample_packages=("${runtime_packages[@]}"
    clang-19 libclang-19-dev libclang-cpp19-dev llvm-19-dev libglm-dev libstb-dev pkgconf)
  runtime_test_packages=("${runtime_packages[@]}" pocl-opencl-icd libgtest-dev libgmock-dev)
  benchmark_packages=("${sample_packages[@]}" libbenchmark-dev libtbb-dev opencl-clhpp-headers)
  test_packages=("${runtime_test_packages[@]}" "${benchmark_packages[@]}"
    cmark-gfm oclgrind csmith libcsmith-dev libeigen3-dev librandom123-dev libomp-19-dev
    libclblast-dev libopenmpi-dev openmpi-bin make python3 meson git dpkg-dev file gdb clangd-19
    llvm-19-tools libopencv-core-dev libjemalloc2 libclfft-dev libviennacl-dev)
}

# conda-forge's names for the runtime's libraries.
conda_libraries=(libboost-devel opencl-headers)
# All that it takes to build Kiln and run a kernel. PoCL's packages allow no other LLVM beside them.
conda_packages=(gxx cmake ninja clangdev=19 llvmdev=19 "${conda_libraries[@]}" ocl-icd pocl-cpu)

say() {
  printf '==> %s\n' "$*"
}

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# install_packages NAME...: installs those that are missing, and says so. A user who may not do that
# is given the command for an administrator, and the status is 1.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian, so nothing is installed."
    cat <<END
Kiln needs a C++20 compiler, CMake 3.25, Ninja, the OpenCL headers, Boost.Context, the development
files of Clang and LLVM 19 to 22, and an OpenCL loader and driver. conda-forge has them all, and
scripts/run-conda builds Kiln with them:
  micromamba create -n kiln -c conda-forge ${conda_packages[*]}
This script needs your system's packages for what Debian calls:
  $(printf '%s\n' "$@" | sort -u | paste -sd ' ')
END
    return
  fi
  local package missing=() as_root=()
  for package in $(printf '%s\n' "$@" | sort -u); do
    if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  local install=(apt-get install --no-install-recommends "${missing[@]}")
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! command -v sudo >/dev/null ||
      ! sudo -p "Packages are missing: ${missing[*]}"$'\n'"[sudo] password for %p: " true; then
      printf '%s: %s\n  %s\n' "${0##*/}" \
        "packages are missing, and you cannot use sudo. Have an administrator run this, then try again:" \
        "apt-get update && ${install[*]}" >&2
      return 1
    fi
  fi
  say "Installing missing packages: ${missing[*]}"
  # An unrelated source that is out of reach should not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -y -qq
}

# conda_environment NAME PACKAGE...: prints the folder of an environment that has these packages from
# conda-forge. It is made if it is not there.
conda_environment() {
  local prefix
  prefix=$(realpath -m "$build_dir-conda/$1")
  shift
  if [[ $(cat "$prefix.packages" 2>/dev/null) != "$*" || ! -d $prefix ]]; then
    command -v micromamba >/dev/null || die "install micromamba, to get these from conda-forge: $*"
    say "Installing from conda-forge: $*" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2 || return
    echo "$*" >"$prefix.packages"
  fi
  echo "$prefix"
}

# make_debian_root ROOT RELEASE MIRROR [DEBOOTSTRAP_OPTION...]: makes a bare Debian, which has that name
# only once it is whole. An empty MIRROR means the archive that apt uses here. The log is beside ROOT.
make_debian_root() {
  local archive=$3 log=${1%/*}/debootstrap.log
  # shellcheck disable=SC2016 # the variable is apt's
  : "${archive:=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
  [[ $archive ]] || die "apt knows of no Debian archive; run apt-get update, or give a mirror"
  install_packages debootstrap
  say "Making $1"
  rm -rf --one-file-system "$1.unfinished"
  debootstrap --variant=minbase "${@:4}" "$2" "$1.unfinished" "$archive" >"$log" ||
    die "debootstrap failed; see $log"
  mv "$1.unfinished" "$1"
}

# configure DIR CMAKE_OPTION...
configure() {
  local dir=$1 launcher=ccache
  shift
  command -v ccache >/dev/null || launcher=
  say "Configuring $dir"
  cmake -S . -B "$dir" -G Ninja --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "$@"
}

configure_everything() {
  configure "$build_dir" -DKILN_BUILD_TRANSLATOR=ON -DKILN_BUILD_SAMPLES=ON -DKILN_BUILD_TESTS=ON \
    -DKILN_BUILD_BENCHMARKS=ON "$@"
}

# build DIR TARGET...
build() {
  local dir=$1
  shift
  say "Building $*"
  cmake --build "$dir" --parallel "$(nproc)" --target "$@"
}

# run_ctest DIR [CTEST_OPTION...]
run_ctest() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

stage_outcomes=()

# stage COMMAND...: runs it and notes how it went. A stage that fails does not stop the others.
stage() {
  local start=$SECONDS outcome=ok
  "$@" || outcome=FAILED
  stage_outcomes+=("$(printf '%-6s %5d s  %s' "$outcome" $((SECONDS - start)) "$*")")
}

# The status is 1 if a stage failed.
summarise_stages() {
  printf '%s\n' "${stage_outcomes[@]}"
  ! grep -q ^FAILED <(printf '%s\n' "${stage_outcomes[@]}")
}

has_opencl_driver() {
  [[ ${OCL_ICD_FILENAMES:-}${OCL_ICD_VENDORS:-} ]] || compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null
}

# Needs kiln-info built.
install_pocl_unless_opencl_works() {
  if ! KILN_DEVICE=opencl "$build_dir/runtime/kiln-info" &>/dev/null; then
    say "No OpenCL device was found, so kernels will run on the CPU through PoCL"
    install_packages pocl-opencl-icd
  fi
}
