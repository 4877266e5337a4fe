"""Each way of installing, in a fresh environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def built(pattern):
    (path,) = (ROOT / "build/dist").glob(pattern)
    return path


def run(*command):
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, capture_output=True, text=True, env=variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "sdist", "git"])
def test_the_readmes_example_and_the_command_run(way):
    run(sys.executable, "-m", "venv", "fresh")
    tag = "cp311-cp311" if sys.version_info < (3, 12) else "abi3"
    wheel = [built(f"*-{tag}-*_x86_64.whl")]
    package = {"wheel": wheel, "sdist": [built("*.tar.gz")], "git": [f"git+file://{ROOT}"]}[way]
    # Hides the system's libraries, so that the build must download them as on a fresh machine.
    downloads = way == "git" and bool(shutil.which("apt-get"))
    hidden = ["--config-settings=cmake.define.CMAKE_IGNORE_PREFIX_PATH=/usr;/"] if downloads else []
    run("fresh/bin/pip", "install", "--no-cache-dir", *hidden, *package)
    assert ("fresh/bin/../libexec/jetpeg/libspng" in run("ldd", "fresh/bin/jetpeg")) == downloads
    installed = set(re.findall(r"^(\w+)==", run("fresh/bin/pip", "freeze"), re.MULTILINE))
    assert installed - {"jetpeg"} == {"braceexpand", "numpy"}

    shutil.copytree(ROOT / "samples", "photos/hills")
    shutil.copy(ROOT / "samples/hills_420.jpg", "photo.jpg")
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert "3, 224, 224) float32" in run("fresh/bin/python", "-W", "error", "-c", example)
    run("fresh/bin/jetpeg", "decode", "photo.jpg", "-o", "photo.png")
    assert Path("photo.png").read_bytes().startswith(b"\x89PNG")
    listed = run("fresh/bin/jetpeg", "devices")
    assert "opencl:0" in listed
    assert ("nvcc" not in listed) == (way == "wheel" or bool(shutil.which("nvcc")))
