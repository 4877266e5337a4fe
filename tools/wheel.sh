#!/usr/bin/env bash
# Builds the sdist, and from it a manylinux wheel that carries its libraries, into build/dist.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PWD/build/wheel-tools/bin:$PATH # Debian 12 has too old a patchelf
rm -rf build/dist
python -m build --outdir build/dist/plain
auditwheel repair --wheel-dir build/dist build/dist/plain/*.whl
mv build/dist/plain/*.tar.gz build/dist
rm -r build/dist/plain
ls build/dist
