#!/usr/bin/env bash
# Builds the sdist, and from it a manylinux wheel that carries its libraries, into build/dist.
set -euo pipefail
cd "$(dirname "$0")/.."

rm -rf build/dist
build/wheel-tools/bin/python -m build --outdir build/dist/plain
build/wheel-tools/bin/auditwheel repair --wheel-dir build/dist build/dist/plain/*.whl
mv build/dist/plain/*.tar.gz build/dist
rm -r build/dist/plain
ls build/dist
