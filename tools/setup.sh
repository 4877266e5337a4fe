#!/usr/bin/env bash
# Installs what is missing of each named part: tools/setup.sh product tests linters ...
set -euo pipefail
cd "$(dirname "$0")/.."

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_name() {
  if ((EUID == 0)); then echo apt-get; else echo "sudo apt-get"; fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

refresh_package_lists() {
  [[ -n ${refreshed-} ]] || apt_get update || echo "note: some package lists are not fresh" >&2
  refreshed=1
}

# PACKAGE, or PACKAGE:COMMAND if any copy of that command will do.
is_present() {
  if [[ $1 == *:* ]]; then
    command -v "${1#*:}" >/dev/null
  else
    [[ $(dpkg-query -W -f='${db:Status-Abbrev}' "$1" 2>/dev/null) == ?i* ]]
  fi
}

need() {
  local wanted missing=()
  for wanted; do
    is_present "$wanted" || missing+=("${wanted%:*}")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "note: no apt here, so make sure that you have the likes of: ${missing[*]}" >&2
    return 0
  fi
  echo "These packages are missing, and will now be installed with $(apt_name):"
  printf '  %s\n' "${missing[@]}"
  refresh_package_lists
  apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# For a package that some releases lack. The checks that use it then say that they were skipped.
need_if_offered() {
  if is_present ":$1" || ! is_present :apt-get; then return 0; fi
  echo "$1 is missing, and will now be installed with $(apt_name) if this release has it."
  refresh_package_lists
  if apt_get install --simulate "$1" &>/dev/null; then need "$1"; fi
}

setup_product() {
  local libraries
  mapfile -t libraries < <(awk '$2 ~ /^(library|command)$/ { print $3 }' cmake/dependencies.txt)
  need g++:c++ cmake:cmake ninja-build:ninja pkg-config:pkg-config "${libraries[@]}"
}

# The compiler of the kernels for AMD's cards. No ROCm is needed.
setup_hip() {
  need_if_offered clang-19
  if is_present :clang-19; then need clang-tools-19 lld-19; fi
}

setup_tests() {
  need libgtest-dev libgmock-dev ocl-icd-opencl-dev pocl-opencl-icd patchelf:patchelf time \
    python3:python3
  setup_manual
  need_if_offered oclgrind
}

# Releases of clang-format disagree with each other, so only one will do.
setup_formatters() {
  need git:git
  need_if_offered clang-format-14
  need_venv build/venv tools/requirements-lint.txt
}

# Before release 22, clang-tidy spends most of its time in the system's headers.
setup_linters() {
  setup_formatters
  need shellcheck:shellcheck
  need_if_offered clang-tidy-22
}

setup_fuzz() {
  need clang:clang++ libclang-rt-dev
}

# FOLDER REQUIREMENTS. A copy of the list in the folder records that it has been installed.
need_venv() {
  if cmp -s "$2" "$1/${2##*/}"; then return 0; fi
  python3 -c 'import ensurepip' 2>/dev/null || need python3-venv
  python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
    2>/dev/null || need python3-dev
  echo "Installing $2 into $1"
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/python" -m pip install -q --disable-pip-version-check --no-compile -r "$2"
  cp "$2" "$1"
}

setup_python() {
  need_venv build/venv tools/requirements.txt
}

setup_manual() {
  need help2man:help2man
}

setup_heavy() {
  need git:git
  need_venv build/heavy tools/requirements-heavy.txt
}

find_conda() {
  command -v micromamba || command -v mamba || command -v conda
}

# FOLDER [OPTION...] PACKAGE...; CONDA_SUBDIR may name another platform.
need_conda_folder() {
  if [[ -d $1 ]]; then return 0; fi
  if ! find_conda >/dev/null; then
    echo "Installing ${*:2} needs micromamba, mamba or conda on the PATH." >&2
    return 1
  fi
  echo "Installing ${*:2} into $1"
  "$(find_conda)" create -q -y -p "$PWD/$1" --override-channels -c conda-forge "${@:2}" \
    >/dev/null || { rm -rf "$1" && return 1; }
}

setup_peer() {
  if [[ -n ${JETPEG_PEER_PREFIX-} || -d build/peer ]]; then return 0; fi
  if find_conda >/dev/null; then
    need_conda_folder build/peer libjpeg-turbo=3.2
    return
  fi
  echo "note: libjpeg-turbo 3.2 needs micromamba, mamba or conda on the PATH, or its place in" >&2
  echo "      JETPEG_PEER_PREFIX. Using the system's copy: tests that need 3.x will be skipped." >&2
  need libjpeg-dev
}

# Only its headers are used, for a module that loads in any later Python too.
setup_stable_abi() {
  if [[ -d build/python-3.12 ]]; then return 0; fi
  if ! find_conda >/dev/null; then
    echo "note: Python 3.12's headers need micromamba, mamba or conda on the PATH." >&2
    return 0
  fi
  need_conda_folder build/python-3.12 python=3.12
}

# Arm's libraries are only unpacked, so the system gains no second architecture.
setup_arm() {
  need g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64 python3:python3
  if [[ -d build/arm-packages ]]; then return 0; fi
  if ! find_conda >/dev/null; then
    echo "libjpeg-turbo 3.2 for Arm needs micromamba, mamba or conda on the PATH." >&2
    return 1
  fi
  local work=$PWD/build/arm-download package
  local options=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o Dir::State::status=/dev/null
    -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)")
  echo "Unpacking Arm's libraries into build/arm-packages"
  rm -rf "$work"
  mkdir -p "$work/lists/partial"
  apt-get "${options[@]}" update
  (cd "$work" && apt-get "${options[@]}" download libhwy-dev '^libhwy[0-9t]+$' libfmt-dev \
    '^libfmt[0-9]+$' libgtest-dev libgmock-dev libcli11-dev opencl-c-headers libprotozero-dev \
    libutfcpp-dev libpugixml-dev libpugixml1v5 liblcms2-dev liblcms2-2 \
    ocl-icd-opencl-dev ocl-icd-libopencl1)
  for package in "$work"/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
  CONDA_SUBDIR=linux-aarch64 need_conda_folder build/arm-download/root/peer libjpeg-turbo=3.2
  mv "$work/root" build/arm-packages
  rm -rf "$work"
}

# All that tools/release.sh builds with, but for the compiler of the kernels for AMD's cards.
setup_release() {
  local release=build/release
  # nvcc calls the system's g++. Debian's GCC also has libbacktrace, which conda-forge's lacks.
  need g++:g++ cmake:cmake ninja-build:ninja dpkg-dev file libgcc-12-dev-arm64-cross
  setup_manual
  need_venv build/wheel-tools tools/requirements-wheel.txt
  need_conda_folder $release/compilers gxx_impl_linux-{64,aarch64}=14.3 sysroot_linux-{64,aarch64}=2.28
  # The last release whose code runs on drivers from 525 on.
  need_conda_folder $release/cuda cuda-{nvcc-tools,nvcc-impl,cudart-dev,nvtx-dev}=12.9
  need_conda_folder $release/linux-64/cp311 python=3.11
  need_conda_folder $release/linux-64/cp312 python=3.12
  need_conda_folder $release/linux-64/cp314t 'python=3.14.*=*_cp314t'
  need_conda_folder $release/linux-64/zlib --no-deps zlib=1.3
  CONDA_SUBDIR=linux-aarch64 need_conda_folder $release/linux-aarch64/cp312 python=3.12
  CONDA_SUBDIR=linux-aarch64 need_conda_folder $release/linux-aarch64/zlib --no-deps zlib=1.3
  need_unpacked $release/headers libcli11-dev libjpeg-dev libprotozero-dev libstb-dev libutfcpp-dev \
    nlohmann-json3-dev opencl-c-headers
  need_unpacked $release/sources --source fmtlib highway lcms2 libspng pugixml
}

# FOLDER [--source] PACKAGE...
need_unpacked() {
  if [[ -d $1 ]]; then return 0; fi
  echo "Unpacking ${*:2} into $1"
  tools/unpack.sh "$@" || { rm -rf "$1" && return 1; }
}

setup_macos() {
  need llvm-19
  need_venv build/release/zig tools/requirements-macos.txt
  CONDA_SUBDIR=osx-arm64 need_conda_folder build/release/osx-arm64/cp312 --no-deps python=3.12
  CONDA_SUBDIR=osx-arm64 need_conda_folder build/release/osx-arm64/zlib --no-deps zlib=1.3
}

setup_release_tests() {
  need qemu-user:qemu-aarch64 zsh:zsh fish:fish
}

for part; do
  "setup_$part"
done
