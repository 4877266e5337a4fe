#!/usr/bin/env bash
# Runs linters, all of them by default, and goes on after one fails:
#   tools/lint.sh [clang-format] [ruff-format] [ruff] [mypy] [shellcheck] [clang-tidy]
#   tools/lint.sh --format    rewrites the sources in the project's format instead
# FILES, a regular expression, limits clang-tidy to the sources whose paths match it.
# shellcheck disable=SC2317  # the functions are called by a name that is put together
set -uo pipefail
cd "$(dirname "$0")/.." || exit

python=build/venv/bin/python
skipped=77

# The files that match the patterns, committed or not. Fails if there are none.
list() {
  git ls-files --cached --others --exclude-standard -- "$@" |
    while read -r file; do if [[ -f $file ]]; then echo "$file"; fi; done | grep .
}

needs() {
  command -v "$1" >/dev/null && return
  echo "skipped: $1 is missing, and other releases give other results"
  return $skipped
}

clang_format() {
  needs clang-format-14 || return
  list '*.c' '*.cpp' '*.h' '*.hpp' '*.cl' '*.cu' | xargs -d '\n' clang-format-14 "$@"
}

lint_clang-format() { clang_format --dry-run --Werror; }
lint_ruff-format() { $python -m ruff format --diff; }
lint_ruff() { $python -m ruff check; }
# The type stub of the compiled module is generated from that module.
lint_mypy() { tools/build.sh tests python/all && $python -m mypy; }
lint_shellcheck() { list '*.sh' '*.bash' .ci/run tools/ptx-run | xargs -d '\n' shellcheck; }

# clang-tidy sees only what is in a target. A part that cannot be built here is left out aloud.
every_source_is_built() {
  local built=$1 excused=^src/os/macos.cpp status=0 file
  echo "skipped: src/os/macos.cpp needs Apple's headers; \`make macos\` compiles it"
  if ! grep -q ^bench/ <<<"$built"; then
    echo "skipped: bench/ needs libjpeg-turbo 3"
    excused+='|bench/'
  fi
  if ! grep -q ^tools/emulator/ <<<"$built"; then
    echo "skipped: the CUDA sources need nvcc"
    excused+='|/cuda/|_cuda|/hip/|emulator'
  fi
  if ! grep -q nvtx_tool <<<"$built"; then
    echo "skipped: the stand-in for Nsight needs the NVTX headers"
    excused+='|nvtx_tool'
  fi
  while read -r file; do
    echo "$file: in no target, so clang-tidy cannot check it"
    status=1
  done < <(list '*.c' '*.cpp' | grep -vxFf <(echo "$built") | grep -vE "$excused")
  return "$status"
}

lint_clang-tidy() {
  needs clang-tidy-22 || return
  tools/build.sh lint --configure-only || return
  # The precompiled headers are all that is built. They spare each file the system's headers.
  ninja -C build/lint -t targets all | grep -o '^[^:]*\.pch' | xargs ninja -C build/lint >/dev/null ||
    return

  local built status=0
  built=$(grep -oP "\"file\": \"\\Q$PWD/\\E\\K(?!build/)[^\"]*" build/lint/compile_commands.json)
  every_source_is_built "$built" || status=1
  grep -E "${FILES-}" <<<"$built" | sed 's|.*|/&$|' | xargs -r -d '\n' \
    run-clang-tidy-22 -p build/lint -j "$(nproc)" -quiet -hide-progress || status=1
  return "$status"
}

if [[ ${1-} == --format ]]; then
  clang_format -i || (($? == skipped)) || exit
  $python -m ruff check --select=I --fix && $python -m ruff format
  exit
fi

(($#)) || set -- clang-format ruff-format ruff mypy shellcheck clang-tidy
summary=()
status=0
for linter; do
  echo "== $linter"
  SECONDS=0
  "lint_$linter"
  case $? in
    0) outcome=passed ;;
    "$skipped") outcome=skipped ;;
    *) outcome=FAILED status=1 ;;
  esac
  summary+=("$(printf '%-14s %4d s   %s' "$linter" $SECONDS $outcome)")
done
printf '%s\n' "" "${summary[@]}"
exit "$status"
