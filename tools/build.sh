#!/usr/bin/env bash
# Configures and builds one flavour: product, bench or tests in build/; sanitized, threads, arm or
# fuzz in a folder of its own. After the flavour may come targets, or --configure-only.
set -euo pipefail
cd "$(dirname "$0")/.."

# These two are defaults for a new build folder. The third lets clones share ccache's entries.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
export CCACHE_BASEDIR=$PWD
export CCACHE_SLOPPINESS=pch_defines,time_macros # or it refuses precompiled headers

peer=${JETPEG_PEER_PREFIX-}
if [[ -z $peer && -d build/peer ]]; then peer=$PWD/build/peer; fi

# jetpeg-bench is written to the TurboJPEG 3 API.
has_peer_3=OFF
if grep -qs tj3Init "${peer:-/usr}/include/turbojpeg.h"; then has_peer_3=ON; fi

folder=build
targets=("${@:2}")
checked="-g1 -ffile-prefix-map=$PWD=. -D_GLIBCXX_ASSERTIONS"
options=(-DJETPEG_BUILD_TESTS=OFF -DJETPEG_BUILD_BENCH=OFF -DJETPEG_BUILD_PYTHON=OFF
  "-DJETPEG_PEER_PREFIX=$peer")
case $1 in
  product) ;;
  bench)
    if [[ $has_peer_3 == OFF ]]; then
      echo "The benchmark needs libjpeg-turbo 3: see docs/building.md." >&2
      exit 1
    fi
    options+=(-DJETPEG_BUILD_BENCH=ON)
    ;;
  tests) options+=(-DJETPEG_BUILD_TESTS=ON "-DJETPEG_BUILD_BENCH=$has_peer_3"
      -DJETPEG_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python")
    headers=$PWD/build/python-3.12/include/python3.12
    if [[ -d $headers ]]; then options+=("-DJETPEG_STABLE_ABI_HEADERS=$headers"); fi
    ;;
  sanitized | all-sanitized)
    folder=build/sanitized
    options+=("-DJETPEG_BUILD_CLI=$([[ $1 == sanitized ]] && echo OFF || echo ON)")
    options+=(-DJETPEG_CUDA_ARCHITECTURES=75)
    options+=(-DJETPEG_BUILD_TESTS=ON "-DJETPEG_SANITIZE=address,undefined" -DCMAKE_BUILD_TYPE=None
      "-DCMAKE_CXX_FLAGS=-O1 $checked")
    ;;
  threads)
    folder=build/threads
    options+=(-DJETPEG_BUILD_TESTS=ON -DJETPEG_BUILD_CLI=OFF -DJETPEG_CUDA=OFF
      -DJETPEG_SANITIZE=thread -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-O0 $checked")
    ((${#targets[@]})) || targets=(jetpeg_thread_tests)
    ;;
  arm)
    folder=build/arm
    options+=(--toolchain cmake/aarch64.cmake -DJETPEG_BUILD_TESTS=ON -DJETPEG_BUILD_CLI=OFF
      -DJETPEG_CUDA=OFF "-DJETPEG_PEER_PREFIX=$PWD/build/arm-packages/peer")
    ((${#targets[@]})) || targets=(jetpeg_check_kernels jetpeg_{conformance,internal}_tests)
    ;;
  fuzz)
    folder=build/fuzz
    export CC=clang CXX=clang++
    options+=(-DJETPEG_BUILD_TESTS=ON -DJETPEG_BUILD_FUZZERS=ON -DJETPEG_BUILD_CLI=OFF
      -DJETPEG_CUDA=OFF "-DJETPEG_SANITIZE=address,undefined" -DCMAKE_BUILD_TYPE=None
      "-DCMAKE_CXX_FLAGS=-O1 $checked")
    ((${#targets[@]})) || targets=(jetpeg_fuzz jetpeg_fuzz_seeds)
    ;;
  *)
    echo "usage: $0 product|bench|tests|[all-]sanitized|threads|arm|fuzz [--configure-only | TARGET...]" >&2
    exit 2
    ;;
esac

cmake -S . -B "$folder" --log-level=WARNING "${options[@]}"
if [[ ${2-} != --configure-only ]]; then
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${targets[@]:-all}"
fi
