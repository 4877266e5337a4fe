#!/usr/bin/env bash
# Builds the fuzzers and runs each TARGET (all by default) for SECONDS, or until it finds a
# fault: tools/fuzz.sh [SECONDS [TARGET...]]. FUZZ_ARGS adds options for libFuzzer.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(parser decode encode stream transform metadata threads device)
read -ra more <<<"${FUZZ_ARGS-}"
tools/build.sh fuzz

export UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS="suppressions='$PWD/tests/opencl/driver_leaks.txt':print_suppressions=0"
export JETPEG_CACHE_DIR=$PWD/build/opencl-cache/jetpeg POCL_CACHE_DIR=$PWD/build/opencl-cache/pocl

status=0
for target in "${targets[@]}"; do
  corpus=build/fuzz/corpus/$target
  mkdir -p "$corpus"
  build/fuzz/jetpeg_fuzz_seeds "$target" "$corpus"
  limits=(-timeout=10)
  # The driver compiles kernels as they are first used, and keeps memory that looks like a leak.
  if [[ $target == device ]]; then limits=(-timeout=180 -rss_limit_mb=4096 -detect_leaks=0); fi
  JETPEG_FUZZ_TARGET=$target build/fuzz/jetpeg_fuzz "$corpus" -max_total_time="$seconds" \
    -max_len=20000 -entropic_scale_per_exec_time=1 -artifact_prefix="tests/fuzz/finds/$target-" -print_final_stats=1 \
    "${limits[@]}" "${more[@]}" || status=1
done
exit "$status"
