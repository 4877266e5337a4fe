"""Installs the build named by JETPEG_BUILD_DIR, moves the tree, and uses it as a stranger would."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JETPEG_BUILD_DIR", ROOT / "build")).resolve()
SAMPLES = sorted((ROOT / "samples").glob("*.jpg"))
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


def run(*command, status=0, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(prefix):
    (library,) = prefix.rglob("libjetpeg.so")
    return library.parent


@pytest.fixture(scope="module")
def examples(prefix):
    return shutil.copytree(ROOT / "examples", prefix.parent / "examples")


@pytest.fixture(scope="module")
def cmake_build(prefix, examples):
    run("cmake", "-S", examples, "-B", examples / "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", examples / "out")
    return examples / "out"


def pkg_config(libdir, *options):
    done = run("pkg-config", *options, "jetpeg", PKG_CONFIG_PATH=libdir / "pkgconfig")
    return shlex.split(done.stdout)


def dynamic_section(binary):
    return run("readelf", "--dynamic", binary).stdout


def description(path):
    with Image.open(path) as image:
        mean = np.asarray(image.convert("RGB")).mean(axis=(0, 1))
        colour = " ".join(f"{channel:.3f}" for channel in mean)
        return f"{path}: {image.width}x{image.height}, mean colour {colour}"


def check_example(program, shared, **variables):
    assert ("libjetpeg.so.0" in dynamic_section(program)) == shared
    expected = [description(path) for path in SAMPLES]
    assert run(program, *SAMPLES, **variables).stdout.splitlines() == expected

    bad = [ROOT / "LICENSE", ROOT / "missing.jpg", ROOT / "samples"]
    mixed = run(program, *bad, *SAMPLES, status=1, **variables)
    assert mixed.stdout.splitlines() == expected
    assert [Path(line.split(": ")[0]) for line in mixed.stderr.splitlines()] == bad


@pytest.mark.parametrize(
    ("compiler", "language", "standard", "header"),
    [
        ("cc", "c", "c99", "jetpeg.h"),
        ("c++", "c++", "c++11", "jetpeg.h"),
        ("cc", "c", "c99", "cuda.h"),
        ("c++", "c++", "c++11", "cuda.h"),
        ("cc", "c", "c99", "hip.h"),
        ("c++", "c++", "c++11", "hip.h"),
        ("cc", "c", "c99", "opencl.h"),
        ("c++", "c++", "c++11", "opencl.h"),
        ("cc", "c", "c99", "encode.h"),
        ("c++", "c++", "c++11", "encode.h"),
        ("cc", "c", "c99", "stream.h"),
        ("c++", "c++", "c++11", "stream.h"),
        ("cc", "c", "c99", "transform.h"),
        ("c++", "c++", "c++11", "transform.h"),
        ("c++", "c++", "c++20", "jetpeg.hpp"),
    ],
)
def test_header_compiles_alone(prefix, tmp_path, compiler, language, standard, header):
    source = tmp_path / "source"
    source.write_text(f"#include <jetpeg/{header}>\n")
    include = f"-I{prefix / 'include'}"
    run(compiler, f"-std={standard}", *STRICT, include, "-fsyntax-only", "-x", language, source)


def test_exports_are_the_listed_ones(libdir):
    symbols = run("nm", "--dynamic", "--defined-only", libdir / "libjetpeg.so").stdout
    exported = sorted(line.split()[-1] for line in symbols.splitlines())
    assert exported == (Path(__file__).parent / "exports.txt").read_text().split()


def test_every_declared_function_is_listed():
    header = "".join(path.read_text() for path in (ROOT / "include/jetpeg").glob("*.h"))
    declared = re.findall(r"^JETPEG_API [^(]*?(\w+)\(", header, re.MULTILINE)
    assert sorted(declared) == (Path(__file__).parent / "exports.txt").read_text().split()


def test_product_is_free_of_the_peer_and_the_build_tree(prefix, libdir):
    for binary in prefix / "bin/jetpeg", libdir / "libjetpeg.so":
        assert not re.search("libjpeg|turbojpeg|RPATH|RUNPATH", dynamic_section(binary))
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in path.read_text()


def test_package_version_is_the_headers(prefix, libdir):
    header = (prefix / "include/jetpeg/jetpeg.h").read_text()
    version = ".".join(re.findall(r"#define JETPEG_VERSION_\w+ (\d+)", header))
    assert pkg_config(libdir, "--modversion") == [version]


def test_installed_command_runs(prefix):
    assert json.loads(run(prefix / "bin/jetpeg", "devices", "--json").stdout)


def test_each_command_has_a_manual_page_with_its_flags(prefix):
    command, folder = prefix / "bin/jetpeg", prefix / "share/man/man1"
    names = [line.split()[0] for line in run(command, "--complete").stdout.splitlines()]
    assert {path.stem for path in folder.iterdir()} == {"jetpeg", *(f"jetpeg-{n}" for n in names)}
    for name in names:
        page = (folder / f"jetpeg-{name}.1").read_text().replace("\\-", "-")
        flags = re.findall(r"^  (-[\w-]+)", run(command, name, "--help").stdout, re.MULTILINE)
        assert flags
        assert [flag for flag in flags if flag not in page] == []


def test_the_changelog_starts_with_this_version(prefix):
    version = run(prefix / "bin/jetpeg", "--version").stdout.split()[1]
    assert re.search("^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version


@pytest.mark.parametrize("shared", [True, False])
def test_example_through_cmake(cmake_build, shared):
    check_example(cmake_build / ("example_decode" if shared else "example_decode_static"), shared)


@pytest.mark.parametrize("shared", [True, False])
def test_example_through_pkg_config(libdir, examples, tmp_path, shared):
    flags = pkg_config(libdir, "--cflags", "--libs", *([] if shared else ["--static"]))
    if not shared:
        flags[flags.index("-ljetpeg")] = "-l:libjetpeg.a"
    run("cc", "-std=c99", examples / "decode.c", *flags, "-o", tmp_path / "decode")
    check_example(tmp_path / "decode", shared, LD_LIBRARY_PATH=libdir)


def test_tensor_example(cmake_build):
    sample = ROOT / "samples/hills_420.jpg"
    with Image.open(sample) as image:
        red = image.resize((341, 256), Image.Resampling.BILINEAR).getpixel((58, 16))[0]
    command = [cmake_build / "example_tensor", "cpu", sample, __file__]
    good, bad = subprocess.check_output(command, text=True).splitlines()
    assert f"starts with {(red / 255 - 0.485) / 0.229:.4f}" in good
    assert "starts with 0.0000 " in bad


def test_streaming_example(cmake_build, tmp_path):
    for path in SAMPLES:
        made = subprocess.check_output([cmake_build / "example_stream"], input=path.read_bytes())
        with Image.open(path) as image:
            Image.frombytes("RGB", image.size, image.convert("RGB").tobytes()).save(
                tmp_path / "expected.jpg", quality=60
            )
        assert made == (tmp_path / "expected.jpg").read_bytes()


def test_opencl_example(cmake_build):
    program = cmake_build / "example_decode_opencl"
    for path in SAMPLES:
        assert run(program, path).stdout.splitlines() == [description(path)]
    assert "JPEG" in run(program, ROOT / "LICENSE", status=1).stderr


def test_chain_example(cmake_build):
    line = run(cmake_build / "example_chain_opencl").stdout
    pattern = r"ok: 640x480 through (\d+) bytes, off by at most (\d+)\n"
    size, error = map(int, re.fullmatch(pattern, line).groups())
    assert 5000 < size < 50000
    assert error < 8


def test_only_the_static_library_needs_highway(prefix, tmp_path):
    def configure(components, status):
        (tmp_path / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(user C)\n"
            f"find_package(jetpeg REQUIRED {components})\n"
        )
        options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON"]
        return run("cmake", "-S", tmp_path, "-B", tmp_path / "out", *options, status=status)

    configure("", status=0)
    assert "Highway" in configure("COMPONENTS static", status=1).stderr


# A program for each drop-in library, with the original's names for pkg-config and for CMake.
DROP_INS = {
    "rocjpeg": (
        "rocjpeg",
        "rocjpeg::rocjpeg",
        """#include <rocjpeg/rocjpeg.h>
        int main(void) {
          RocJpegHandle handle;
          return rocJpegCreate(ROCJPEG_BACKEND_HARDWARE, 0, &handle) || rocJpegDestroy(handle);
        }""",
    ),
    "libgpujpeg": (
        "GPUJPEG",
        "gpujpeg",
        """#include <libgpujpeg/gpujpeg.h>
        int main(void) { return gpujpeg_encoder_destroy(gpujpeg_encoder_create(0)); }""",
    ),
}


@pytest.mark.parametrize("name", DROP_INS)
def test_a_drop_in_is_found_only_through_its_own_prefix(libdir, name):
    package, target, source = DROP_INS[name]
    compat = libdir / "jetpeg/compat"
    assert not [*libdir.glob("lib*jpeg.so*"), *libdir.glob(f"pkgconfig/{name}.pc")]
    Path("user.c").write_text(source + "\n")
    flags = run("pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=compat / "lib/pkgconfig")
    run("cc", "-std=c11", *STRICT, "user.c", *shlex.split(flags.stdout), "-o", "user")
    run("./user", LD_LIBRARY_PATH=compat / "lib")
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user C)\nfind_package({package} REQUIRED)\n"
        f"add_executable(user user.c)\ntarget_link_libraries(user {target})\n"
    )
    run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={compat}")
    run("cmake", "--build", "out")
    run("out/user")


def test_installed_gpujpegtool_runs(libdir):
    run(libdir / "jetpeg/compat/bin/gpujpegtool", "24x8.tst", "a.jpg")
    with Image.open("a.jpg") as image:
        assert image.size == (24, 8)
