import json
import subprocess
import sys
from pathlib import Path

import jetpeg
import numpy as np
import pytest
import simplejpeg
import timm
import torch
import torchvision
from cli_support import IMAGES, cut_off, encode, put
from jetpeg._context import context_for
from jetpeg.compat import simplejpeg as our_simplejpeg
from jetpeg.compat import torchvision as our_torchvision
from PIL import Image
from python_support import pillow, same, turned

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")

ROOT = Path(__file__).resolve().parents[2]
FILE = encode((83, 61))
PIXELS = np.asarray(pillow(FILE))
FILES = [FILE, encode(mode="L"), encode(mode="CMYK"), encode(exif=turned(7), progressive=True)]
ENDS_EARLY = FILE[:-300] + FILE[-2:]


def tensor(data):
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def test_tensors_go_in_and_come_out():
    image = jetpeg.decode(
        tensor(FILE), array="torch", format="rgb_planar", device=torch.device("cpu")
    )
    assert same(image.permute(1, 2, 0), PIXELS)
    assert jetpeg.encode(image) == jetpeg.encode(image.permute(1, 2, 0)) == jetpeg.encode(PIXELS)
    assert isinstance(jetpeg.resize(image, size=(4, 4)), torch.Tensor)
    half = jetpeg.decode(FILE, array="torch", dtype=torch.bfloat16, scale=0.01)
    assert torch.equal(half, (torch.tensor(PIXELS).double() * 0.01).float().bfloat16())
    out = torch.empty(1, 3, 61, 83).to(memory_format=torch.channels_last)
    jetpeg.decode_batch([FILE], format="rgb_planar", out=out)
    assert torch.equal(out[0], image.float())
    assert [plane.shape for plane in jetpeg.decode(FILE, format="nv12", array="torch")] == [
        (61, 83),
        (31, 42, 2),
    ]
    with pytest.raises(TypeError, match="1-D uint8"):
        jetpeg.decode(image)


@pytest.mark.parametrize("mode", ["UNCHANGED", "gray", torchvision.io.ImageReadMode.RGB])
@pytest.mark.parametrize("orient", [False, True])
def test_decode_jpeg_is_torchvisions(mode, orient):
    files = [tensor(file) for file in [*FILES, ENDS_EARLY]]
    theirs = torchvision.io.decode_jpeg(files, mode, apply_exif_orientation=orient)
    ours = our_torchvision.decode_jpeg(files, mode, apply_exif_orientation=orient)
    assert [torch.equal(*pair) for pair in zip(ours, theirs, strict=True)] == [True] * len(files)
    assert torch.equal(our_torchvision.decode_jpeg(files[0], mode), theirs[0])


def test_encode_jpeg_is_torchvisions():
    images = torchvision.io.decode_jpeg([tensor(file) for file in FILES[:2]])
    for ours, theirs in zip(
        our_torchvision.encode_jpeg(images, 90), torchvision.io.encode_jpeg(images, 90), strict=True
    ):
        assert torch.equal(ours, theirs)
    assert torch.equal(
        our_torchvision.encode_jpeg(images[0]), torchvision.io.encode_jpeg(images[0])
    )


@pytest.mark.parametrize("library", [torchvision.io, our_torchvision])
def test_both_refuse_alike(library):
    for call, kind in [
        (lambda: library.decode_jpeg(tensor(cut_off())), RuntimeError),
        (lambda: library.decode_jpeg(tensor(b"junk")), RuntimeError),
        (lambda: library.decode_jpeg(tensor(FILE), "RGB_ALPHA"), RuntimeError),
        (lambda: library.decode_jpeg(tensor(FILE).float()), RuntimeError),
        (lambda: library.decode_jpeg([]), ValueError),
        (lambda: library.encode_jpeg(torch.zeros(3, 4, 4)), RuntimeError),
        (lambda: library.encode_jpeg(torch.zeros(3, 4, 4, dtype=torch.uint8), 0), ValueError),
    ]:
        with pytest.raises(kind):
            call()


def test_simplejpegs_functions():
    for space in ("RGB", "bgr", "GRAY", "RGBX", "BGRA", "XRGB", "ABGR"):
        for options in ({}, {"min_height": 10}, {"min_width": 40, "min_factor": 4}):
            assert same(
                our_simplejpeg.decode_jpeg(FILE, space, **options),
                simplejpeg.decode_jpeg(FILE, space, **options),
            )
    assert same(
        our_simplejpeg.decode_jpeg(FILES[2], "cmyk"), simplejpeg.decode_jpeg(FILES[2], "cmyk")
    )
    for file in (*FILES, cut_off()):
        assert our_simplejpeg.decode_jpeg_header(file) == simplejpeg.decode_jpeg_header(file)
        assert our_simplejpeg.is_jpeg(file) == simplejpeg.is_jpeg(file)
    for library in (simplejpeg, our_simplejpeg):
        with pytest.raises(ValueError, match="end"):
            library.decode_jpeg(ENDS_EARLY)
    # Below that quality, simplejpeg's encoder takes a less accurate DCT.
    assert our_simplejpeg.encode_jpeg(PIXELS, 97) == simplejpeg.encode_jpeg(PIXELS, 97)


class Decoding(torch.utils.data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return our_torchvision.decode_jpeg(tensor(FILE)), context_for(None).device.compute_units


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_dataloader_workers_have_one_thread_each(method):
    jetpeg.decode_batch([FILE] * 8)
    ((images, threads),) = torch.utils.data.DataLoader(
        Decoding(), 4, num_workers=1, multiprocessing_context=method, timeout=120
    )
    assert same(images[3].permute(1, 2, 0), PIXELS)
    assert threads.tolist() == [1] * 4


def test_the_loader_gives_what_imagefolder_and_its_transforms_give():
    for number, file in enumerate(FILES):
        put(f"set/{'ab'[number % 2]}/{'deep/' * (number // 2)}{number}.jpg", file)
    put("set/a/png.JPEG", encode(kind="PNG", mode="P"))
    transforms = torchvision.transforms
    steps = transforms.Compose(
        [transforms.Resize(33), transforms.CenterCrop(36), transforms.PILToTensor()]
    )
    ((expected, labels),) = torch.utils.data.DataLoader(
        torchvision.datasets.ImageFolder("set", steps), 8
    )
    (batch,) = jetpeg.Loader(jetpeg.ImageFolder("set"), 8, jetpeg.CenterCrop(36, 33), array="torch")
    assert torch.equal(batch.images, expected)
    assert torch.equal(batch.payloads, labels)


def script(name, *words):
    done = subprocess.run([sys.executable, ROOT / name, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_example_predicts_what_torchvision_and_pillow_do():
    folder = IMAGES / "photos" if IMAGES.exists() else ROOT / "samples"
    ours = dict(line.split("\t")[:2] for line in script("examples/classify.py", folder))
    assert len(ours) == len([*folder.rglob("*.[jJ][pP]*[gG]")]) > 0
    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    steps = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.inference_mode():
        theirs = {
            path: str(model(steps(Image.open(path).convert("RGB"))[None]).argmax().item())
            for path in ours
        }
    assert ours == theirs


@pytest.mark.parametrize(("benchmark", "count"), [("decode", 7), ("loader", 3)])
def test_the_benchmark_runs(benchmark, count):
    put("set/a.jpg", FILE)
    rows = [
        json.loads(line) for line in script("bench/in_python.py", benchmark, "set", "-n1", "--json")
    ]
    assert len(rows) == count
    assert rows[1]["ratio"] == pytest.approx(
        rows[0]["images_per_second"] / rows[1]["images_per_second"]
    )
