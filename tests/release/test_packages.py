"""The tarballs and the .deb files, as a C programmer uses them."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from release_support import (
    ROOT,
    SAMPLES,
    VERSION,
    check_is_self_contained,
    check_licences,
    on_glibc_2_28,
    run,
)

PACKAGES = ROOT / "build/packages"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def unpack(kind, processor):
    if kind == "tarball":
        name = f"jetpeg-{VERSION}-linux-{processor}"
        shutil.unpack_archive(PACKAGES / f"{name}.tar.gz")
        return Path(name).resolve()
    package = PACKAGES / f"jetpeg_{VERSION}_{ARCHITECTURES[processor]}.deb"
    assert run("dpkg-deb", "--field", package, "Architecture").strip() == ARCHITECTURES[processor]
    run("dpkg-deb", "--extract", package, ".")
    return Path("usr").resolve()


@pytest.mark.parametrize("processor", ARCHITECTURES)
@pytest.mark.parametrize("kind", ["tarball", "deb"])
def test_contents_and_the_command_on_the_oldest_glibc(kind, processor):
    prefix = unpack(kind, processor)
    check_is_self_contained(prefix)
    check_licences(prefix / "share/doc/jetpeg/licences")
    assert "rgb_planar" in (prefix / "share/man/man1/jetpeg-decode.1").read_text()
    assert (prefix / "share/bash-completion/completions/jetpeg").exists()
    run(
        *on_glibc_2_28(processor),
        prefix / "bin/jetpeg",
        "decode",
        *SAMPLES,
        "-o",
        ".",
        "--save=png",
    )
    for path in SAMPLES:
        with Image.open(f"{path.stem}.png") as ours, Image.open(path) as theirs:
            assert np.array_equal(ours, theirs.convert("RGB"))


@pytest.mark.parametrize("kind", ["tarball", "deb"])
def test_the_example_builds_both_ways(kind):
    prefix = unpack(kind, "x86_64")
    run("cmake", "-S", ROOT / "examples", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    by_cmake = run("out/example_decode", *SAMPLES)
    assert by_cmake.count("mean colour") == len(SAMPLES)
    flags = run(
        "pkg-config", "--cflags", "--libs", "jetpeg", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
    )
    run("cc", ROOT / "examples/decode.c", *shlex.split(flags), "-o", "decode")
    assert run("./decode", *SAMPLES, LD_LIBRARY_PATH=prefix / "lib") == by_cmake
