"""Each wheel on its own Python, outside the checkout."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from release_support import (
    RELEASE,
    ROOT,
    SAMPLES,
    VERSION,
    check_is_self_contained,
    check_licences,
    on_glibc_2_28,
    run,
)

PYTHON_TAGS = {"cp311": "cp311-cp311", "cp312": "cp312-abi3", "cp314t": "cp314-cp314t"}
TEST_PACKAGES = ["-c", ROOT / "tools/requirements.txt", "perfetto", "pillow", "protobuf", "pytest"]

EQUALS_PILLOW = """
import io, sys, jetpeg, numpy as np
from PIL import Image
for path in sys.argv[2:]:
    picture = Image.open(path).convert("RGB")
    picture.info = {}
    def on_host(array):
        return array.numpy() if isinstance(array, jetpeg.DeviceArray) else array
    device = sys.argv[1]
    assert np.array_equal(on_host(jetpeg.decode(path, device=device)), picture), path
    small = on_host(jetpeg.decode(path, size=(50, 40), filter="lanczos", device=device))
    assert np.array_equal(small, picture.resize((50, 40), Image.Resampling.LANCZOS)), path
    picture.save(file := io.BytesIO(), "JPEG")
    assert jetpeg.encode(np.asarray(picture), device=device) == file.getvalue(), path
    picture.save(file := io.BytesIO(), "JPEG", progressive=True)
    assert jetpeg.encode(np.asarray(picture), progressive=True) == file.getvalue(), path
print(len(sys.argv) - 2, jetpeg.devices()[0].driver)
"""


def wheel_of(abi, processor="x86_64"):
    return ROOT / f"build/dist/jetpeg-{VERSION}-{PYTHON_TAGS[abi]}-manylinux_2_28_{processor}.whl"


@pytest.fixture(scope="module", params=PYTHON_TAGS)
def venv(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    run(RELEASE / f"linux-64/{request.param}/bin/python", "-m", "venv", folder)
    run(folder / "bin/pip", "install", wheel_of(request.param), *TEST_PACKAGES)
    return folder


@pytest.mark.parametrize(
    "wheel",
    [*map(wheel_of, PYTHON_TAGS), wheel_of("cp312", "aarch64")],
    ids=lambda wheel: wheel.name,
)
def test_contents(wheel):
    assert wheel.stat().st_size < 15e6
    zipfile.ZipFile(wheel).extractall()
    check_is_self_contained(Path())
    check_licences(Path(f"jetpeg-{VERSION}.dist-info/licenses"))
    assert "class Request:" in Path("jetpeg/_core.pyi").read_text()
    for source in (ROOT / "python/jetpeg").rglob("*.py"):
        assert source.relative_to(ROOT / "python").exists()
    (module,) = Path("jetpeg").glob("_core*.so")
    assert run("readelf", "--dyn-syms", "--wide", module).count(" _Z") == 0
    assert b"amdgcn-amd-amdhsa--gfx942" in module.read_bytes()
    assert b"\n.version 8." in module.read_bytes()  # of PTX; CUDA 13 writes 9
    assert {path.name for path in Path().glob("*.data/data/libexec/jetpeg/compat/*")} == {
        *("libjpeg.so.62", "libjpeg.so.8", "libturbojpeg.so.0", "libjetpeg.so.0"),
        *("librocjpeg.so.1", "libgpujpeg.so.0", "libjetpeg_cl_layer.so"),
    }


def test_the_python_tests_pass(venv):
    for part in "tests/python", "tests/cli", "tools", "examples", "samples":
        shutil.copytree(ROOT / part, part)
    for part in "tests/conftest.py", "pyproject.toml":
        shutil.copy(ROOT / part, part)
    report = run(venv / "bin/pytest", "-q", "tests/python", JETPEG=venv / "bin/jetpeg")
    print(venv.name, report.splitlines()[-1])


def test_importing_leaves_the_gil_as_it_was(venv):
    code = "import sys; is_on = getattr(sys, '_is_gil_enabled', bool); was = is_on(); import jetpeg"
    run(venv / "bin/python", "-W", "error", "-c", f"{code}; assert is_on() == was")


def test_it_runs_on_the_oldest_glibc(venv):
    python = (venv / "bin/python").resolve()
    (packages,) = {path.resolve() for path in venv.glob("lib/*/site-packages")}
    loader = on_glibc_2_28("x86_64", python.parents[1] / "lib")
    out = run(*loader, python, "-c", EQUALS_PILLOW, "cpu", *SAMPLES, PYTHONPATH=packages)
    assert out.startswith(f"{len(SAMPLES)} ")
    assert run(*loader, venv / "bin/jetpeg", "--version") == f"jetpeg {VERSION}\n"


def test_its_own_cuda_kernels_are_exact(venv):
    (module,) = {path.resolve() for path in venv.glob("lib/*/site-packages/jetpeg/_core*.so")}
    emulated = [ROOT / "tools/ptx-run", module, "--", venv / "bin/python"]
    assert run(*emulated, "-c", EQUALS_PILLOW, "cuda", *SAMPLES).startswith(f"{len(SAMPLES)} ")


def test_its_drop_in_libraries_load(venv):
    code = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
    run(venv / "bin/python", "-c", code, *(venv / "libexec/jetpeg/compat").iterdir())
    maps = run(venv / "bin/jetpeg", "run", "--", "cat", "/proc/self/maps")
    assert f"{venv}/libexec/jetpeg/compat/libjpeg.so.62" in maps


def test_the_arm_wheel_is_exact():
    foreign = ["--python-version=3.12", "--platform=manylinux_2_28_aarch64", "--only-binary=:all:"]
    wheel = wheel_of("cp312", "aarch64")
    run(sys.executable, "-m", "pip", "install", "--target=site", *foreign, wheel, *TEST_PACKAGES)
    home = RELEASE / "linux-aarch64/cp312"
    python = [*on_glibc_2_28("aarch64"), home / "bin/python3.12"]
    out = run(*python, "-c", EQUALS_PILLOW, "cpu", *SAMPLES, PYTHONPATH="site", PYTHONHOME=home)
    assert out == f"{len(SAMPLES)} neon\n"
