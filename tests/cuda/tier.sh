#!/usr/bin/env bash
# tier.sh PTX-RUN [FLAG...] BINARY -- COMMAND...
# Runs a command on the emulator, and fails unless it passes and has launched every kernel.
set -euo pipefail

log=$(mktemp)
trap 'rm "$log"' EXIT
"$1" --launches "${@:2}" 2>&1 | tee "$log"
awk '
  NF == 3 && $3 == "launches" { launches[$1] += $2; kernels++ }
  END {
    if (kernels == 0) { print "no kernel was loaded"; exit 1 }
    for (name in launches) if (launches[name] == 0) { print name " was never launched"; status = 1 }
    exit status
  }' "$log"
