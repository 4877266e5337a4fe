"""`decode_jpeg` and `encode_jpeg` of torchvision.io."""

from enum import Enum
from typing import Any

import torch

import jetpeg


class ImageReadMode(Enum):
    UNCHANGED = 0
    GRAY = 1
    GRAY_ALPHA = 2
    RGB = 3
    RGB_ALPHA = 4


def _tensors(input: Any) -> list[Any]:
    tensors = input if isinstance(input, list) else [input]
    if not tensors or not all(isinstance(tensor, torch.Tensor) for tensor in tensors):
        raise ValueError("the input must be a tensor, or a list of at least one")
    return tensors


def _format_for(file: Any, mode: ImageReadMode) -> Any:
    if mode not in (ImageReadMode.UNCHANGED, ImageReadMode.GRAY, ImageReadMode.RGB):
        raise RuntimeError(f"a JPEG file cannot be read as {mode.name}")
    if mode != ImageReadMode.UNCHANGED:
        return "y" if mode == ImageReadMode.GRAY else "rgb_planar"
    return {1: "y", 4: "cmyk"}.get(jetpeg.info(file).components, "rgb_planar")


def _decode(files: list[Any], mode: ImageReadMode, device: Any, orient: bool) -> list[Any]:
    formats = [_format_for(file, mode) for file in files]
    images = {}
    for format in set(formats):
        places = [place for place, own in enumerate(formats) if own == format]
        batch = jetpeg.decode_batch(
            [files[place] for place in places],
            format=format,
            device=device,
            array="torch",
            dtype="uint8",
            orient=orient,
            errors="report",
        )
        for index, (place, image) in enumerate(zip(places, batch, strict=True)):
            if image is None or "truncated" in batch.warnings.get(index, ()):
                cause = batch.errors[index].message if image is None else "the file is cut off"
                raise RuntimeError(f"image {place}: {cause}")
            images[place] = (
                image[None]
                if format == "y"
                else image.permute(2, 0, 1)
                if format == "cmyk"
                else image
            )
    return [images[place] for place in range(len(files))]


def decode_jpeg(
    input: Any,
    mode: Any = ImageReadMode.UNCHANGED,
    device: Any = "cpu",
    apply_exif_orientation: bool = False,
) -> Any:
    """1-D uint8 tensors to (C, H, W) ones. A cut-off file is an error; other damage is not."""
    files = _tensors(input)
    if any(file.device.type != "cpu" for file in files):
        raise ValueError("the input must be on the CPU")
    chosen = ImageReadMode[mode.upper()] if isinstance(mode, str) else ImageReadMode(mode.value)
    try:
        images = _decode(files, chosen, device, bool(apply_exif_orientation))
    except (jetpeg.ImageError, TypeError) as error:
        raise RuntimeError(str(error)) from error
    return images if isinstance(input, list) else images[0]


def encode_jpeg(input: Any, quality: int = 75) -> Any:
    """(1 or 3, H, W) uint8 tensors to 1-D ones, on their own device."""
    images = _tensors(input)
    for image in images:
        if image.dtype != torch.uint8 or image.ndim != 3 or len(image) not in (1, 3):
            raise RuntimeError(
                f"an image must be (1 or 3, H, W) uint8, not {tuple(image.shape)} {image.dtype}"
            )
    files: dict[int, bytes] = {}
    for channels in {len(image) for image in images}:
        places = [place for place, image in enumerate(images) if len(image) == channels]
        group = [images[place].squeeze(0) for place in places]
        batch = jetpeg.encode_batch(
            group, format="y" if channels == 1 else "rgb_planar", quality=quality
        )
        files.update(zip(places, batch, strict=True))
    tensors = [
        torch.frombuffer(bytearray(files[place]), dtype=torch.uint8).to(image.device)
        for place, image in enumerate(images)
    ]
    return tensors if isinstance(input, list) else tensors[0]
