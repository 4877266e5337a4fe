#!/usr/bin/env bash
# Builds what is released, for systems from glibc 2.28 on: tools/release.sh wheels | packages | macos
# Each target has one build folder, so its core is compiled once for all its wheels and packages.
# The last two goals need the first, whose x86-64 build gives the type stub and the manual pages.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$PWD/build/release
native=$release/linux-64/build
PATH=$PWD/build/wheel-tools/bin:$PATH # Debian 12 has too old a patchelf
python_tools=$(python -c 'import site; print(site.getsitepackages()[0])')
export CMAKE_GENERATOR=Ninja CMAKE_TOOLCHAIN_FILE=$PWD/cmake/release/toolchain.cmake JETPEG_TARGET
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

# HEADER NAME, for a library whose licence is the first comment of a header.
take_comment() {
  sed '/\*\//q' "$1" >"$licences/$2.txt"
}

collect_licences() {
  local licences=$here/licences folder
  rm -rf "$licences"
  mkdir -p "$licences"
  for folder in "$release"/sources/*; do cp "$folder/debian/copyright" "$licences/${folder##*/}.txt"; done
  for folder in "$release"/headers/*; do
    cat "$folder"/usr/share/doc/*/copyright >"$licences/${folder##*/}.txt"
  done
  cp "$python_tools"/nanobind-*.dist-info/licenses/LICENSE "$licences/nanobind.txt"
  take_comment "$python_tools/nanobind/ext/robin_map/include/tsl/robin_map.h" robin-map
  take_comment "$here/zlib/include/zlib.h" zlib
  if [[ $JETPEG_TARGET == osx-* ]]; then
    cp "$release"/zig/lib/*/site-packages/ziglang/lib/libcxx/LICENSE.TXT "$licences/libcxx.txt"
    return
  fi
  cp "$release/compilers/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION" "$licences/libstdc++.txt"
  take_comment "$(g++ -print-file-name=include/backtrace.h)" libbacktrace
  take_comment "$release/cuda/targets/x86_64-linux/include/nvtx3/nvToolsExt.h" nvtx
}

# TARGET. Sets `here` and `options`, and builds the libraries that jetpeg links.
choose_target() {
  JETPEG_TARGET=$1 here=$release/$1
  options=(--no-warn-unused-cli)
  if [[ $1 != linux-64 ]]; then
    options+=("-DJETPEG_NATIVE_COMMAND=$native/jetpeg")
    options+=("-DJETPEG_PYTHON_STUB=$native/python/jetpeg/_core.pyi")
  fi
  if [[ $1 == osx-* ]]; then options+=(-DJETPEG_CUDA=OFF -DJETPEG_HIP=OFF); fi
  cmake -S cmake/release/libraries -B "$here/libraries-build" -Wno-dev -Wno-deprecated \
    -DCMAKE_BUILD_TYPE=Release "-DCMAKE_INSTALL_PREFIX=$here/libraries" >/dev/null
  cmake --build "$here/libraries-build" --target install >/dev/null
  collect_licences
}

# ABI PLATFORM FOLDER. The x86-64 Python of that ABI drives the build, with the target's headers.
# The symbols stay, since `jetpeg --profile` names functions by them.
build_wheel() {
  local headers=("$here/$1"/include/python3*)
  echo "== The $1 wheel for $JETPEG_TARGET"
  rm -f "$here/build/CMakeCache.txt" "$here/build"/python/jetpeg/_core.*so
  PYTHONPATH=$python_tools _PYTHON_HOST_PLATFORM=$2 "$release/linux-64/$1/bin/python" -m build \
    --wheel --no-isolation --skip-dependency-check --outdir "$3" "-Cbuild-dir=$here/build" \
    -Cinstall.strip=false "-Ccmake.define.Python_INCLUDE_DIR=${headers[0]}" \
    "${options[@]/#/-Ccmake.args=}"
}

# FOLDER
build_packages() {
  echo "== The packages for $JETPEG_TARGET"
  rm -f "$here/build/CMakeCache.txt"
  cmake -B "$here/build" -DJETPEG_BUILD_TESTS=OFF "${options[@]}" >/dev/null
  cmake --build "$here/build"
  cpack --config "$here/build/CPackConfig.cmake" -B "$1"
  rm -r "$1/_CPack_Packages"
}

# A release must not lack a back end only because this machine lacks its compiler.
require_back_ends() {
  local kernels
  for kernels in cuda_kernels.fatbin hip_kernels.bundle; do
    grep -q "$kernels" "$here/build/build.ninja" ||
      { echo "No compiler was found for $kernels: see docs/building.md." >&2 && exit 1; }
  done
}

# TARGET PROCESSOR ABI...
build_linux_wheels() {
  local abi tag=auto plain=$release/$1/plain
  choose_target "$1"
  rm -rf "$plain"
  for abi in "${@:3}"; do
    build_wheel "$abi" "linux-$2" "$plain"
    require_back_ends
  done
  # auditwheel takes a tag only for its own architecture. Else it finds the oldest that fits.
  if [[ $2 == x86_64 ]]; then tag=manylinux_2_28_x86_64; fi
  auditwheel repair --only-plat --plat $tag --wheel-dir build/dist "$plain"/*.whl
  ls build/dist/*-manylinux_2_28_"$2".whl
}

case ${1-} in
  wheels)
    rm -rf build/dist
    python -m build --sdist --no-isolation --skip-dependency-check --outdir build/dist
    build_linux_wheels linux-64 x86_64 cp311 cp314t cp312
    build_linux_wheels linux-aarch64 aarch64 cp312
    abi3audit --strict --summary build/dist/*-abi3-*.whl
    twine check --strict build/dist/*
    du -h build/dist/*
    ;;
  packages)
    rm -rf build/packages
    for target in linux-64 linux-aarch64; do
      choose_target $target
      build_packages build/packages
    done
    du -h build/packages/*
    ;;
  macos)
    rm -rf build/macos
    choose_target osx-arm64
    build_wheel cp312 macosx-14.0-arm64 build/macos
    build_packages build/macos
    du -h build/macos/*
    ;;
  *) echo "usage: $0 wheels | packages | macos" >&2 && exit 2 ;;
esac
