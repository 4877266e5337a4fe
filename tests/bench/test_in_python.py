"""What the races in Python check and report. No test here depends on a speed."""

import json
import shutil

import pytest
from bench_support import BUILD, ROOT, SAMPLES, script, tool


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(SAMPLES / "hills_420.jpg", tmp_path / "in")
    return tmp_path / "in"


def standings(benchmark, folder):
    done = script("in_python.py", benchmark, folder, "-n1", "--json")
    if benchmark.startswith("thumbnail") and done.returncode == 77:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    return {row["contestant"]: row for row in map(json.loads, done.stdout.splitlines())}


@pytest.mark.parametrize(
    "benchmark", ["decode", "center-crop", "random-crop", "random-crop-batches", "lanczos"]
)
def test_the_ratio_is_ours_over_pillows(benchmark, folder):
    rows = standings(benchmark, folder)
    ratio = rows["jetpeg"]["images_per_second"] / rows["Pillow"]["images_per_second"]
    assert (rows["Pillow"]["ratio"], rows["Pillow"]["mean_error"]) == (pytest.approx(ratio), 0)


def test_the_loader_races_itself_without_restart_markers(folder):
    assert list(standings("loader-restarts", folder)) == ["jetpeg", "no markers, jetpeg"]


def test_pixels_that_are_not_pillows_are_an_error(folder, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from PIL import Image\n"
        "resize = Image.Image.resize\n"
        "Image.Image.resize = lambda image, size, _: resize(image, size, Image.BICUBIC)\n"
    )
    done = script("in_python.py", "random-crop", folder, first_on_path=[tmp_path])
    assert (done.returncode, done.stdout) == (1, "")
    assert "hills_420.jpg: the pixels are not those of Pillow" in done.stderr


def test_the_loaders_race_checks_its_values_against_pillow(folder):
    """The race itself needs PyTorch, so tests/heavy runs that."""
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    check = f"loading.require_pillows_values(inputs.jpeg_files(Path({str(folder)!r})), 'numpy')"
    start = "from pathlib import Path; from races import inputs, loading"
    path = f"{ROOT / 'bench'}:{BUILD / 'python'}"
    tool("-c", f"{start}; {check}", PYTHONPATH=path)
    never_flips = "loading.ImageOps.mirror = lambda picture: picture"
    done = tool("-c", f"{start}; {never_flips}; {check}", status=1, PYTHONPATH=path)
    assert "the Loader's values are not those of Pillow" in done.stderr


def test_absent_rivals_are_named(folder, tmp_path):
    for name in ("cv2", "pyvips"):
        (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError('no {name}')")
    done = script("in_python.py", "lanczos", folder, "-n1", first_on_path=[tmp_path])
    assert done.returncode == 0
    assert "left out: opencv: no cv2" in done.stderr
    done = script("in_python.py", "thumbnail", folder, first_on_path=[tmp_path])
    assert (done.returncode, done.stderr) == (77, "skipped: no pyvips\n")


@pytest.mark.parametrize("benchmark", ["thumbnail", "thumbnail-srgb"])
def test_thumbnails_are_close_to_those_of_libvips(benchmark, folder):
    assert 0 < standings(benchmark, folder)["libvips"]["mean_error"] < 3


def test_colours_are_close_to_those_of_little_cms(folder):
    assert standings("to-srgb", folder)["Little CMS"]["mean_error"] < 0.5


def test_files_in_srgb_get_another_profile(folder):
    check = f"""
import jetpeg
from races.profiles import profile_named, with_wide_profile
for own, given in ((None, "p3"), ("srgb", "p3"), ("adobe-rgb", "adobe-rgb")):
    file = jetpeg.thumbnail({str(folder / "hills_420.jpg")!r}, to_profile=own)
    assert jetpeg.info(with_wide_profile(file)).icc == profile_named(given)
"""
    tool("-c", check, PYTHONPATH=f"{ROOT / 'bench'}:{BUILD / 'python'}")
