"""Draws docs/pictures/ for docs/resizing.md, by running the command on a sample."""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
BOX = "--resize 96x96"
STEPS = {
    "stored": "",
    "reduce": "--orient --reduce 2",
    "orient": "--orient",
    "crop": "--orient --crop 60,10,150,80",
    "exact": f"--orient {BOX}",
    "inside": f"--orient {BOX} --fit inside",
    "cover": f"--orient {BOX} --fit cover",
    "center": f"--orient {BOX} --fit cover --center 96x96",
    "pad": f"--orient {BOX} --fit inside --center 96x96 --pad 114",
    "flip": "--orient --flip x",
    "convert": "--orient --scale 1.4,1,0.6 --offset 10",
} | {
    name: f"--orient --crop 70,45,82,57 {BOX} --filter {name}"
    for name in ("lanczos", "bicubic", "bilinear", "box", "nearest")
}


def main() -> None:
    exif = Image.Exif()
    exif[0x0112] = 6
    with tempfile.NamedTemporaryFile() as file, Image.open(ROOT / "samples/hills_420.jpg") as image:
        on_its_side = image.resize((160, 120)).transpose(Image.Transpose.ROTATE_90)
        on_its_side.save(file.name, "JPEG", quality=95, exif=exif)
        for name, flags in STEPS.items():
            out = ROOT / "docs/pictures" / f"{name}.png"
            command = [str(ROOT / "build/jetpeg"), "decode", file.name, "-o", str(out)]
            subprocess.run([*command, *flags.split()], check=True)


if __name__ == "__main__":
    main()
