"""PIL images, arrays and tensors as the pictures that the judges take. Nothing about them is guessed."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from babygen_eval.judges.probes.arrays import Batch
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import MAX_PIXELS, Array, flatten

ValueRange = tuple[float, float]  # The floats that stand for black and white.

_CHANNELS = (1, 3, 4)
_LEAST_SIDE = 16  # Well above any number of channels, so that the shape tells HWC from CHW.
_CONVERTED_AT_ONCE = 2**25  # Pixels: 32 pictures of 1024 px, which take 400 MB as floats.
_OVERSHOOT = 0.25  # Of the range. An unclamped decoder strays less far; a picture in another range, further.


def check_range(value_range: ValueRange) -> None:
    try:
        black, white = value_range
        is_usable = -math.inf < black < white < math.inf
    except (TypeError, ValueError):
        is_usable = False
    if not is_usable:
        raise InputError(f"value_range={value_range!r}: give black and white, such as (0, 1) or (-1, 1)")


def as_pictures(images: Any, value_range: ValueRange, keep_tensors: bool = False) -> list[Batch]:
    """From several images, or one array or tensor of four dimensions. Tensors that are kept stay on their device."""
    if hasattr(images, "ndim"):
        if images.ndim != 4:
            raise InputError(f"images: a batch has 4 dimensions, not shape {tuple(images.shape)}; pass one as [image]")
        if not (keep_tensors and _is_tensor(images)):
            images = _array_of(images, "images")  # One transfer from the device, not one a picture.
    elif not isinstance(images, Iterable) or isinstance(images, str | bytes):
        raise InputError(f"images: give a list, or an array or tensor of 4 dimensions, not {type(images).__name__}")
    named = {f"images[{index}]": image for index, image in enumerate(images)}
    kept = _as_tensors(named, value_range) if keep_tensors else {}
    return [kept[name] if name in kept else as_picture(image, value_range, name) for name, image in named.items()]


def as_picture(image: Any, value_range: ValueRange, name: str, keep_tensor: bool = False) -> Batch:
    """A copy, since a training loop writes over its buffers while a judgement may still be asked for its overlay."""
    if keep_tensor and (kept := _as_tensors({name: image}, value_range)):
        return kept[name]
    if isinstance(image, Image.Image) and image.mode != "F":
        _check_size(image.width, image.height, name)
        try:
            return flatten(ImageOps.exif_transpose(image))
        except (OSError, ValueError) as error:  # Pillow decodes a file only now.
            raise InputError(f"{name}: damaged picture ({error})") from error
    array = _channels_last(_array_of(image, name), name)
    _check_size(array.shape[1], array.shape[0], name)
    array = _eight_bit(array, value_range, name)
    if array.shape[2] == 4:
        return flatten(Image.fromarray(array))
    return np.repeat(array, 3, axis=2) if array.shape[2] == 1 else array


def _is_tensor(image: Any) -> bool:
    torch = sys.modules.get("torch")  # Whoever has a tensor has imported it.
    return bool(torch and isinstance(image, torch.Tensor))


def _as_tensors(images: dict[str, Any], value_range: ValueRange) -> dict[str, Batch]:
    """Those that are RGB tensors, as uint8 HWC. Alike ones are converted together, so the device is waited for once."""
    groups = defaultdict[tuple[Any, ...], list[str]](list)
    for name, image in images.items():
        if _is_tensor(image) and image.ndim == 3 and 3 in image.shape[::2]:
            groups[image.shape, image.dtype, image.device].append(name)
    torch, pictures = sys.modules.get("torch"), dict[str, Batch]()
    for (shape, dtype, _), group in groups.items():
        assert torch
        if not (dtype.is_floating_point or dtype == torch.uint8):
            continue
        height, width = shape[:2] if shape[2] == 3 else shape[1:]
        _check_size(width, height, group[0])
        together = max(_CONVERTED_AT_ONCE // (width * height), 1)
        for names in (group[first : first + together] for first in range(0, len(group), together)):
            with torch.no_grad():
                stack = torch.stack([images[name] for name in names])
            if dtype.is_floating_point:
                extremes = torch.stack(stack.flatten(1).aminmax(dim=1), 1).tolist()
                for name, (least, most) in zip(names, extremes, strict=True):
                    _check_values(least, most, value_range, name)
                black, white = value_range
                stack = stack.float().sub_(black).mul_(255 / (white - black)).clamp_(0, 255).round_()
            stack = stack if shape[2] == 3 else stack.permute(0, 2, 3, 1)
            pictures.update(zip(names, stack.to(torch.uint8).contiguous(), strict=True))
    return pictures


def _array_of(image: Any, name: str) -> Array:
    if _is_tensor(image):
        tensor = image.detach().cpu()
        image = (tensor.float() if tensor.is_floating_point() else tensor).numpy()  # numpy has no bfloat16.
    elif not hasattr(image, "__array__") and not isinstance(image, Image.Image):
        hint = "; `judge` takes files" if isinstance(image, str | PathLike) else ""
        raise InputError(f"{name}: give a PIL image, an array or a tensor, not {type(image).__name__}{hint}")
    return np.asarray(image)


def _channels_last(array: Array, name: str) -> Array:
    if array.ndim == 2:
        return array[..., None]
    if array.ndim == 3 and array.shape[2] in _CHANNELS:
        return array
    if array.ndim == 3 and array.shape[0] in _CHANNELS:
        return array.transpose(1, 2, 0)
    raise InputError(f"{name}: shape {array.shape} is not one picture, HWC or CHW with 1, 3 or 4 channels")


def _check_size(width: int, height: int, name: str) -> None:
    if min(width, height) < _LEAST_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width} x {height} is not from {_LEAST_SIDE} a side to {MAX_PIXELS:,} pixels")


def _eight_bit(array: Array, value_range: ValueRange, name: str) -> Array:
    if array.dtype == np.uint8:
        return np.array(array, order="C")
    if array.dtype.kind != "f":
        raise InputError(f"{name}: the type is {array.dtype}; give uint8 or floats")
    _check_values(float(array.min()), float(array.max()), value_range, name)
    black, white = value_range
    levels = (array.astype(np.float32, copy=False) - np.float32(black)) * np.float32(255 / (white - black))
    return np.array(levels.clip(0, 255, out=levels).round(out=levels), np.uint8, order="C")


def _check_values(least: float, most: float, value_range: ValueRange, name: str) -> None:
    black, white = value_range
    if not math.isfinite(least + most):
        raise InputError(f"{name}: holds NaN or infinity")
    slack = _OVERSHOOT * (white - black)
    if least < black - slack or most > white + slack:
        raise InputError(
            f"{name}: values run from {least:.3g} to {most:.3g}, but value_range is ({black:g}, {white:g}); "
            "pass the range that they are in, such as value_range=(-1, 1), or clamp them"
        )
