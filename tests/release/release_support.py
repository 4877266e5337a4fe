"""What `make packages` has built, and ways to run it as on other machines."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "build/release"
SAMPLES = sorted((ROOT / "samples").glob("*.jpg"))
VERSION = ".".join(
    re.findall(r"#define JETPEG_VERSION_\w+ (\d+)", (ROOT / "include/jetpeg/jetpeg.h").read_text())
)


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-8000:]
    return done.stdout


def on_glibc_2_28(processor, *folders):
    """The words that start a program on that glibc. The other libraries are for NumPy."""
    sysroot = RELEASE / f"compilers/{processor}-conda-linux-gnu/sysroot"
    runtime = RELEASE / ("linux-64" if processor == "x86_64" else "linux-aarch64") / "cp312/lib"
    path = ":".join(map(str, [sysroot / "lib64", *folders, runtime, RELEASE / "compilers/lib"]))
    loader = [sysroot / "lib64/ld-2.28.so", "--inhibit-cache", "--library-path", path]
    return loader if processor == "x86_64" else ["qemu-aarch64", "-cpu", "neoverse-n1", *loader]


def binaries_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def check_is_self_contained(folder):
    binaries = binaries_in(folder)
    assert len(binaries) >= 8
    allowed = r"lib(c|m|dl|pthread|rt|gcc_s|jetpeg)\.so|ld-linux"
    for binary in binaries:
        dynamic = run("readelf", "--dynamic", "--version-info", binary)
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
        assert all(re.match(allowed, name) for name in needed), (binary, needed)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", dynamic))) <= 28, binary
        for path in re.findall(r"\(R\w*PATH\).*\[(.*)\]", dynamic):
            assert all(part.startswith("$ORIGIN") for part in path.split(":")), (binary, path)


def check_licences(folder):
    owners = "fmtlib highway lcms2 libspng pugixml zlib libbacktrace libcli11-dev libstb-dev nvtx"
    for owner in owners.split():
        assert re.search("copyright", (folder / f"{owner}.txt").read_text(), re.IGNORECASE), owner
