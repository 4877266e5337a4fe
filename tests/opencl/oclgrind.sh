#!/usr/bin/env bash
# oclgrind.sh PLANTED_FAULT COMMAND...
# Runs COMMAND in the Oclgrind simulator and fails on any report, once the same check has caught one
# planted fault of each kind. Exits with 77 if Oclgrind is missing.
set -euo pipefail

if ! command -v oclgrind >/dev/null; then
  echo "skipped: Oclgrind is not installed"
  exit 77
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
reports=$scratch/reports

# A report does not change the exit status, and every context would empty the file of --log.
runs_cleanly() {
  JETPEG_CACHE_DIR=$scratch oclgrind --data-races --uninitialized --check-api --max-errors 20 \
    --local-mem-size 32768 --max-wgsize 256 "$@" 2>"$reports" && [[ ! -s $reports ]]
}

planted_fault=$1
shift
for fault in "race:data race" "unset:ninitialized" "stray:Invalid write" "absent:CL_INVALID_KERNEL"; do
  if runs_cleanly "$planted_fault" "${fault%%:*}" || ! grep -q "${fault#*:}" "$reports"; then
    echo "Oclgrind missed the planted fault \"$fault\". It said:"
    cat "$reports"
    exit 1
  fi
done

runs_cleanly "$@" || ! cat "$reports"
