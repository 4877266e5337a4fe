# Builds and tests all that is released (docs/releasing.md). A tag such as v0.2.0 also drafts a release.
name: Release

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install make and git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git make python3
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: make macos test-release
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test -f "build/dist/jetpeg-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            build/dist
            build/macos
            build/packages

  macos:
    needs: build
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: build
      - name: Install the wheel and the tarball
        run: |
          pip install build/macos/*.whl -r tools/requirements.txt
          mkdir prefix
          tar -xf build/macos/*.tar.gz -C prefix --strip-components 1
          echo "JETPEG=$PWD/prefix/bin/jetpeg" >>"$GITHUB_ENV"
      - name: Test the library
        run: |
          cmake -S examples -B out "-DCMAKE_PREFIX_PATH=$PWD/prefix"
          cmake --build out --target example_decode example_stream
          out/example_decode samples/*.jpg
          out/example_stream <samples/hills_420.jpg | "$JETPEG" check -
      # The command's other tests use Linux's limits, capabilities and /proc.
      - name: Test the command and the Python package
        run: pytest tests/python tests/cli/test_{colors,decode_formats,gpujpeg,info,steps,transform}.py

  draft:
    if: github.ref_type == 'tag'
    needs: [build, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: build
      - name: Draft the release, with the changelog's first entry
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk '/^## / { entry++; next } entry == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --draft --notes-file notes.md build/*/*
