# Short names for the presets in CMakePresets.json and the scripts in tools/. Each goal first names
# and installs what it lacks. docs/building.md describes them.
IMAGES ?= samples
PREFIX ?= /usr/local
JOB ?= decode
SECONDS ?= 60
export IMAGES

PYTHON := build/venv/bin/python
RIVALS := build/rivals
CONDA = $(shell command -v micromamba || command -v mamba || command -v conda || echo false)

.PHONY: all run check test test-asan test-tsan test-sanitized test-emulated test-arm test-python \
  wheel wheels packages macos test-release lint format bench figures fuzz install clean
.NOTPARALLEL:

all:
	@tools/setup.sh product
	@tools/build.sh product

run: all
	@rm -rf build/decoded
	build/jetpeg decode "$$IMAGES" -o build/decoded/; status=$$?; \
	build/jetpeg perf -i "$$IMAGES" -fmt rgb && exit $$status

check:
	@tools/setup.sh product tests python peer formatters
	@tools/lint.sh clang-format ruff-format; status=$$?; tools/test.sh quick && exit $$status

test:
	@tools/setup.sh product tests python peer
	@tools/test.sh tests

test-asan:
	@tools/setup.sh product tests peer
	@tools/test.sh sanitized

test-tsan:
	@tools/setup.sh product tests peer
	@tools/test.sh threads

test-sanitized:
	@tools/setup.sh product tests python peer
	@tools/test.sh all-sanitized

test-emulated:
	@tools/setup.sh product tests python peer
	@tools/test.sh emulated

test-arm:
	@tools/setup.sh product arm
	@tools/test.sh arm

wheel: wheels

wheels:
	@tools/setup.sh hip release
	@tools/release.sh wheels

packages: wheels
	@tools/release.sh packages

macos: wheels
	@tools/setup.sh macos
	@tools/release.sh macos

test-release: packages
	@tools/setup.sh product tests python release_tests
	@tools/build.sh tests jetpeg_cli
	build/venv/bin/pytest -q -rsP tests/release tests/cli/test_completion.py

test-python: wheels
	@tools/setup.sh product tests heavy
	build/heavy/bin/pip install -q --force-reinstall --no-deps --no-index -f build/dist jetpeg
	build/heavy/bin/pytest -q tests/python tests/heavy

lint:
	@tools/setup.sh product tests python peer linters
	@tools/lint.sh

format:
	@tools/setup.sh formatters
	@tools/lint.sh --format

bench:
	@tools/setup.sh product peer
	@tools/build.sh bench
	build/jetpeg-bench $(JOB) $(if $(filter memory,$(JOB)),,"$$IMAGES") $(ARGS)

figures: $(RIVALS)/requirements.txt
	@tools/setup.sh product tests python peer
	@tools/build.sh tests jetpeg_bench jetpeg_cli _core
	PYTHONPATH=build/python $(RIVALS)/bin/python bench/make_figures.py "$$IMAGES" $(ARGS)

# Pillow-SIMD replaces Pillow, so it has a folder of its own. It compiles only for x86.
# conda-forge's libvips has libjpeg-turbo, and so is faster than PyPI's, which has mozjpeg.
$(RIVALS)/requirements.txt: tools/requirements-bench.txt
	@tools/setup.sh product python
	python3 -m venv --clear $(RIVALS)
	$(RIVALS)/bin/pip install -q -r $<
	-CC="cc -mavx2" $(RIVALS)/bin/pip install -q --no-cache-dir --target $(RIVALS)/pillow-simd \
	  -C jpeg=disable pillow-simd==12.1.1.post0
	-$(CONDA) create -q -y -p "$$PWD/$(RIVALS)/libvips" --override-channels -c conda-forge \
	  libvips=8.18 libjpeg-turbo=3.2 >/dev/null
	cp $< $@

fuzz:
	@tools/setup.sh product tests peer fuzz
	tools/fuzz.sh $(SECONDS) $(TARGETS)

install: all
	@tools/setup.sh manual
	cmake --install build --prefix "$(PREFIX)"

clean:
	rm -rf build
